"""The base of the engines that hash a seed with a few bytes more, and map the stream in a pipeline."""

from typing import Any

from migen import Cat, If, Mux, Signal

from ...blocks import moves
from ...engine import Engine
from ...spec.modes import Mode
from ..fixed_weight.pipeline import Pipeline


class ShakeEngine(Engine):
    """Signed or not, with ``slots`` samples a beat. Its ``stages`` all wait while a beat is not taken.

    The scheme chooses the generator, so ``mode`` matters only as ``Mode.STREAM``, and ``domain`` not at
    all. These schemes' seeds are whole words; a word that falls short is hashed with its zeros.
    """

    def __init__(self, width: int, *, signed: bool, slots: int) -> None:
        super().__init__(width, signed=signed, slots=slots)
        self.stages = Pipeline()
        self.comb += self.stages.enable.eq(~self.source.valid | self.source.ready)

    def choose_generator(self, mode: Any) -> None:
        self.comb += self.generator.mode.eq(Mux(self.mode == Mode.STREAM.value, self.mode, mode))

    def append_to_seed(self, suffix: Any) -> None:
        """Hash the seed and then ``suffix``, which is whole bytes, the lowest first."""
        self._send(self.seed.data, suffix)

    def prepend_to_seed(self, prefix: Any) -> None:
        """Hash ``prefix`` and then the seed."""
        seed, kept = self.seed, 64 - len(prefix)
        carried = Signal(len(prefix))
        started = Signal()
        self.sync += If(moves(seed), started.eq(1), carried.eq(seed.data[kept:]))
        self._send(Cat(Mux(started, carried, prefix), seed.data[:kept]), carried)

    def _send(self, word: Any, tail: Any) -> None:
        """A ``word`` for each of the seed's, and then the ``tail``."""
        seed, message = self.seed, self.generator.message
        ended = Signal()
        tail_due = Signal()
        self.comb += [
            seed.ready.eq(message.ready & ~ended),
            message.valid.eq(seed.valid & ~ended | tail_due),
            message.data.eq(Mux(ended, tail, word)),
            message.size.eq(Mux(ended, len(tail) // 8, 8)),
            message.last.eq(ended),
        ]
        self.sync += [
            If(message.ready, tail_due.eq(0)),
            If(moves(seed) & seed.last, ended.eq(1), tail_due.eq(1)),
        ]

    def offer(self, samples: list[Any], valid: Any, last: Any = 0) -> None:
        """Make the last stage a full beat of ``samples``, each ``width`` bits."""
        source = self.source
        self.comb += source.count.eq(self.slots)
        self.sync += If(
            self.stages.enable, source.data.eq(Cat(samples)), source.valid.eq(valid), source.last.eq(last)
        )
