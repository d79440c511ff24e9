"""The PLL's settings for a clock other than the oscillator's."""

from fractions import Fraction
from typing import NamedTuple

from pqsample_gateware.spec.errors import InputError

from .targets import OSCILLATOR_HZ

# A speed grade 1 PLLE2 (Xilinx DS181): the oscillator's range, and the slowest phase detector.
VCO_HZ = (800_000_000, 1_600_000_000)
SLOWEST_DETECTOR_HZ = 19_000_000


class Dividers(NamedTuple):
    before: int
    feedback: int
    after: int

    @property
    def hertz(self) -> Fraction:
        return Fraction(OSCILLATOR_HZ * self.feedback, self.before * self.after)


def pll_dividers(clock_hz: int) -> Dividers:
    """The lowest multiplier that gives ``clock_hz`` to the nearest hertz.

    Lowest, because nextpnr writes one loop filter whatever the multiplier is.
    """
    possible = [
        Dividers(before, feedback, max(1, round(OSCILLATOR_HZ * feedback / before / clock_hz)))
        for feedback in range(2, 65)
        for before in range(1, OSCILLATOR_HZ // SLOWEST_DETECTOR_HZ + 1)
        if VCO_HZ[0] * before <= OSCILLATOR_HZ * feedback <= VCO_HZ[1] * before
    ]
    nearest = min(possible, key=lambda dividers: abs(dividers.hertz - clock_hz))
    if round(nearest.hertz) != clock_hz:
        raise InputError(f"the PLL cannot make {clock_hz} Hz; the nearest is --clock {round(nearest.hertz)}")
    return nearest
