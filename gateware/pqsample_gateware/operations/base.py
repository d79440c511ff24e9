"""An engine that counts the cycles of its own computation."""

from litex.soc.interconnect import stream
from migen import If, Signal

from ..blocks import moves
from ..engine import Engine
from ..spec.operations import CYCLE_BITS, REPORT_BIT, cycle_samples


class OperationEngine(Engine):
    """Base of the operations. A subclass drives these two, and leaves ``source`` alone.

    ``result``:     beats as for ``source``, the final one marked ``last``.
    ``computing``:  high in each cycle that is neither loading, unloading nor a wait for the link, and low
                    from the result's last beat on.

    If the job's arguments have ``REPORT_BIT``, the number of such cycles follows the result.
    """

    def __init__(self, width: int, *, signed: bool, slots: int = 1) -> None:
        super().__init__(width, signed=signed, slots=slots)
        self.result = result = stream.Endpoint(self.source.description)
        self.computing = Signal()

        source, asked = self.source, self.arguments[REPORT_BIT]
        cycles, reporting = Signal(CYCLE_BITS), Signal()
        left = Signal(max=cycle_samples(width) + 1, reset=cycle_samples(width))
        self.comb += If(
            reporting,
            source.valid.eq(left != 0),
            source.data.eq(cycles[:width]),
            source.count.eq(1),
            source.last.eq(left == 1),
        ).Else(result.connect(source, omit={"last"}), source.last.eq(result.last & ~asked))
        self.sync += [
            If(moves(result) & result.last & asked, reporting.eq(1)),
            If(self.computing, cycles.eq(cycles + 1)),
            If(reporting & moves(source), cycles.eq(cycles >> width), left.eq(left - 1)),
        ]

    def ignore_seed(self) -> None:
        """For an operation whose input is all data: its empty seed only starts the job."""
        self.comb += self.seed.ready.eq(1)
