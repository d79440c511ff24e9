"""The NTT multiplier as an engine."""

from ..arith.ntt import NttMultiplier
from ..engine import Engine
from ..spec.ntt import POLY_MUL_ARGUMENTS
from .base import OperationEngine


class PolyMul(OperationEngine):
    """The job's data is a, then b, as 32-bit numbers. Its samples are their product."""

    modes = ()
    fixed_accesses = True

    def __init__(self, n: int, q: int, psi: int, butterflies: int) -> None:
        super().__init__(q.bit_length(), signed=False)
        self.core = core = NttMultiplier(n, q, psi, butterflies)
        self.wrap(core)
        self.comb += [
            core.transform.eq(POLY_MUL_ARGUMENTS.slices(self.arguments)["transform"]),
            self.clearing.eq(core.clearing),
        ]


def engine(n: int, q: int, psi: int, butterflies: int) -> Engine:
    return PolyMul(n, q, psi, butterflies)
