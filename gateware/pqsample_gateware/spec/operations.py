"""What every operation's job has in common."""

# `poly-mul` is in `operations/poly_mul.py`, in the gateware and on the host.
NAMES = ("poly-mul", "sparse-mul", "hmax-sum", "hqc-mul", "hqc-keygen")

# With this bit of a job's arguments set, the cycles spent computing follow the result.
REPORT_BIT = 63
CYCLE_BITS = 32


def cycle_samples(width: int) -> int:
    """How many samples of ``width`` bits that count takes. Its low bits come first."""
    return -(-CYCLE_BITS // width)
