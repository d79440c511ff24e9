"""The rings in which the NTT multiplier works, and the jobs of qTESLA's three accelerators."""

from math import isqrt

from .errors import InputError
from .layout import Layout

LARGEST_N = 1 << 15
LARGEST_Q = (1 << 31) - 1  # so that a coefficient and its sign fit 32 bits

# By (n, q): the roots in whose order qTESLA p-I and p-III draw their public polynomials.
QTESLA_PSI = {(1024, 343576577): 249751876, (2048, 856145921): 89095543}

POLY_MUL_ARGUMENTS = Layout(transform=1)
SPARSE_MUL_ARGUMENTS = Layout(n=16, h=11, q=31)
HMAX_SUM_ARGUMENTS = Layout(h=9)


def choose_psi(n: int, q: int, psi: int | None = None) -> int:
    """A root of unity of order 2n: the one given, or else qTESLA's, or else the smallest."""
    if n < 2 or n & n - 1:
        raise InputError(f"n must be a power of two, such as 1024; got {n}")
    if q < 2 or any(q % divisor == 0 for divisor in range(2, isqrt(q) + 1)):
        raise InputError(f"q must be a prime that is 1 modulo 2n = {2 * n}; {q} is not prime")
    if q % (2 * n) != 1:
        raise InputError(
            f"q = {q} has no root of unity of order 2n = {2 * n}; choose a prime q that is 1 modulo {2 * n}"
        )
    powers = (pow(base, (q - 1) // (2 * n), q) for base in range(2, q))
    root = next(each for each in powers if pow(each, n, q) == q - 1)
    default = QTESLA_PSI.get((n, q)) or min(pow(root, odd, q) for odd in range(1, 2 * n, 2))
    if psi is not None and not (0 < psi < q and pow(psi, n, q) == q - 1):
        raise InputError(
            f"psi = {psi} is not a root of unity of order {2 * n} below q = {q}; drop it to use {default}"
        )
    return psi or default


def twiddles(n: int, q: int, psi: int) -> list[int]:
    """The powers of psi, with the bits of their exponents reversed."""
    choose_psi(n, q, psi)
    return [pow(psi, int(f"{place:0{n.bit_length() - 1}b}"[::-1], 2), q) for place in range(n)]
