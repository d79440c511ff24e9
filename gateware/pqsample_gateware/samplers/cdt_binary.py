"""The small Gaussian sampler: a binary search on one comparator.

Each step settles one bit of the magnitude, from the top.
"""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Cat, Constant, If, Mux, Signal

from ..blocks import Ram, Rom, SkidBuffer, moves
from ..constants import Table
from ..engine import Engine
from ..spec.cdt_binary import LOADED_ROWS, MAX_LOGIC_ROWS, row_words, search_steps
from ..spec.gaussian import Gaussian
from ..spec.protocol import BIN_BITS
from .cdt import CdtEngine
from .gaussian.inversion import at_least, with_sign
from .gaussian.regroup import regroup, regroup_slowly, splits_words
from .gaussian.search import Stages


def _reaches(value: Any, row: Any) -> Any:
    """The sign makes way for a zero, so that no input reaches a row of 2^(precision - 1)."""
    return at_least(Cat(value[:-1], Constant(0)), row)


class LogicSearch(LiteXModule):
    """One search at a time, in a table made of gates. ``rows`` starts at T[0].

    Ports:      ``sink.data`` (in): ``precision`` random bits, the top one the sign. It is read in every
                step and taken in the last, which saves a register.
                ``source.data`` (out): a sample in two's complement.
    Latency:    ceil(log2(rows)) cycles, and at least 1, from ``sink.valid``.
    Throughput: a sample in as many cycles; ``sink.ready`` depends combinationally on ``source.ready``.
    Leakage:    none: no handshake depends on the data.
    """

    def __init__(self, rows: Sequence[int], precision: int) -> None:
        steps = search_steps(len(rows))
        self.sink = sink = stream.Endpoint([("data", precision)])
        self.source = source = stream.Endpoint([("data", steps + 1)])

        # The rows are numbered as a binary heap, so the next node is this one with the outcome shifted in,
        # and the comparator's output goes straight into a register.
        node = Signal(steps, reset=1)
        # The node's leading one tells the step too, but it shares its flip-flops with the secret outcomes.
        step = Signal(steps, reset=1)
        padded = [*rows, *[1 << precision - 1] * ((1 << steps) - len(rows))]
        heap = [row for depth in range(steps) for row in padded[1 << steps - 1 - depth :: 1 << steps - depth]]
        row = Signal(precision, attr={"keep"})
        found = Signal(steps)
        magnitude = Signal(steps)
        negative = Signal()
        self.comb += [
            row.eq(Table(node, [0, *heap], precision)),
            found.eq(Cat(_reaches(sink.data, row), node)),
            sink.ready.eq(step[-1] & (~source.valid | source.ready)),
            source.data.eq(with_sign(negative, magnitude)),
        ]
        self.sync += [
            If(source.ready, source.valid.eq(0)),
            If(sink.valid & ~step[-1], node.eq(found), step.eq(step << 1)),
            If(moves(sink), node.eq(1), step.eq(1)),
            If(moves(sink), source.valid.eq(1), magnitude.eq(found), negative.eq(sink.data[-1])),
        ]


class MemorySearch(Stages):
    """Three searches that take turns, because a step through block RAM and back lasts three cycles.

    ``read`` is the port of a memory with T[j] at address j. ``stride`` holds a step's bit alone, and
    ``probe`` holds it under the bits already settled; the bit stays if the input has reached row ``probe``.

    Ports:      ``last_row`` (in): the highest address in use. ``first_probe`` (in): its top bit alone, or 1.
                ``sink`` and ``source``: as in ``LogicSearch``, but a word is taken when its search starts.
    Latency:    3 ceil(log2(rows)) + 2 cycles.
    Throughput: a sample in ceil(log2(rows)) cycles. No output depends combinationally on an input.
    Leakage:    no handshake depends on the data. The memory's address does.
    """

    def __init__(self, read: Any, precision: int) -> None:
        super().__init__()
        bits = len(read.adr)
        self.last_row = Signal(bits)
        self.first_probe = Signal(bits)
        self.sink = sink = stream.Endpoint([("data", precision)])
        self.buffer = SkidBuffer([("data", bits + 1)])
        self.source: stream.Endpoint = self.buffer.source

        # The search whose step has just been compared.
        value = Signal(precision)
        probe = Signal(bits)
        stride = Signal(bits)
        reached = Signal()
        finished = Signal()
        goes_on = Signal()

        found = Mux(reached, probe, probe ^ stride)
        self.comb += [
            self.enable.eq(self.buffer.sink.ready),
            sink.ready.eq(self.enable & ~goes_on),
            read.adr.eq(Mux(goes_on, found | stride >> 1, self.first_probe)),
            read.re.eq(self.enable),
        ]

        # Block RAM answers late in the cycle, so the row is registered again before the carry chain.
        row = self.delay(read.dat_r)
        asked = self.delay(read.adr)
        in_table = self.delay(asked <= self.last_row)
        next_value = self.delay(Mux(goes_on, value, sink.data), 2)
        next_stride = self.delay(Mux(goes_on, stride >> 1, self.first_probe), 2)
        busy = self.delay(goes_on | sink.valid, 2)
        self.sync += If(
            self.enable,
            value.eq(next_value),
            probe.eq(self.delay(asked)),
            stride.eq(next_stride),
            reached.eq(in_table & _reaches(next_value, row)),
            finished.eq(busy & next_stride[0]),
            goes_on.eq(busy & ~next_stride[0]),
        )
        self.comb += [
            self.buffer.sink.valid.eq(self.delay(finished)),
            self.buffer.sink.data.eq(with_sign(self.delay(value[-1]), self.delay(found))),
        ]


class FixedEngine(Engine):
    """The table is part of the design: in gates up to ``MAX_LOGIC_ROWS``, and beyond that in a ROM."""

    modes = CdtEngine.modes

    def __init__(self, gaussian: Gaussian) -> None:
        super().__init__(gaussian.width, signed=True)
        self.seed_generator()
        rows, precision = (0, *gaussian.table), gaussian.precision
        self.search: LogicSearch | MemorySearch
        if len(rows) <= MAX_LOGIC_ROWS:
            self.search = LogicSearch(rows, precision)
        else:
            self.table = Rom(precision, rows)
            self.search = MemorySearch(self.table.read, precision)
            self.comb += [
                self.search.last_row.eq(len(rows) - 1),
                self.search.first_probe.eq(1 << search_steps(len(rows)) - 1),
            ]
        self.cutter = regroup(precision)
        # A search in gates reads its input to the end, and the next is put together meanwhile.
        self.held = stream.Buffer(
            [("data", precision)], len(rows) <= MAX_LOGIC_ROWS and splits_words(precision)
        )
        self.comb += [
            self.generator.random.connect(self.cutter.sink, omit={"last"}),
            self.cutter.source.connect(self.held.sink),
            self.held.source.connect(self.search.sink),
            self.search.source.connect(self.source, omit={"last"}),
            self.source.count.eq(1),
        ]


class LoadedEngine(Engine):
    """The job's data is the table, as ``spec.cdt_binary.table_data`` lays it out, taken at a word a cycle.

    A table is public, and a row past the job's last is ignored, so the memory is never cleared.
    """

    modes = CdtEngine.modes
    clustered = True

    def __init__(self, precision: int) -> None:
        super().__init__(search_steps(LOADED_ROWS) + 1, signed=True)
        self.seed_generator()
        self.table = Ram(precision, LOADED_ROWS)
        self.search = search = MemorySearch(self.table.read, precision)
        self.joiner = stream.Converter(64, 64 * row_words(precision))
        self.cutter = regroup_slowly(precision)

        rows, write, words = self.joiner.source, self.table.write, self.cutter.source
        address = Signal(max=LOADED_ROWS)
        first_probe = Signal(max=LOADED_ROWS, reset=1)
        loaded = Signal()
        self.sync += If(
            moves(rows),
            address.eq(address + 1),
            search.last_row.eq(address),
            If(address & first_probe << 1 != 0, first_probe.eq(first_probe << 1)),
            loaded.eq(rows.last),
        )
        self.comb += [
            self.data.connect(self.joiner.sink),
            rows.ready.eq(~loaded),
            write.we.eq(moves(rows)),
            write.adr.eq(address),
            write.dat_w.eq(rows.data),
            search.first_probe.eq(first_probe),
            self.spread.eq(first_probe[BIN_BITS - 1 :] != 0),
            self.generator.random.connect(self.cutter.sink, omit={"last"}),
            search.sink.valid.eq(words.valid & loaded),
            search.sink.data.eq(words.data),
            words.ready.eq(search.sink.ready & loaded),
            search.source.connect(self.source, omit={"last"}),
            self.source.count.eq(1),
        ]


def engine(precision: int, sigma: str | None = None, tail: str | None = None) -> Engine:
    """With a ``sigma`` the table is fixed; without, each job brings its own."""
    return LoadedEngine(precision) if sigma is None else FixedEngine(Gaussian.parse(sigma, precision, tail))
