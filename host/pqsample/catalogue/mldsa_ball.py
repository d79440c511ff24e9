"""The catalogue entry of ``mldsa-ball``."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from pqsample_gateware.spec.mldsa import BALL_ARGUMENTS, CHALLENGE_BYTES, TAUS, N
from pqsample_gateware.spec.modes import Mode

from ..distribution import Distribution
from ..job import ByteSource, KnownAnswer, Samples
from ..models.mldsa import sample_in_ball
from .base import Words
from .lattice import PolynomialSampler, among, packed, settings_of
from .parameters import Parameter

DILITHIUM_SEED_BYTES = 32  # for every tau, before the standard


class MldsaBall(PolynomialSampler):
    name = "mldsa-ball"
    summary = "ML-DSA's challenge polynomial (SampleInBall)"
    parameters: ClassVar = (
        Parameter("tau", "39", among(TAUS), "coefficients that are not zero: 39, 49, 60"),
    )
    settings = settings_of(BALL_ARGUMENTS, tau=TAUS)
    mode = Mode.SHAKE256
    fixed_time = False

    def __init__(self, /, **given: object) -> None:
        super().__init__(**given)
        self.tau: int = self.values["tau"]
        self.seed_size = CHALLENGE_BYTES[TAUS.index(self.tau)]
        self.words = Words(N, weight=self.tau)

    def check_seed(self, seed: bytes) -> None:
        if len(seed) not in (self.seed_size, DILITHIUM_SEED_BYTES):
            raise self.wrong_size(seed, f" with tau {self.tau}", ", or change tau")

    def message(self, seed: bytes) -> bytes:
        return seed

    def draw(self, source: ByteSource, count: int) -> Samples:
        return sample_in_ball(source, count, self.tau)

    def distribution(self) -> Distribution:
        return Distribution(-1, np.array([self.tau / 2, N - self.tau, self.tau / 2]) / N)

    def known_answers(self) -> Iterator[KnownAnswer]:
        for tau in TAUS:
            sampler = MldsaBall(tau=tau)
            yield sampler.seeded_answer(f"tau {tau}")
            yield sampler.answer_for_stream(f"tau {tau}, collisions", sampler.awkward_stream(), N)

    def awkward_stream(self) -> bytes:
        """Positions that meet what was just written, or its neighbours, among rejects that pass a block."""
        candidates = [255] * 136
        for step, i in enumerate(range(N - self.tau, N)):
            if step % 3 == 0 and i < N - 1:
                candidates.append(i + 1)
            candidates.append((i, i - 1, 0, 0, 1, i - 1, i - 2, i, i, 3 * step, i - 4)[step % 11])
        return packed([*b"\x96\x2d\x5b\xb4\x69\xd2\x4b\xf5", *candidates], 8)
