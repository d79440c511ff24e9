"""A slot's first choice of position by Barrett's reduction, for a design that can spare three DSPs."""

from typing import Any

from migen import Cat, Signal

from ...arith.multiplier import Multiplier
from ...blocks import Rom
from ...spec.hqc import MAX_WEIGHT, POSITION_BITS, SETS, SLOT_BITS
from .choice import FirstChoice

# The reciprocal, 2^34 div span, has 20 bits. A DSP's narrow port takes 17, and a second DSP the other 3.
SCALE_BITS, RECIPROCAL_BITS, FINE_BITS = 34, 20, 3
COARSE_START, FINE_START = 12, 26  # the lowest bit of the word that each of the two sees
FRACTION_BITS = 3  # kept of each product


class Barrett(FirstChoice):
    """``slot + word mod span``, as ``Modulo`` gives it, in the same 7 cycles.

    Every cut rounds the quotient down: the word's by under 0.24 and 0.03, the reciprocal's by 0.25, and each
    product's by 0.125. That is less than 1 in all, so the quotient is exact or 1 short.

    Ports:   ``span`` is an output here. It comes from a table, with its reciprocal, so ``next_slot`` (in)
             must announce each ``slot``, with ``fetch`` (in) high and ``set`` steady, in the cycle before.
    Leakage: a reset does not clear the multipliers; 6 enabled cycles with ``word`` at zero do.
    """

    def __init__(self) -> None:
        super().__init__()
        self.next_slot = Signal(SLOT_BITS)
        self.fetch = Signal()

        spans = (each.n - slot for each in SETS for slot in range(MAX_WEIGHT))
        rows = ((1 << SCALE_BITS) // span << POSITION_BITS | span for span in spans)
        self.table = table = Rom(POSITION_BITS + RECIPROCAL_BITS, rows)
        reciprocal = Signal(RECIPROCAL_BITS)
        self.comb += [
            table.read.adr.eq(Cat(self.next_slot, self.set)),
            table.read.re.eq(self.fetch),
            # Apart, because LiteX prints a combinational Cat once for each signal in it.
            self.span.eq(table.read.dat_r[:POSITION_BITS]),
            reciprocal.eq(table.read.dat_r[POSITION_BITS:]),
        ]

        self.coarse = coarse = self._multiplier(self.word[COARSE_START:], reciprocal[FINE_BITS:])
        self.fine = fine = self._multiplier(self.word[FINE_START:], reciprocal[:FINE_BITS])
        # The remainder is within a span of zero, so only this many low bits of anything matter.
        width = POSITION_BITS + 1
        quotient = Signal(FRACTION_BITS + width)
        cut = SCALE_BITS - FRACTION_BITS
        self.comb += quotient.eq(
            coarse.product[cut - COARSE_START - FINE_BITS :] + fine.product[cut - FINE_START :]
        )
        self.back = back = self._multiplier(quotient[FRACTION_BITS:], self.delay(self.span, coarse.latency))

        # This is span - word - 1. With the word second, whatever selects it shares the adder's LUTs.
        inverted, offset = Signal(width), Signal(width)
        self.comb += [
            inverted.eq((Cat(0, self.span) - Cat(1, self.word[:width]))[1:]),
            offset.eq(~(self.delay(inverted, coarse.latency + back.latency) + back.product[:width])),
        ]
        self._finish(offset)

    def _multiplier(self, a: Any, b: Any) -> Multiplier:
        multiplier = Multiplier(len(a), len(b))
        self.comb += [multiplier.a.eq(a), multiplier.b.eq(b), multiplier.enable.eq(self.enable)]
        return multiplier
