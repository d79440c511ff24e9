"""The product of a polynomial and a challenge with few coefficients, each 1 or -1."""

from typing import Any

from litex.soc.interconnect import stream
from migen import FSM, Array, Cat, If, Mux, NextState, NextValue, Replicate, Signal

from ..blocks import Ram, moves
from .clocked import Clocked

BITS = 32
LANE_BITS = 2
LANES = 1 << LANE_BITS


class SparseMultiplier(Clocked):
    """Modulo x^n + 1. Four coefficients of the product at a time gather their h terms, and then leave.

    Ports:      ``n``, ``h``, ``q`` (in), steady for a product: n is a power of two from 8 to ``max_n``, h is
                1 to ``max_h``, and q is the modulus, or 0 for none. ``sink.data`` (in): n coefficients in
                two's complement, between -q and q if there is a q; then h positions, each with its top bit
                set for -1. ``source.data`` (out): the product, from 0 to q - 1 or in two's complement, with
                ``last``. ``computing`` and ``clearing`` (out). After a reset it clears its memories; after a
                product it is ready for the next.
    Latency:    h n / 4 + 8 cycles from the last position in until the last coefficients are ready.
    Throughput: a value a cycle in; four coefficients out in h cycles, or in 5 if h is less.
    Leakage:    none in time. Addresses depend on the positions, and never on the polynomial or the signs.
    """

    def __init__(self, max_n: int, max_h: int) -> None:
        if max_n < 2 * LANES or max_n & max_n - 1 or max_h < 1:
            raise ValueError(f"max_n must be a power of two from 8 and max_h positive, got {max_n}, {max_h}")
        advance = Signal()
        super().__init__(advance)
        self.n, self.h, self.q = Signal(max=max_n + 1), Signal(max=max_h + 1), Signal(BITS - 1)
        self.sink = sink = stream.Endpoint([("data", BITS)])
        self.source = source = stream.Endpoint([("data", BITS)])
        self.computing, self.clearing = advance, Signal()

        self.index_bits = index_bits = max_n.bit_length() - 1
        self.banks = [Ram(BITS, max_n // LANES) for _ in range(LANES)]
        self.submodules += self.banks
        self.terms = Ram(index_bits + 1, max(2, max_h))
        self.last_index, last_term = Signal(index_bits), Signal.like(self.h)
        self.modulus = Signal.like(self.q)
        self.sync += [self.last_index.eq(self.n - 1), last_term.eq(self.h - 1), self.modulus.eq(self.q)]

        index, term = Signal(max=max(max_n, max_h + 1)), Signal.like(self.h)
        block = Signal(index_bits - LANE_BITS)
        issuing, loading, listing = Signal(), Signal(), Signal()
        ends_block = self.wire(issuing & (term == last_term), 1)
        ends = self.wire(ends_block & (block == self.last_index[LANE_BITS:]), 1)
        self._write(index, term, loading, listing)
        sums = self._accumulate(block, term)
        full, final = self.delay(ends_block, 8), self.delay(ends, 8)
        busy = self._give(sums, full, final)

        next_term = If(term == last_term, NextValue(term, 0)).Else(NextValue(term, term + 1))
        self.fsm = fsm = FSM()
        fsm.act(
            "CLEAR",
            self.clearing.eq(1),
            NextValue(index, index + 1),
            If(index == max(max_n // LANES, max_h) - 1, NextValue(index, 0), NextState("POLYNOMIAL")),
        )
        fsm.act(
            "POLYNOMIAL",
            sink.ready.eq(1),
            loading.eq(sink.valid),
            If(
                sink.valid,
                NextValue(index, index + 1),
                # `last_index` follows n a cycle late, so it may be stale at the first coefficient.
                If(index[0] & (index == self.last_index), NextValue(index, 0), NextState("TERMS")),
            ),
        )
        fsm.act(
            "TERMS",
            sink.ready.eq(1),
            listing.eq(sink.valid),
            If(sink.valid, next_term, If(term == last_term, NextState("SETTLE"))),
        )
        fsm.act("SETTLE", NextValue(block, 0), NextState("MULTIPLY"))
        moving = ~(full & busy)
        fsm.act(
            "MULTIPLY",
            issuing.eq(1),
            advance.eq(moving),
            If(moving, next_term, If(ends_block, NextValue(block, block + 1)), If(ends, NextState("DRAIN"))),
        )
        fsm.act("DRAIN", advance.eq(moving), If(moving & final, NextState("FINISH")))
        fsm.act("FINISH", If(moves(source) & source.last, NextState("POLYNOMIAL")))

    def _write(self, index: Any, term: Any, loading: Any, listing: Any) -> None:
        """Coefficient i goes to bank i mod 4, so any four in a row can be read at once."""
        data, terms = self.sink.data, self.terms.write
        value, row = Signal(BITS), Signal(self.index_bits - LANE_BITS)
        self.sync += [
            value.eq(Mux(loading, data + Mux(data[-1], self.q, 0), 0)),
            row.eq(Mux(self.clearing, index, index[LANE_BITS:])),
            terms.we.eq(listing | self.clearing & (index < self.terms.memory.depth)),
            terms.adr.eq(
                Mux(listing, term, Mux(self.clearing & (index < self.terms.memory.depth), index, 0))
            ),
            terms.dat_w.eq(Mux(listing, Cat(data[: self.index_bits], data[-1]), 0)),
        ]
        for number, bank in enumerate(self.banks):
            self.sync += bank.write.we.eq(self.clearing | loading & (index[:LANE_BITS] == number))
            self.comb += [bank.write.adr.eq(row), bank.write.dat_w.eq(value)]

    def _accumulate(self, block: Any, term: Any) -> list[Any]:
        """Eight cycles from a term's number to the sums that include it, which lie from -q up to q."""
        # Reading on while idle leaves nothing from before a wipe in the read ports.
        reads = self.computing | self.clearing | self.sink.ready
        self.comb += [self.terms.read.adr.eq(term), self.terms.read.re.eq(reads)]
        position, minus = self.terms.read.dat_r[:-1], self.terms.read.dat_r[-1]
        offset = self.register((self.register(block) << LANE_BITS) - position, self.index_bits + 1)

        negated = []
        minus = self.delay(minus, 2)
        for number, bank in enumerate(self.banks):
            row = self.register(offset + (LANES - 1 - number))[LANE_BITS : self.index_bits + 1]
            self.comb += [bank.read.adr.eq(row[:-1] & self.last_index[LANE_BITS:]), bank.read.re.eq(reads)]
            negated.append(self.register(row[-1] ^ minus))  # below zero it wraps, and x^n is -1

        turn, first = self.delay(offset[:LANE_BITS], 2), self.delay(self.wire(term == 0, 1), 7)
        sums = []
        for lane in range(LANES):
            order = [(lane + each) % LANES for each in range(LANES)]
            value = self.register(Array(self.banks[each].read.dat_r for each in order)[turn], BITS)
            negate = self.register(Array(negated[each] for each in order)[turn], 1)
            value = self.register((value ^ Replicate(negate, BITS)) + negate, BITS)
            negate = self.register(negate)
            # The term comes in both signs, and the sum takes the one that brings it towards zero. So the
            # loop holds one addition, and no reduction.
            up = self.register(value + Mux(negate, self.modulus, 0), BITS)
            down = self.register(value - Mux(negate, 0, self.modulus), BITS)
            total = Signal(BITS)
            added = Mux(first, 0, total) + Mux(total[-1] & ~first, up, down)
            self.sync += If(self.computing, total.eq(added))
            sums.append(total)
        return sums

    def _give(self, sums: list[Any], full: Any, final: Any) -> Any:
        """Send finished sums one by one. Returns a signal that is high until there is room for more."""
        source = self.source
        held, waiting, ending = Signal(BITS * LANES), Signal(LANES), Signal()
        self.sync += [
            If(
                ~source.valid | source.ready,
                source.valid.eq(waiting[0]),
                source.last.eq(ending & (waiting == 1)),
                source.data.eq(held[:BITS] + Mux(held[BITS - 1], self.modulus, 0)),
                held.eq(held[BITS:]),
                waiting.eq(waiting[1:]),
            ),
            If(self.computing & full, held.eq(Cat(sums)), waiting.eq((1 << LANES) - 1), ending.eq(final)),
        ]
        return waiting[0]
