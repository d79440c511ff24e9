"""Judge a histogram against an exact distribution."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import chdtrc, logsumexp

from ..distribution import Distribution
from ..histogram import Histogram
from .report import FALSE_ALARM, FEWEST_SAMPLES, Correlations, Floats, Pairs, Report, Test, Timing

__all__ = ["FALSE_ALARM", "FEWEST_SAMPLES", "Correlations", "Pairs", "Report", "Test", "Timing", "judge"]

LEAST_EXPECTED = 20
MOMENTS = {1: "mean", 2: "variance", 3: "skewness", 4: "kurtosis"}


def judge(histogram: Histogram, distribution: Distribution) -> Report:
    chances = histogram.chances(distribution)
    possible = chances > 0
    outside = int(histogram.counts[~possible].sum())
    tests = [Test("support", outside, 0, float(outside == 0))]
    counts = histogram.counts[possible].astype(np.float64)
    if counts.sum() >= FEWEST_SAMPLES:
        centres = histogram.values[possible].astype(np.float64) + (histogram.step - 1) / 2
        tests += [*_chi_square(counts, chances[possible]), *_moments(centres, counts, chances[possible])]
    tests = [replace(test, threshold=FALSE_ALARM / (1 + len(MOMENTS))) for test in tests]
    return Report(tests, histogram, chances * histogram.total)


def _chi_square(counts: Floats, chances: Floats) -> list[Test]:
    """Pearson's test, with neighbouring bins pooled until each cell expects enough."""
    expected = chances * counts.sum()
    starts, pooled = [0], 0.0
    for index, value in enumerate(expected):
        pooled += value
        if pooled >= LEAST_EXPECTED:
            starts.append(index + 1)
            pooled = 0.0
    starts.pop()  # what is left over joins the last full cell
    if len(starts) < 2:
        return []
    observed_cells, expected_cells = np.add.reduceat(counts, starts), np.add.reduceat(expected, starts)
    statistic = float(((observed_cells - expected_cells) ** 2 / expected_cells).sum())
    freedom = len(starts) - 1
    return [Test("chi-square", statistic, freedom, float(chdtrc(freedom, statistic)))]


def _moments(values: Floats, counts: Floats, chances: Floats) -> list[Test]:
    """Moments about the exact mean; the third and fourth in units of the exact standard deviation."""
    if len(values) < 2:
        return []
    mean = chances @ values
    deviation = np.sqrt(chances @ (values - mean) ** 2)
    tests = []
    for order, name in MOMENTS.items():
        scores = values if order == 1 else ((values - mean) / (deviation if order > 2 else 1)) ** order
        observed, expected = float(counts @ scores / counts.sum()), float(chances @ scores)
        tests.append(Test(name, observed, expected, _mean_p_value(scores, chances, observed, counts.sum())))
    return tests


def _mean_p_value(scores: Floats, chances: Floats, observed: float, samples: float) -> float:
    """Two-sided, for a mean of ``samples`` scores, by the likelihood ratio of the best exponential tilt.

    A z-test would raise far too many false alarms on the fourth moment of a few hundred samples.
    """
    spread = np.sqrt(chances @ (scores - chances @ scores) ** 2)
    if spread == 0:
        return 1.0
    offsets = (scores - observed) / spread

    def log_ratio(tilt: float) -> float:
        return float(logsumexp(tilt * offsets, b=chances) - np.log(chances.sum()))

    best = minimize_scalar(log_ratio, bounds=(-50, 50), method="bounded", options={"xatol": 1e-12})
    return float(chdtrc(1, max(0.0, -2 * samples * best.fun)))
