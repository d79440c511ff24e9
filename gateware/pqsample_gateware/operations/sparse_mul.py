"""The sparse multiplier as an engine."""

from ..arith.sparse import BITS, SparseMultiplier
from ..engine import Engine
from ..spec.ntt import SPARSE_MUL_ARGUMENTS
from .base import OperationEngine


class SparseMul(OperationEngine):
    """The job's data is the polynomial, then the signed positions, as 32-bit numbers."""

    modes = ()

    def __init__(self, max_n: int, max_h: int) -> None:
        super().__init__(BITS, signed=True)
        self.core = core = SparseMultiplier(max_n, max_h)
        self.wrap(core)
        arguments = SPARSE_MUL_ARGUMENTS.slices(self.arguments)
        self.comb += [
            core.n.eq(arguments["n"]),
            core.h.eq(arguments["h"]),
            core.q.eq(arguments["q"]),
            self.clearing.eq(core.clearing),
        ]


def engine(max_n: int, max_h: int) -> Engine:
    return SparseMul(max_n, max_h)
