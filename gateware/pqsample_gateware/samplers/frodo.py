"""FrodoKEM's error sampler."""

from typing import Any

from migen import Cat, Constant, Mux

from ..blocks import any_of
from ..engine import Engine
from ..spec.frodo import ARGUMENTS, DOMAINS, DRAW_BITS, SETS
from ..spec.modes import MODE_BITS
from .fixed_weight.pipeline import pick
from .lattice.logic import exceeds, fields, lookup
from .lattice.shake import ShakeEngine

LARGEST = max(len(each.rows) for each in SETS)
MAGNITUDE_BITS = LARGEST.bit_length()


class Frodo(ShakeEngine):
    """Samples without end from SHAKE(domain, seed), each compared with every row of its table at once.

    Ports:      ``arguments``: ``spec.frodo.ARGUMENTS``. ``seed``: seedSE. ``source``: 4 signed samples a
                beat, from one random word.
    Latency:    4 cycles from a random word.
    Throughput: a beat a cycle, so the generator sets the pace: 84 samples in 24 cycles for set 640,
                and 68 for the others.
    Leakage:    timing shows the set and the seed's length. No handshake depends on the seed's bytes.
    """

    modes = tuple(dict.fromkeys(each.mode for each in SETS))

    def __init__(self) -> None:
        super().__init__(MAGNITUDE_BITS + 1, signed=True, slots=64 // DRAW_BITS)
        job = ARGUMENTS.slices(self.arguments)
        self.choose_generator(lookup(job["set"], (each.mode for each in SETS), MODE_BITS))
        self.prepend_to_seed(lookup(job["domain"], DOMAINS, 8))

        random, delayed = self.generator.random, self.stages.delayed
        self.comb += random.ready.eq(self.stages.enable)
        chosen = delayed(job["set"])  # a copy of its own, for 48 multiplexers
        samples = [self._sample(draw, chosen) for draw in fields(delayed(random.data), DRAW_BITS)]
        self.offer(samples, delayed(random.valid, 3))

    def _sample(self, draw: Any, chosen: Any) -> Any:
        """The sample, 2 stages after its ``draw``."""
        delayed = self.stages.delayed
        passed = [
            delayed(pick(chosen, (exceeds(draw[1:], s.rows[n]) if n < len(s.rows) else 0 for s in SETS)))
            for n in range(LARGEST)
        ]
        # The rows rise, so the magnitude is where the run of passed ones ends.
        ends = [row & ~above for row, above in zip(passed, [*passed[1:], Constant(0, 1)], strict=True)]
        magnitude = delayed(
            Cat(any_of(end for n, end in enumerate(ends, 1) if n >> bit & 1) for bit in range(MAGNITUDE_BITS))
        )
        negated = lookup(magnitude, range(0, -LARGEST - 1, -1), self.width)
        return Mux(delayed(draw[0], 2), negated, magnitude)


def engine() -> Engine:
    return Frodo()
