"""The sum by which qTESLA accepts or rejects a secret polynomial."""

from litex.soc.interconnect import stream
from migen import Constant, If, Mux, Replicate, Signal

from ..blocks import moves
from .clocked import Clocked


class HmaxSum(Clocked):
    """Add up the ``h`` largest magnitudes in a stream, repeats included.

    A sorted row of registers holds the largest so far. Each newcomer is compared with all of them at once,
    and the sum gains the difference between it and the one that it pushes out.

    Ports:      ``h`` (in): 1 to ``max_h``, steady from a polynomial's first coefficient to its sum.
                ``sink.data`` (in): coefficients of ``bits`` in two's complement, up to ``last``.
                ``source.data`` (out): their sum, after which the next polynomial may follow.
                ``computing`` (out): high unless it waits for either stream.
    Latency:    4 cycles from the last coefficient, whatever h is.
    Throughput: a coefficient a cycle.
    Leakage:    none: no handshake depends on a coefficient.
    """

    def __init__(self, bits: int, max_h: int) -> None:
        if bits < 2 or max_h < 1:
            raise ValueError(f"bits must be at least 2 and max_h at least 1, got {bits} and {max_h}")
        super().__init__()
        self.h = Signal(max=max_h + 1)
        self.sink = sink = stream.Endpoint([("data", bits)])
        self.source = source = stream.Endpoint([("data", (max_h << bits - 1).bit_length())])
        self.computing = Signal()

        # A pause is a zero, which displaces nothing.
        value = self.register(Mux(moves(sink), sink.data, 0), bits)
        magnitude = self.register((value ^ Replicate(value[-1], bits)) + value[-1], bits)

        # The row ends at its smallest, so that one is in the same place for every h.
        above, passes_above = magnitude, Constant(0)
        for place in reversed(range(max_h)):
            kept, passes = Signal(bits), Signal()
            self.comb += passes.eq(self.register(self.h > place, 1) & (magnitude > kept))
            self.sync += If(source.valid, kept.eq(0)).Elif(
                passes, kept.eq(Mux(passes_above, above, magnitude))
            )
            above, passes_above = kept, passes
        gain, gains = self.register(magnitude - above, bits), self.register(passes_above)

        closed = Signal()
        ends = self.wire(moves(sink) & sink.last, 1)
        self.comb += [
            sink.ready.eq(~closed),
            source.last.eq(1),
            self.computing.eq(moves(sink) | closed & ~source.valid),
        ]
        self.sync += [
            If(gains, source.data.eq(source.data + gain)),
            If(ends, closed.eq(1)),
            If(self.delay(ends, 3), source.valid.eq(1)),
            If(moves(source), source.valid.eq(0), source.data.eq(0), closed.eq(0)),
        ]
