"""The Gaussian of qTESLA's two provably secure parameter sets, and the job that samples it."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from .gaussian import Gaussian
from .layout import Layout
from .modes import Mode

SIGMA = Decimal("8.5")
SEED_BYTES = 32
CHUNK = 512  # coefficients from each call of cSHAKE
LIMB_BITS = 31
FULL_LIMB = (1 << LIMB_BITS) - 1

# `set` is a place in SETS. `reference` chooses the comparison of qTESLA's reference code over the exact one.
ARGUMENTS = Layout(nonce=8, set=1, reference=1)


@dataclass(frozen=True)
class GaussSet:
    name: str
    n: int
    limbs: int  # 32-bit words that a coefficient takes
    tail: Decimal
    mode: Mode

    @cached_property
    def table(self) -> tuple[int, ...]:
        """T[1] onwards. qTESLA rounds 2^(31 limbs) Pr(|X| < j) down."""
        fine = Gaussian(SIGMA, 256, self.tail)
        return tuple(row >> fine.precision - 1 - LIMB_BITS * self.limbs for row in fine.table)

    @cached_property
    def rows(self) -> tuple[tuple[int, ...], ...]:
        """The table in limbs, the most significant first."""
        shifts = [LIMB_BITS * place for place in reversed(range(self.limbs))]
        return tuple(tuple(row >> shift & FULL_LIMB for shift in shifts) for row in self.table)


# The tails are the ones that give qTESLA's 78 and 111 rows.
P_I = GaussSet("p-I", 1024, 2, Decimal("9.1"), Mode.CSHAKE128)
P_III = GaussSet("p-III", 2048, 4, Decimal("13"), Mode.CSHAKE256)
SETS = (P_I, P_III)
