"""Tests of a histogram's shape as a whole."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from .bins import Bins, figure, percent
from .p_values import LEAST_EXPECTED, pool, pooled_fit, tilt_deviance, weighted_squares_tail
from .report import Floats, Test

MOST_CUMULATIVE_CELLS = 64

# A test of everything at once leads the findings only if no plain fault explains a quarter as much.
GENERAL = 0.25


def chi_square(counts: Floats, chances: Floats) -> Iterator[Test]:
    if result := pooled_fit(counts, chances):
        statistic, freedom, p_value = result
        finding = (
            f"the counts stray too far from the distribution: chi-square is {figure(statistic, 3)}"
            f" where {freedom:,} is usual"
        )
        yield Test("chi-square", statistic, freedom, p_value, finding, GENERAL * (statistic - freedom))


def _standardised(values: Floats, weights: Floats) -> tuple[float, float, Floats]:
    """The mean, the standard deviation, and the values in terms of those."""
    shifted = values - values[weights.argmax()]
    mean = float((weights * shifted).sum())
    deviation = math.sqrt((weights * (shifted - mean) ** 2).sum())
    return mean + float(values[weights.argmax()]), deviation, (shifted - mean) / (deviation or 1)


def _polynomials(scaled: Floats, chances: Floats) -> Iterator[Floats]:
    """The distribution's orthonormal polynomials from degree 1, so that one fault does not pose as four."""
    basis = [np.ones(len(scaled))]
    while len(basis) < len(scaled):
        score = basis[-1] * scaled
        for lower in 2 * basis:  # twice, for rounding
            score = score - (chances * score * lower).sum() * lower
        if (norm := math.sqrt((chances * score**2).sum())) < 1e-6:
            return
        basis.append(score / norm)
        yield basis[-1]


def moments(values: Floats, counts: Floats, chances: Floats, unit: str = "") -> Iterator[Test]:
    """The variance is about the distribution's mean. Skewness and kurtosis are the samples' own."""
    total = float(counts.sum())
    shares = counts / total
    mean, deviation, scaled = _standardised(values, chances)
    own_mean, _, own_scaled = _standardised(values, shares)
    spread = math.sqrt((shares * scaled**2).sum())
    skew, kurtosis = (
        (float((shares * own_scaled**order).sum()), float((chances * scaled**order).sum()))
        for order in (3, 4)
    )

    def described(name: str, observed: float, expected: float) -> str:
        return f"the {name} is {round(observed, 9):.5g} and should be {round(expected, 9) + 0:.5g}"

    results = {
        "mean": (
            own_mean,
            mean,
            f"the mean is {figure(abs(own_mean - mean))}{unit} too {'high' if own_mean > mean else 'low'}",
        ),
        "variance": (
            (spread * deviation) ** 2,
            deviation**2,
            f"the standard deviation is {percent(abs(spread - 1))} too {'large' if spread > 1 else 'small'}",
        ),
        "skewness": (*skew, "the samples are lopsided: " + described("skewness", *skew)),
        "kurtosis": (
            *kurtosis,
            "the peak and tails are out of proportion: " + described("kurtosis", *kurtosis),
        ),
    }
    for (name, (observed, expected, finding)), scores in zip(
        results.items(), _polynomials(scaled, chances), strict=False
    ):
        deviance = tilt_deviance(scores, chances, float((shares * scores).sum()), total)
        yield Test(name, observed, expected, float(chdtrc(1, deviance)), finding, deviance)


def anderson_darling(bins: Bins) -> Iterator[Test]:
    """Choulakian, Lockhart and Stephens's form for cells, whose null is a weighted sum of squared normals."""
    total = bins.total
    starts = pool(bins.chances * total, max(LEAST_EXPECTED, total / MOST_CUMULATIVE_CELLS))
    if len(starts) < 2:
        return
    chances = np.add.reduceat(bins.chances, starts)
    below = chances.cumsum()[:-1]
    gaps = np.add.reduceat(bins.counts, starts).cumsum()[:-1] / total - below
    scales = np.sqrt((chances[:-1] + chances[1:]) / 2 / (below * (1 - below)))
    terms = total * (gaps * scales) ** 2
    covariance = (np.minimum.outer(below, below) - np.outer(below, below)) * np.outer(scales, scales)
    weights = np.linalg.eigvalsh(covariance).clip(0)
    worst, statistic = int(terms.argmax()), float(terms.sum())
    finding = (
        f"too {'many' if gaps[worst] > 0 else 'few'} samples lie below {bins.lows[starts[worst + 1]]},"
        f" by {percent(abs(gaps[worst]))} of all"
    )
    p_value = weighted_squares_tail(weights, statistic)
    yield Test("Anderson-Darling", statistic, float(weights.sum()), p_value, finding, GENERAL * statistic)
