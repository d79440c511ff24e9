import numpy as np
import pytest
from scipy import stats

from pqsample.leakage.welch import FEWEST, compare, split

NAMES = "fixed", "random"


def test_t_is_scipys():
    random = np.random.default_rng(1)
    first, second = random.poisson(30, 200), random.poisson(31, 120)
    found = compare("x", NAMES, first, second, exact=False)
    assert found.t == pytest.approx(stats.ttest_ind(first, second, equal_var=False).statistic)
    assert found.detectable == pytest.approx(4.5 * (first.mean() - second.mean()) / found.t)


def test_one_odd_count_fails_a_fixed_time_core():
    same = np.full(500, 70)
    assert compare("x", NAMES, same, same, exact=True).passed
    assert not compare("x", NAMES, same, np.append(same, 71), exact=True).passed


def test_classes_without_scatter():
    same = np.full(100, 70)
    assert compare("x", NAMES, same, same, exact=False).passed
    apart = compare("x", NAMES, same, same + 1, exact=False)
    assert (apart.t, apart.passed) == (None, False)


def test_a_leak_in_the_spread_alone_is_found():
    noise = np.random.default_rng(2).integers(-1, 2, (2, 200))
    found = compare("x", NAMES, 100 + noise[0], 100 + 4 * noise[1], exact=False)
    assert abs(found.t) < 3
    assert not found.passed


@pytest.mark.parametrize("rate", [0.005, 0.05, 30])
def test_rejections_that_ignore_the_secret_raise_no_alarm(rate):
    random = np.random.default_rng(3)
    for _ in range(300):
        cycles = 300 + 14 * random.poisson(rate, 3000)
        assert split("x", random.random(3000) < 0.03, cycles).passed


def test_a_split_finds_a_cycle_for_large_values():
    random = np.random.default_rng(4)
    values = random.integers(0, 10, 300)
    assert not split("x", values, 50 + random.poisson(1, 300) + (values > 4)).passed


def test_no_comparison_is_made_of_too_few():
    cycles = np.arange(1000)
    assert split("x", np.zeros(1000), cycles) is None
    assert split("x", cycles < FEWEST - 1, cycles) is None
    assert split("x", cycles < FEWEST, cycles) is not None
