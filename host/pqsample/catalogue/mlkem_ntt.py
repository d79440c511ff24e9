"""The catalogue entry of ``mlkem-ntt``."""

from collections.abc import Iterator

from pqsample_gateware.spec.mlkem import NTT_ARGUMENTS, SEED_BYTES, N, Q

from ..job import ByteSource, KnownAnswer, Samples
from ..models.mlkem import sample_ntt
from .lattice import MatrixSampler, in_every_pattern, packed, settings_of


class MlkemNtt(MatrixSampler):
    name = "mlkem-ntt"
    summary = "an entry of ML-KEM's matrix (SampleNTT), from rho"
    settings = settings_of(NTT_ARGUMENTS)
    seed_size = SEED_BYTES
    q = Q

    def draw(self, source: ByteSource, count: int) -> Samples:
        return sample_ntt(source, count)

    def known_answers(self) -> Iterator[KnownAnswer]:
        yield MlkemNtt(row=0xA5, col=0x3C).seeded_answer("a whole entry")
        yield MlkemNtt(row=0x5A, col=0xC3).seeded_answer("another entry's front", 15)
        yield self.answer_for_stream("rejections", packed(in_every_pattern(*self.edges(), slots=4), 12), N)
