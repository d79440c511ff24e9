"""The memory of a key pair's seeds."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Mux, Signal

from ...blocks import Ram
from ...engine import WORD
from .program import ADDRESS_BITS


class SeedStore(LiteXModule):
    """Writes or reads a run of 64-bit words.

    Ports:      ``start`` (in): a strobe, with ``first`` and ``words``; and with ``reads`` if they are to
                leave on ``source`` (out). ``write`` (in): store ``word`` (in), which ``at_end`` (out) marks
                as the run's last. ``clear`` (in): write zeros all round the memory.
    Latency:    2 cycles from ``start`` to ``source.valid``.
    Throughput: a word a cycle.
    """

    def __init__(self) -> None:
        self.start = Signal()
        self.first = Signal(ADDRESS_BITS)
        self.words = Signal(ADDRESS_BITS)
        self.reads = Signal()
        self.write = Signal()
        self.word = Signal(64)
        self.at_end = Signal()
        self.clear = Signal()
        self.source = source = stream.Endpoint(WORD)

        self.ram = ram = Ram(64, 1 << ADDRESS_BITS)
        address, left, reading = Signal(ADDRESS_BITS), Signal(ADDRESS_BITS), Signal()
        advance = ~source.valid | source.ready
        self.comb += [
            ram.write.adr.eq(address),
            ram.write.dat_w.eq(Mux(self.clear, 0, self.word)),
            ram.write.we.eq(self.write | self.clear),
            ram.read.adr.eq(address),
            ram.read.re.eq(advance),
            source.data.eq(ram.read.dat_r),
        ]
        self.sync += [
            If(advance, source.valid.eq(reading), source.last.eq(self.at_end)),
            If(
                self.start,
                address.eq(self.first),
                left.eq(self.words),
                self.at_end.eq(self.words == 1),
                reading.eq(self.reads),
            ).Elif(
                ram.write.we | reading & advance,
                address.eq(address + 1),
                left.eq(left - 1),
                self.at_end.eq(left == 2),
                If(self.at_end, reading.eq(0)),
            ),
        ]
