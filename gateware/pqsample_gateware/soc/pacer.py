"""Hold a job back until the links have been silent for its gap, so that an oscilloscope sees it alone."""

from litex.gen import LiteXModule
from migen import If, Signal

from ..spec.protocol import GAP_BITS


class Pacer(LiteXModule):
    """Raises ``go`` (out) for a job that is ``waiting`` (in), unless the device is ``paused`` (in).

    A job with a ``gap`` (in), steady from the cycle before, also needs that many cycles without
    ``traffic`` (in), and then a ``tick`` (in), which lines its start up with the divided clock.
    """

    def __init__(self) -> None:
        self.waiting = Signal()
        self.gap = Signal(GAP_BITS)
        self.paused = Signal()
        self.traffic = Signal()
        self.tick = Signal()
        self.go = Signal()

        left = Signal(GAP_BITS)
        at_once = Signal()
        self.sync += [
            at_once.eq(self.gap == 0),
            If(~self.waiting | self.traffic, left.eq(self.gap)).Elif(left != 0, left.eq(left - 1)),
            self.go.eq(self.waiting & ~self.paused & (at_once | (left == 0) & self.tick)),
        ]
