"""A matrix entry of ML-KEM or ML-DSA: the two differ only in their numbers."""

from migen import Cat

from ...spec.layout import Layout
from ...spec.modes import Mode
from .logic import exceeds, fields
from .polynomial import PolynomialEngine

BEAT_BITS = 48


class UniformEngine(PolynomialEngine):
    """Coefficients below ``q`` from SHAKE128(rho, col, row), each the low bits of a field."""

    modes = (Mode.SHAKE128,)

    def __init__(self, q: int, field_bits: int, arguments: Layout) -> None:
        super().__init__(q.bit_length(), signed=False, slots=BEAT_BITS // field_bits)
        job = arguments.slices(self.arguments)
        self.choose_generator(Mode.SHAKE128.value)
        self.append_to_seed(Cat(job["col"], job["row"]))
        candidates = [field[: self.width] for field in fields(self.cut([field_bits]), field_bits)]
        self.keep_some(candidates, [~exceeds(candidate, q - 1) for candidate in candidates])
