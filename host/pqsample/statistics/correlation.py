"""Correlation between samples a fixed distance apart, and between lanes.

Both are about the samples' own means, so that a wrong distribution is not reported as dependence.
"""

from collections.abc import Iterator

import numpy as np
from scipy import fft

from .bins import figure
from .chunk import Chunk
from .p_values import critical_z, least_of, two_sided
from .report import Correlations, Floats, Test

MOST_LAGS = 1024
ROW = 8000  # several short transforms are far quicker than one long one, and lose few pairs
FEWEST_BEATS = 30
_MEASURES = "", " in magnitude"


class SerialCorrelation:
    """A correlation within ``allowance`` of zero is no fault."""

    def __init__(self, allowance: float) -> None:
        self._allowance = allowance
        self._spectra: dict[int, Floats] = {}  # summed, by the length of the transform
        self._lags = np.arange(1, MOST_LAGS + 1)
        self._pairs = np.zeros(MOST_LAGS)
        self._bias = np.zeros((2, MOST_LAGS))
        self._squares = np.zeros((2, 1))
        self._samples = 0

    def add(self, chunk: Chunk) -> None:
        rows = max(len(chunk) // ROW, 1)
        if (size := len(chunk) // rows) < 2:
            return
        scores = chunk.scores[:, : rows * size].reshape(2, rows, size)
        centred = scores - scores.mean(2, keepdims=True)
        length = fft.next_fast_len(-(-size // MOST_LAGS) * MOST_LAGS + MOST_LAGS, real=True)
        spectrum = fft.rfft(centred, length)
        summed = self._spectra.setdefault(length, np.zeros((2, length // 2 + 1)))
        summed += (spectrum.real**2 + spectrum.imag**2).sum(1)
        pairs, squares = (size - self._lags).clip(0), np.square(centred).sum((1, 2))[:, None]
        self._pairs += rows * pairs
        self._bias += pairs / (size * (size - 1)) * squares  # what centring takes from each sum of products
        self._squares += squares
        self._samples += rows * size

    def _measured(self) -> tuple[Floats, Floats, Floats]:
        """The correlations, their standard errors, and the looks each counts as: near lags are favoured."""
        usable = int((self._pairs >= 0.75 * max(self._samples, 1)).sum())
        products = sum(
            (fft.irfft(summed, length)[:, 1 : MOST_LAGS + 1] for length, summed in self._spectra.items()),
            self._bias,
        )
        pairs, lags = self._pairs[:usable], self._lags[:usable]
        values = products[:, :usable] * self._samples / (pairs * self._squares.clip(1e-30))
        return values, pairs**-0.5, 2 * lags * (1 / lags).sum()

    def tests(self) -> Iterator[Test]:
        values, errors, looks = self._measured()
        if not len(errors):
            return
        scores = (abs(values) - self._allowance).clip(0) / errors
        measure, index = np.unravel_index((scores**2 - 2 * np.log(looks)).argmax(), scores.shape)
        value, z = float(values[measure, index]), float(scores[measure, index])
        which = f"samples {index + 1} apart" if index else "neighbouring samples"
        finding = f"{which} are correlated{_MEASURES[measure]}, by {figure(value)}"
        yield Test(
            "serial correlation", value, 0, least_of(two_sided(z), float(looks[index])), finding, z * z
        )

    def summary(self, threshold: float) -> Correlations | None:
        values, errors, looks = self._measured()
        if not len(errors):
            return None
        limits = self._allowance + errors * [critical_z(threshold / each) for each in looks.tolist()]
        return Correlations(self._lags[: len(errors)], values[0], values[1], limits)


class LaneCorrelation:
    """Between every two lanes, in the same beat."""

    def __init__(self, lanes: int, allowance: float) -> None:
        self._lanes, self._allowance = lanes, allowance
        self._products = np.zeros((2, lanes, lanes))
        self._freedom = 0

    def add(self, chunk: Chunk) -> None:
        if beats := len(chunk) // self._lanes:
            scores = chunk.scores[:, : beats * self._lanes].reshape(2, beats, self._lanes)
            scores = np.ascontiguousarray(scores.transpose(0, 2, 1))
            scores = scores - scores.mean(2, keepdims=True)
            self._products += scores @ scores.transpose(0, 2, 1)
            self._freedom += beats - 1

    def tests(self) -> Iterator[Test]:
        if self._freedom < FEWEST_BEATS:
            return
        spreads = np.sqrt(self._products.diagonal(axis1=1, axis2=2)).clip(1e-15)
        values = np.triu(self._products / (spreads[:, :, None] * spreads[:, None, :]), 1)
        measure, first, second = np.unravel_index(abs(values).argmax(), values.shape)
        value = float(values[measure, first, second])
        z = max(abs(value) - self._allowance, 0) * self._freedom**0.5
        finding = f"lanes {first} and {second} are correlated{_MEASURES[measure]}, by {figure(value)}"
        p_value = least_of(two_sided(z), self._lanes * (self._lanes - 1))
        # Weighed by all the samples, since it names the cause of what the serial tests then see.
        yield Test("lanes", value, 0, p_value, finding, z * z * self._lanes)
