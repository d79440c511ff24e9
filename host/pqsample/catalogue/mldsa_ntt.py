"""The catalogue entry of ``mldsa-ntt``."""

from collections.abc import Iterator

from pqsample_gateware.spec.mldsa import NTT_ARGUMENTS, RHO_BYTES, N, Q

from ..job import ByteSource, KnownAnswer, Samples
from ..models.mldsa import rej_ntt_poly
from .lattice import MatrixSampler, in_every_pattern, packed, settings_of


class MldsaNtt(MatrixSampler):
    name = "mldsa-ntt"
    summary = "an entry of ML-DSA's matrix (RejNTTPoly), from rho"
    settings = settings_of(NTT_ARGUMENTS)
    seed_size = RHO_BYTES
    q = Q

    def draw(self, source: ByteSource, count: int) -> Samples:
        return rej_ntt_poly(source, count)

    def known_answers(self) -> Iterator[KnownAnswer]:
        yield MldsaNtt(row=0xA5, col=0x3C).seeded_answer("a whole entry")
        yield MldsaNtt(row=0x5A, col=0xC3).seeded_answer("another entry's front", 15)
        # Each edge comes with and without the top bit, which must be ignored.
        good, bad = ([*values, *(value | 1 << 23 for value in values)] for values in self.edges())
        yield self.answer_for_stream("rejections", packed(in_every_pattern(good, bad, slots=2), 24), N)
