"""FrodoKEM's error sampler: a scan of the whole table."""

import numpy as np

from pqsample_gateware.spec.frodo import FrodoSet

from ..job import ByteSource, Samples


def sample_errors(source: ByteSource, count: int, parameters: FrodoSet) -> Samples:
    draws = np.frombuffer(source.read(2 * count), "<u2").reshape(count)
    magnitudes = (np.array(parameters.rows) < draws[:, None] >> 1).sum(axis=1)
    samples: Samples = np.where(draws & 1, -magnitudes, magnitudes).astype(np.int32)
    return samples
