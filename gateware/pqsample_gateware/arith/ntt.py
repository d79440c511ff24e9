"""Products of polynomials, by the number-theoretic transform."""

from typing import Any

from litex.soc.interconnect import stream
from migen import FSM, Array, If, Mux, NextState, NextValue, Signal

from ..blocks import Ram, Rom, moves
from ..spec.ntt import twiddles
from .butterfly import Butterfly
from .clocked import Clocked
from .ntt_schedule import Schedule, bank_of

GATHER_CYCLES = 3  # from a row's address to the butterflies' inputs


def _paired(lanes: int, spread: int) -> list[int]:
    """The places in two words of each butterfly's u and v in turn, for partners 2^``spread`` apart."""
    lower = [place for place in range(2 * lanes) if not place >> spread & 1]
    return [place | side << spread for place in lower for side in (0, 1)]


class NttMultiplier(Clocked):
    """a times b modulo x^n + 1 and q, in place, with no pass to reorder or to scale.

    Ports:      ``sink.data`` (in): the n values of a, then the n coefficients of b, in two's complement and
                between -q and q. ``transform`` (in), read with the last of those: a is in coefficients, not
                yet in NTT values. ``source.data`` (out): the product, from 0 to q - 1, with ``last``.
                ``computing`` and ``clearing`` (out). After a reset it clears its memories; after a product
                it is ready for the next.
    Latency:    n (log2 n + 1) / butterflies cycles and at most 29 more, from the last value in until the
                product is ready; n log2 n / (2 butterflies) more to transform a. Below 128 coefficients
                for each butterfly, every stage may add a pause.
    Throughput: a value a cycle, in and out.
    Leakage:    none: no handshake and no address depends on a coefficient.
    """

    def __init__(self, n: int, q: int, psi: int, butterflies: int) -> None:
        super().__init__()
        table = twiddles(n, q, psi)
        if butterflies < 1 or butterflies & butterflies - 1:
            raise ValueError(f"the number of butterflies must be a power of two, got {butterflies}")
        self.bits = bits = q.bit_length()
        self.lanes = lanes = min(butterflies, n // 2)
        self.lane_bits = lane_bits = lanes.bit_length() - 1
        self.sink = sink = stream.Endpoint([("data", bits + 1)])
        self.source = source = stream.Endpoint([("data", bits)])
        self.transform, self.computing, self.clearing = Signal(), Signal(), Signal()

        self.units = [Butterfly(q) for _ in range(lanes)]
        self.banks = [[Ram(bits, n // lanes) for _ in range(lanes)] for _ in range(2)]
        self.submodules += [*self.units, *self.banks[0], *self.banks[1]]
        starts = range(0, n, lanes)
        self.rom = Rom(bits * lanes, (sum(table[s + i] << bits * i for i in range(lanes)) for s in starts))
        self.back = back = GATHER_CYCLES + self.units[0].latency
        self.schedule = schedule = Schedule(n, lanes, back + 1)
        self._gather()
        self._scatter()

        # One counter walks the coefficients, a's and then b's, to clear, load and unload them.
        index = Signal(max=2 * n)
        word = index[lane_bits:]
        row, place = word[1:], self.wire(bank_of(word) << lane_bits | index & lanes - 1, lane_bits + 1)
        at_end = index == 2 * n - 1
        rams = [*self.banks[0], *self.banks[1]]

        loads, load_row, load_place = map(self.register, (self.wire(moves(sink), 1), row, place))
        value = self.lifted(self.wire(Mux(moves(sink), sink.data, 0), bits + 1), q, bits)
        for number, (ram, (valid, address, result)) in enumerate(zip(rams, self.results, strict=True)):
            self.sync += [
                ram.write.we.eq(valid | self.clearing | loads & (load_place == number)),
                ram.write.adr.eq(Mux(valid, address, Mux(self.clearing, index, load_row))),
                ram.write.dat_w.eq(Mux(valid, result, value)),
            ]

        unloading, advance = Signal(), self.wire(~source.valid | source.ready, 1)
        fetched, fetched_last, fetched_place = Signal(), Signal(), Signal.like(place)
        for bank, computed_row in zip(self.banks, schedule.rows, strict=True):
            for ram in bank:
                self.comb += [ram.read.adr.eq(Mux(unloading, row, computed_row)), ram.read.re.eq(advance)]
        self.sync += If(
            advance,
            fetched.eq(unloading),
            fetched_last.eq(unloading & at_end),
            fetched_place.eq(place),
            source.valid.eq(fetched),
            source.last.eq(fetched_last),
            If(fetched, source.data.eq(Array(ram.read.dat_r for ram in rams)[fetched_place])),
        )

        count = NextValue(index, index + 1)
        self.comb += schedule.transform.eq(self.transform)
        self.fsm = fsm = FSM()
        fsm.act(
            "CLEAR",
            self.clearing.eq(1),
            count,
            If(index == n // lanes - 1, NextValue(index, 0), NextState("LOAD")),
        )
        fsm.act(
            "LOAD",
            sink.ready.eq(1),
            If(sink.valid, count, If(at_end, schedule.start.eq(1), NextState("COMPUTE"))),
        )
        done = self.delay(schedule.final, back + 1)
        fsm.act("COMPUTE", self.computing.eq(1), If(done, NextValue(index, n), NextState("UNLOAD")))
        fsm.act("UNLOAD", unloading.eq(1), If(advance, count, If(at_end, NextState("FINISH"))))
        fsm.act("FINISH", If(moves(source) & source.last, NextState("LOAD")))

    def _gather(self) -> None:
        """From the banks and the table of twiddles to the butterflies."""
        schedule, lanes, bits = self.schedule, self.lanes, self.bits
        valid, crossed = self.register(schedule.valid), self.register(schedule.crossed)
        even, odd = ([ram.read.dat_r for ram in bank] for bank in self.banks)
        # Zero when idle, so that nothing read while clearing enters the pipeline.
        values = [
            self.register(Mux(valid, Mux(crossed, swapped, straight), 0), bits)
            for straight, swapped in zip(even + odd, odd + even, strict=True)
        ]
        spread = self.delay(schedule.spread, 2)
        orders = [_paired(lanes, each) for each in range(self.lane_bits + 1)]
        inverse, pointwise = (
            self.delay(each, GATHER_CYCLES) for each in (schedule.inverse, schedule.pointwise)
        )

        self.comb += [self.rom.read.adr.eq(schedule.twiddles[0] >> self.lane_bits), self.rom.read.re.eq(1)]
        row = self.register(self.rom.read.dat_r)
        offered = Array(row[bits * lane : bits * (lane + 1)] for lane in range(lanes))
        for lane, (unit, twiddle) in enumerate(zip(self.units, schedule.twiddles, strict=True)):
            self.comb += [unit.inverse.eq(inverse), unit.pointwise.eq(pointwise)]
            self.sync += [
                unit.u.eq(Array(values[order[2 * lane]] for order in orders)[spread]),
                unit.v.eq(Array(values[order[2 * lane + 1]] for order in orders)[spread]),
                unit.w.eq(offered[self.delay(twiddle[: self.lane_bits], 2)] if lanes > 1 else row),
            ]

    def _scatter(self) -> None:
        """Back to where the operands came from: ``results`` has (valid, row, value) for each RAM."""
        schedule, lanes = self.schedule, self.lanes
        valid, crossed, spread, *rows = (
            self.delay(each, self.back)
            for each in (schedule.valid, schedule.crossed, schedule.spread, *schedule.rows)
        )
        outputs = [each for unit in self.units for each in (unit.x, unit.y)]
        orders = [_paired(lanes, each) for each in range(self.lane_bits + 1)]
        values = [
            self.wire(Array(outputs[order.index(place)] for order in orders)[spread], self.bits)
            for place in range(2 * lanes)
        ]
        self.results: list[tuple[Any, Any, Any]] = [
            (valid, rows[place // lanes], Mux(crossed, values[place ^ lanes], values[place]))
            for place in range(2 * lanes)
        ]
