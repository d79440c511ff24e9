"""Split mu into its floor and its fraction."""

from migen import Cat, Mux, Signal

from ...spec.falcon import MU_BITS
from .floats import FRACTION_BITS
from .pipeline import Pipeline, above

# A distance below 2^-31 adds less to x than the 2^-63 that ApproxExp can see, so that is the smallest
# whose 53 bits matter. One more bit tells whether anything lay beyond them.
POINT = 31 + FRACTION_BITS + 1

_BINARY64_BIAS = 1023
_LONGEST_SHIFT = 127


class Centre(Pipeline):
    """``floor`` and ``fraction`` of ``mu``, a binary64 of magnitude below 2^30.

    ``fraction`` has ``POINT`` bits after the point. It is the binary64 difference, so for a tiny negative
    ``mu`` it rounds to 1.

    Latency: 6 cycles, throughout which ``mu`` must stand. Leakage: none.
    """

    latency = 6

    def __init__(self) -> None:
        self.mu = mu = Signal(64)

        biased, negative = mu[FRACTION_BITS:-1], mu[-1]
        distance = self.wire(_BINARY64_BIAS + MU_BITS - 1 - biased, len(biased))
        amount = self.register(Mux(distance > _LONGEST_SHIFT, _LONGEST_SHIFT, distance), 7)
        digits = self.register(Cat(mu[:FRACTION_BITS], biased != 0))
        magnitude = self.shifted_right(
            self.wire(above(MU_BITS + POINT - len(digits), digits)), amount, 3, sticky=True
        )
        part, whole = magnitude[:POINT], self.wire(magnitude[POINT:], 32)

        # For a negative mu the fraction is 1 - part. That is exact, or else above a half: either way,
        # rounding to binary64 is rounding to a multiple of 2^-53.
        cut = POINT - len(digits)
        inexact = self.register(part != 0)
        down = self.register(~part[cut - 1] | ~(part[cut] | (part[: cut - 1] != 0)))
        complement = self.wire(self.wire(~part[cut:]) + down, len(digits) + 1)
        self.fraction = self.register(
            Mux(negative, above(cut, Cat(complement[:-1], complement[-1] & inexact)), part), POINT + 1
        )
        self.floor = self.register(Mux(negative, ~whole, whole) + self.wire(negative & ~inexact), 32)
