"""The catalogue entry of ``bliss``."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from pqsample_gateware.spec.bliss import MAX_K, PRECISION, Convolution
from pqsample_gateware.spec.cores import Core

from ..distribution import Distribution
from ..job import ByteSource, Job, KnownAnswer, Samples
from ..models.bliss import BlissModel
from .base import Sampler, chunk_sizes
from .cdt import boundary_stream
from .parameters import Parameter, Setting, decimal, integer
from .prng import NAMES, Prng, prng_parameters


class Bliss(Sampler):
    name = "bliss"
    summary = "wide discrete Gaussian as x0 + k x1, two cycles a sample"
    parameters: ClassVar = (
        Parameter("sigma", "215", decimal, "standard deviation, at least 1.52 (1 + k^2)"),
        Parameter("k", "11", integer(1, MAX_K), "weight of the second sample"),
        *prng_parameters("trivium"),
    )

    def __init__(self, /, **given: object) -> None:
        super().__init__(**given)
        self.convolution = Convolution(self.values["sigma"], self.values["k"])
        self.prng = Prng(self.values["prng"], self.values["nonce"])
        self.seed_size = self.prng.seed_size
        self.core = Core(self.name, self.convolution.parameters)

    def job_settings(self) -> tuple[Setting, ...]:
        return self.prng.settings

    def job(self, randomness: bytes | ByteSource, count: int) -> Job:
        return self.prng.job(self.core, randomness, count)

    def model(self, randomness: bytes | ByteSource, count: int) -> Iterator[Samples]:
        [source] = self.prng.sources(randomness)
        model = BlissModel(self.convolution)
        return (model.draw(source, size) for size in chunk_sizes(count))

    def distribution(self) -> Distribution:
        narrow = Distribution.from_table(self.convolution.narrow.table, PRECISION - 1)
        k, size = self.convolution.k, len(narrow.probabilities)
        # Summed term by term: a convolution by FFT would drown the tails in rounding noise.
        probabilities = np.zeros((1 + k) * (size - 1) + 1)
        for step, chance in enumerate(narrow.probabilities):
            probabilities[k * step : k * step + size] += chance * narrow.probabilities
        return Distribution((1 + k) * narrow.lowest, probabilities)

    def known_answers(self) -> Iterator[KnownAnswer]:
        for name in NAMES:
            nonce = 0x1234 if Prng(name).takes_nonce else None
            sampler = type(self)(**self.values | {"prng": name, "nonce": nonce})
            yield sampler.answer_for_seed(name, bytes(range(1, sampler.seed_size + 1)), 50)
        largest, smallest = b"\xff" * 7 + b"\x7f", b"\xff" * 8
        stream = 2 * largest + 2 * smallest + boundary_stream(self.convolution.narrow.table, PRECISION)
        yield self.answer_for_stream("extremes and table boundaries", stream, len(stream) // 16)
