"""Pack samples to their width, so that the links carry no padding."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Mux, Signal

FIELD = [("data", 32), ("width", 6), ("align", 1)]


class Packer(LiteXModule):
    """Join fields of 1 to 32 bits into little-endian words.

    Ports:      ``sink`` (in): ``data``, zero above its ``width``; or ``align`` with no data, which
                fills a started word with zeros. ``source.data`` (out): 32 bits.
    Latency:    3 cycles from the field that completes a word.
    Throughput: a field a cycle; ``sink.ready`` is ``source.ready``.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(FIELD)
        self.source = source = stream.Endpoint([("data", 32)])

        filled = Signal(5)
        total = Signal(6)
        field, place, completes = Signal(32), Signal(5), Signal()
        shifted, emit = Signal(63), Signal()
        pending = Signal(32)
        self.comb += [sink.ready.eq(source.ready), total.eq(filled + sink.width)]
        self.sync += If(
            source.ready,
            If(sink.valid, filled.eq(Mux(sink.align, 0, total))),
            field.eq(Mux(sink.valid, sink.data, 0)),
            place.eq(filled),
            completes.eq(sink.valid & Mux(sink.align, filled != 0, total[5])),
            shifted.eq(field << place),
            emit.eq(completes),
            source.valid.eq(emit),
            source.data.eq(pending | shifted[:32]),
            pending.eq(Mux(emit, shifted[32:], pending | shifted[:32])),
        )
