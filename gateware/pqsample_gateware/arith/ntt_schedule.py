"""The order in which an NTT multiplier visits its memory."""

from collections.abc import Callable
from typing import Any, NamedTuple

from litex.gen import Reduce
from migen import Array, Cat, Constant, If, Mux, Replicate, Signal

from .clocked import Clocked


class Stage(NamedTuple):
    """One pass over the polynomial ``a`` (0) or ``b`` (1), pairing coefficients 2^``distance`` apart."""

    polynomial: int
    distance: int
    inverse: bool = False


def bank_of(word: Any) -> Any:
    """By parity, so that two words whose numbers differ in one bit never share a bank."""
    return Reduce("XOR", [word[bit] for bit in range(len(word))])


class Schedule(Clocked):
    """Names two words of ``lanes`` coefficients in each cycle. The words of ``b`` follow those of ``a``.

    The pointwise product is the stage that pairs coefficients n apart. A stage starts while the one before
    is still in the pipeline: no word is read within half a stage of its last use, and where that is less
    than the ``turnaround`` from a read to its write, the stages are spaced out.

    Ports:   ``start`` (in): a strobe, which reads ``transform`` (in). The rest are outputs: ``valid``,
             ``final``, ``inverse`` and ``pointwise``; ``rows``, one for each bank; ``crossed``, if the lower
             word is in bank 1; ``spread``, the distance within the two words; ``twiddles``, one a lane.
    Latency: ``LATENCY`` cycles from the one after ``start``.
    """

    LATENCY = 3

    def __init__(self, n: int, lanes: int, turnaround: int) -> None:
        super().__init__()
        self.start, self.transform = Signal(), Signal()
        levels, lane_bits, words = n.bit_length() - 1, lanes.bit_length() - 1, n // lanes
        stages = [
            *(Stage(polynomial, distance) for polynomial in (0, 1) for distance in reversed(range(levels))),
            Stage(0, levels),
            *(Stage(1, distance, inverse=True) for distance in range(levels)),
        ]
        gap = max(0, turnaround + 1 - max(1, words // 4))

        number, step = Signal(max=len(stages)), Signal(max=words)
        running, pause = Signal(), Signal(max=gap + 2)
        issues = running & (pause == 0) if gap else running
        ends = self.wire(issues & (step == Mux(number == 2 * levels, words - 1, words // 2 - 1)), 1)
        final = self.wire(ends & (number == len(stages) - 1), 1)
        self.sync += [
            If(issues, step.eq(step + 1)).Elif(running, pause.eq(pause - 1)),
            If(ends, step.eq(0), number.eq(number + 1), pause.eq(gap)),
            If(final, running.eq(0), number.eq(0), pause.eq(0)),
            If(self.start, running.eq(1), number.eq(Mux(self.transform, 0, levels))),
        ]

        def look_up(value: Callable[[Stage], int], width: int) -> Any:
            return self.register(Array(Constant(int(value(each)), width) for each in stages)[number], width)

        def stride(stage: Stage) -> int:
            return max(1, (1 << stage.distance) // lanes)

        word_bits = words.bit_length()
        position = self.register(step)
        below = look_up(lambda stage: stride(stage) - 1, word_bits)
        base = look_up(lambda stage: stage.polynomial * words, word_bits)
        inverse = look_up(lambda stage: stage.inverse, 1)
        distance = look_up(lambda stage: stage.distance, levels.bit_length())

        # The lower word is the step with a zero put in at the stride's bit.
        low = self.wire(position & below, word_bits)
        lower = self.register(base | Cat(Constant(0), position ^ low) | low, word_bits)
        upper = self.wire(lower | self.register(look_up(stride, word_bits)), word_bits)
        crossed = self.register(bank_of(position) ^ base[-1])
        self.rows = [
            self.register(Mux(crossed, one[1:], other[1:]), word_bits - 1)
            for one, other in ((upper, lower), (lower, upper))
        ]
        self.crossed = self.register(crossed)

        # A stage's inverse twiddles are its forward ones, negated and in reverse order.
        self.twiddles = []
        for lane in range(lanes):
            butterfly = self.wire(position << lane_bits | lane, levels) ^ Replicate(inverse, levels)
            place = self.register(butterfly | n // 2, levels)
            self.twiddles.append(self.register(place >> self.register(distance), levels))

        self.valid = self.delay(self.wire(issues, 1), self.LATENCY)
        self.final = self.delay(final, self.LATENCY)
        self.inverse = self.delay(inverse, 2)
        self.pointwise = self.delay(look_up(lambda stage: stage.distance == levels, 1), 2)
        spread = look_up(lambda stage: min(stage.distance, lane_bits), max(1, lane_bits.bit_length()))
        self.spread = self.delay(spread, 2)
