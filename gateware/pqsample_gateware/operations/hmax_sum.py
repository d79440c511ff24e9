"""The sum of the largest magnitudes as an engine."""

from ..arith.hmax import HmaxSum
from ..engine import Engine
from ..spec.ntt import HMAX_SUM_ARGUMENTS
from .base import OperationEngine


class HmaxSumEngine(OperationEngine):
    """The job's data is the polynomial, as 32-bit numbers. Its one sample is the sum."""

    modes = ()
    fixed_accesses = True

    def __init__(self, bits: int, max_h: int) -> None:
        super().__init__(32, signed=False)
        self.core = core = HmaxSum(bits, max_h)
        self.wrap(core)
        self.comb += core.h.eq(HMAX_SUM_ARGUMENTS.slices(self.arguments)["h"])


def engine(bits: int, max_h: int) -> Engine:
    return HmaxSumEngine(bits, max_h)
