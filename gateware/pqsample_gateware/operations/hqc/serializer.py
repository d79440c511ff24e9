"""Keys leave as bytes, since their parts do not end on a word."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Signal

from ...blocks import moves
from ...engine import MESSAGE


class Serializer(LiteXModule):
    """Sends the low ``size`` bytes, 1 to 8, of each word.

    Ports:      ``sink`` (in): words, each with a ``size``. ``source`` (out): beats of one byte.
    Latency:    1 cycle.
    Throughput: a byte a cycle; ``sink.ready`` depends combinationally on ``source.ready``.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(MESSAGE)
        self.source = source = stream.Endpoint([("data", 8), ("count", 1)])

        word, left, last = Signal(64), Signal(4), Signal()
        self.comb += [
            sink.ready.eq(~source.valid | source.ready & (left == 1)),
            source.data.eq(word[:8]),
            source.count.eq(1),
            source.last.eq(last & (left == 1)),
        ]
        self.sync += If(
            moves(sink), source.valid.eq(1), word.eq(sink.data), left.eq(sink.size), last.eq(sink.last)
        ).Elif(moves(source), source.valid.eq(left != 1), word.eq(word[8:]), left.eq(left - 1))
