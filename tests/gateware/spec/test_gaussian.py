from decimal import Decimal, localcontext

import pytest

from pqsample_gateware.spec.errors import InputError
from pqsample_gateware.spec.gaussian import Gaussian


@pytest.mark.parametrize(
    ("sigma", "precision", "tail", "bound"),
    [("3.33", 64, None, 32), ("8.5", 128, "9.06", 78), ("1.1", 32, "10", 11), ("2.75", 256, None, 52)],
)
def test_the_table_against_decimal_arithmetic(sigma, precision, tail, bound):
    with localcontext(prec=150):
        weight = {x: (Decimal(-x * x) / (2 * Decimal(sigma) ** 2)).exp() for x in range(1 - bound, bound)}
        total = sum(weight.values())
        rows = [
            sum(w for x, w in weight.items() if abs(x) < j) / total * 2 ** (precision - 1)
            for j in range(1, bound)
        ]
    assert Gaussian.parse(sigma, precision, tail).table == tuple(map(round, rows))


def test_the_default_tables_last_row_is_out_of_reach():
    assert Gaussian.parse("3.33", 64).table[-1] == 2**63


def test_equal_tables_have_equal_parameters():
    assert Gaussian.parse("3.330", 64, "9.42").parameters == {"sigma": "3.33", "precision": 64}
    assert Gaussian.parse("1e2", 64, "6.0").parameters == {"sigma": "100", "precision": 64, "tail": "6"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("0", 64), "sigma must be"),
        (("NaN", 64), "sigma must be"),
        (("3", 64, "-1"), "tail must be"),
        (("3." + "3" * 200, 64), "digits"),
        (("3", 48), "multiple of 32"),
        (("4000", 64), "limit is 32,768"),
    ],
)
def test_impossible_parameters(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Gaussian.parse(*arguments)
