"""Counts of samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pqsample_gateware.spec.protocol import BIN, BIN_BITS, Region

from .channel import Channel
from .description import EngineInfo
from .distribution import Distribution


@dataclass(frozen=True)
class Histogram:
    """``counts[i]`` samples had one of the ``step`` values from ``lowest + i * step`` upwards."""

    lowest: int
    step: int
    counts: NDArray[np.int64]

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def values(self) -> NDArray[np.int64]:
        """The lowest value of each bin."""
        return self.lowest + self.step * np.arange(len(self.counts))

    def chances(self, distribution: Distribution) -> NDArray[np.float64]:
        """Each bin's probability. The bins must cover the distribution."""
        bins = (distribution.values - self.lowest) // self.step
        return np.bincount(bins, distribution.probabilities, len(self.counts)).astype(np.float64)


def read_bank(channel: Channel, bank: int, bins: int) -> NDArray[np.int64]:
    return np.frombuffer(channel.read(Region.HISTOGRAM, BIN.pack(bank=bank), 2 * bins), "<i8")


def read_histogram(channel: Channel, engine: EngineInfo, distribution: Distribution) -> Histogram:
    """The sum of the banks that ``engine`` fills, once its jobs have ended.

    A clustered engine's samples are counted by their low bits, where those tell its distribution's apart.
    """
    bits = min(engine.width, BIN_BITS)
    counts = np.sum([read_bank(channel, bank, 1 << bits) for bank in range(engine.slots)], axis=0)
    if engine.clustered and len(distribution.probabilities) <= len(counts):
        lowest = distribution.lowest
        return Histogram(lowest, 1, np.roll(counts, -lowest % len(counts)))
    step = 1 << engine.width - bits
    if engine.signed:
        return Histogram(-(1 << engine.width - 1), step, np.roll(counts, len(counts) // 2))
    return Histogram(0, step, counts)
