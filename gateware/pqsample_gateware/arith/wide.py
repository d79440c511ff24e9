"""Wide unsigned products, for loops in which every cycle of latency counts."""

from collections import defaultdict
from typing import Any

from litex.gen import LiteXModule
from migen import Cat, Signal

from .multiplier import NARROW_PORT, WIDE_PORT, Multiplier

A_PIECE, B_PIECE = WIDE_PORT - 1, NARROW_PORT - 1


class WideMultiplier(LiteXModule):
    """``product = a * b``, unsigned, from one-DSP multipliers and fewer adder stages than one ``Multiplier``.

    Partial products on a diagonal do not overlap, so they join into a row for nothing. Rows are then
    added three at a time.

    Ports:      ``a`` and ``b`` (in), ``product`` (out). Nothing can stall it.
    Latency:    ``latency`` cycles: 5 for up to 64 by 64 bits.
    Throughput: 1 product a cycle.
    Leakage:    none.
    """

    def __init__(self, a_width: int, b_width: int) -> None:
        self.a = Signal(a_width)
        self.b = Signal(b_width)
        self.product = Signal(a_width + b_width)

        diagonals: dict[int, list[tuple[int, Signal]]] = defaultdict(list)
        for i, a_low in enumerate(range(0, a_width, A_PIECE)):
            for j, b_low in enumerate(range(0, b_width, B_PIECE)):
                a, b = self.a[a_low : a_low + A_PIECE], self.b[b_low : b_low + B_PIECE]
                piece = Multiplier(len(a), len(b))
                self.submodules += piece
                self.comb += [piece.a.eq(a), piece.b.eq(b)]
                diagonals[i - j].append((a_low + b_low, piece.product))
        self.latency = piece.latency

        rows = [(parts[0][0], Cat(part for _, part in parts)) for parts in diagonals.values()]
        while len(rows) > 1:
            rows.sort(key=lambda row: row[0])
            rows = [self._add(rows[start : start + 3]) for start in range(0, len(rows), 3)]
            self.latency += 1
        self.comb += self.product.eq(rows[0][1])

    def _add(self, rows: list[tuple[int, Any]]) -> tuple[int, Signal]:
        """The sum of rows, each a shift and a value, the lightest first."""
        low = rows[0][0]
        largest = sum((1 << len(value)) - 1 << shift - low for shift, value in rows)
        total = Signal(min(largest.bit_length(), len(self.product) - low), name="wide_sum")
        first, *others = (value << shift - low for shift, value in rows)
        self.sync += total.eq(sum(others, first))
        return low, total
