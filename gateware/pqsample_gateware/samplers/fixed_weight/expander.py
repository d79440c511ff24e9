"""Both ends of HQC's seed expander: the message into SHAKE256, and the reads of its output."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Cat, If, Mux, Signal

from ...blocks import moves
from ...engine import MESSAGE, WORD
from .pipeline import pick


class AppendDomain(LiteXModule):
    """Pass on one message with the byte ``domain`` (in, steady) after it. Reset it for the next.

    Ports:      ``sink`` (in) and ``source`` (out): a ``MESSAGE``. ``done`` (out): it has all gone.
    Latency:    none; a message that fills its last word takes 1 more cycle.
    Leakage:    timing shows the message's length.
    """

    def __init__(self) -> None:
        self.domain = Signal(8)
        self.sink = sink = stream.Endpoint(MESSAGE)
        self.source = source = stream.Endpoint(MESSAGE)
        self.done = Signal()

        ended = Signal()
        overflows = Signal()
        ending = Cat(Mux(sink.last & (sink.size == place), self.domain, 0) for place in range(8))
        self.comb += [
            sink.ready.eq(source.ready & ~ended),
            source.valid.eq(sink.valid & ~ended | overflows),
            source.data.eq(Mux(overflows, self.domain, sink.data | ending)),
            source.size.eq(Mux(overflows, 1, sink.size + 1)),
            source.last.eq(overflows | sink.last & ~sink.size[3]),
        ]
        self.sync += [
            If(moves(sink) & sink.last, ended.eq(1), overflows.eq(sink.size[3])),
            If(moves(source) & source.last, overflows.eq(0), self.done.eq(1)),
        ]


class Reader(LiteXModule):
    """Cut the expander's words into pieces of 4 bytes, or of 3 while ``short`` (in) is high.

    Ports:      ``sink`` (in): 64-bit words. ``take`` (in), only with ``sink.valid``: move past a piece, and
                with ``align`` (in) past the rest of its last word. ``piece`` (out): little-endian, unless
                it is short and ``big_endian`` (in) is high. A piece of 4 must start on a multiple of 4.
    Latency:    1 cycle from ``take`` to ``piece``.
    Throughput: a piece a cycle.
    Leakage:    none.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(WORD)
        self.short = Signal()
        self.big_endian = Signal()
        self.take = Signal()
        self.align = Signal()
        self.piece = Signal(32)

        # The window is two bytes left over from the last word, then the word on offer.
        leftover = Signal(16)
        window = Cat(leftover, sink.data)
        word_start = len(leftover) // 8
        offset = Signal(3, reset=word_start)
        runs_out = offset[2] & (~self.short | (offset[:2] != 0))  # the next piece would start at 8 or later
        three = Signal(24)
        self.comb += [
            three.eq(pick(offset, (window[8 * start : 8 * start + 24] for start in range(8)))),
            sink.ready.eq(self.take & (self.align | runs_out)),
        ]
        self.sync += [
            If(self.take, offset.eq(Mux(self.align, word_start, offset + Mux(self.short, 3, 4)))),
            If(sink.ready, leftover.eq(sink.data[-len(leftover) :])),
            self.piece[:24].eq(
                Mux(self.short & self.big_endian, Cat(three[16:], three[8:16], three[:8]), three)
            ),
            self.piece[24:].eq(Mux(self.short, 0, Mux(offset[2], sink.data[56:], sink.data[24:32]))),
        ]
