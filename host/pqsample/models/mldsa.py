"""The samplers of FIPS 204, each giving the first ``count`` coefficients that a stream makes."""

import numpy as np

from pqsample_gateware.spec.mldsa import SIGN_BYTES, N, Q

from ..job import ByteSource, Samples
from .bits import read_fields, read_kept


def rej_ntt_poly(source: ByteSource, count: int) -> Samples:
    """Algorithm 30. A candidate's top bit is ignored."""
    return read_kept(source, count, 24, lambda candidates: candidates % 2**23 < Q) % 2**23


def rej_bounded_poly(source: ByteSource, count: int, eta: int) -> Samples:
    """Algorithm 31."""
    if eta == 2:
        return 2 - read_kept(source, count, 4, lambda candidates: candidates < 15) % 5
    return 4 - read_kept(source, count, 4, lambda candidates: candidates < 9)


def expand_mask(source: ByteSource, count: int, gamma1: int) -> Samples:
    """One polynomial of Algorithm 34."""
    return gamma1 - read_fields(source, count, 1 + (gamma1 - 1).bit_length())


def sample_in_ball(source: ByteSource, count: int, tau: int) -> Samples:
    """Algorithm 29. Any coefficient may change until the end, so a few cost as much stream as all."""
    signs = read_fields(source, 8 * SIGN_BYTES, 1)
    challenge = np.zeros(N, np.int32)
    for i, negative in zip(range(N - tau, N), signs, strict=False):
        (j,) = source.read(1)
        while j > i:
            (j,) = source.read(1)
        challenge[i] = challenge[j]
        challenge[j] = -1 if negative else 1
    return challenge[:count]
