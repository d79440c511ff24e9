"""The samplers of FIPS 203, each giving the first ``count`` coefficients that a stream makes."""

import numpy as np

from pqsample_gateware.spec.mlkem import Q

from ..job import ByteSource, Samples
from .bits import read_fields, read_kept


def sample_ntt(source: ByteSource, count: int) -> Samples:
    """Algorithm 7."""
    return read_kept(source, count, 12, lambda candidates: candidates < Q)


def sample_poly_cbd(source: ByteSource, count: int, eta: int) -> Samples:
    """Algorithm 8, signed where the standard reduces modulo q."""
    ones = read_fields(source, 2 * eta * count, 1).reshape(count, 2, eta).sum(axis=2)
    samples: Samples = (ones[:, 0] - ones[:, 1]).astype(np.int32)
    return samples
