"""Find a block of samples that occurs twice, at any distance, in constant memory.

Every block is hashed, wherever it starts, and only those with the least hashes are remembered. The choice
depends on content alone, so if a block is remembered then its copy is looked at too.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .bins import counted
from .chunk import Chunk
from .report import Test

REMEMBERED = 1 << 18
HALF_BITS = 56  # of min-entropy in each half of a block, so that 2^40 good samples hold no two alike
HALF_LENGTHS = 8, 4096
HASH_COLLISION = 2.0**-60
MULTIPLIER = 0x9E3779B97F4A7C15

Hashes = NDArray[np.uint64]


@cache
def _powers(base: int, bits: int) -> Hashes:
    return np.full(1 << bits, base, np.uint64).cumprod()


def _hashes(values: Hashes, length: int) -> Hashes:
    """A polynomial hash modulo 2^64 of every ``length`` consecutive values, from differences of one sum."""
    bits, size = len(values).bit_length(), len(values) + 1 - length
    sums = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values * _powers(MULTIPLIER, bits)[: len(values)], out=sums[1:])
    return (sums[length:] - sums[:size]) * _powers(pow(MULTIPLIER, -1, 1 << 64), bits)[:size]


class Repeats:
    """``length`` is a block's, or 0 if the distribution is so narrow that good samples repeat."""

    def __init__(self) -> None:
        self.length = self._samples = self._found = 0
        self._likeliest = 0.0
        self._example = 0, 0
        self._ceiling = np.uint64(2**64 - 1)
        self._kept: list[Hashes] = []  # rows: the hash of each half, and where the block starts
        self._waiting = 0

    def add(self, chunk: Chunk) -> None:
        self._likeliest = max(self._likeliest, float(chunk.placed.chance.max()))
        self._samples += len(chunk)
        if not self.length and 0 < self._likeliest < 2 ** (-HALF_BITS / HALF_LENGTHS[1]):
            self.length = 2 * max(HALF_LENGTHS[0], math.ceil(HALF_BITS / -math.log2(self._likeliest)))
        if not 0 < self.length <= len(chunk):
            return
        half = self.length // 2
        hashes = _hashes(chunk.placed.values.view(np.uint64), half)
        starts = np.flatnonzero(hashes[:-half] <= self._ceiling)
        self._kept.append(
            np.stack([hashes[starts], hashes[starts + half], (starts + chunk.start).view("u8")])
        )
        self._waiting += len(starts)
        if self._waiting > REMEMBERED:
            self._compare()

    def _compare(self) -> None:
        kept = np.concatenate(self._kept, axis=1)
        kept = kept.take(np.argsort(kept[0], kind="stable"), axis=1)
        twins = np.flatnonzero((kept[0, 1:] == kept[0, :-1]) & (kept[1, 1:] == kept[1, :-1]))
        if len(twins) and not self._found:
            first = twins[kept[2, twins + 1].argmin()]
            self._example = int(kept[2, first]), int(kept[2, first + 1])
        self._found += len(twins)
        kept = np.delete(kept, twins, axis=1)
        if kept.shape[1] > REMEMBERED:
            kept = kept[:, :REMEMBERED].copy()
            self._ceiling = kept[0, -1]
        self._kept, self._waiting = [kept], 0

    @property
    def shortest_seen(self) -> int:
        """The length of a repeated stretch that holds a remembered block 95 times in 100."""
        return self.length + (3 * self._samples // REMEMBERED if self._samples > REMEMBERED else 0)

    def tests(self) -> Iterator[Test]:
        if not self._kept:
            return
        self._compare()
        expected = self._samples**2 / 2 * (self._likeliest ** (self.length / 2) + HASH_COLLISION) ** 2
        first, second = self._example
        finding = (
            f"the stream repeats after {counted(second - first, 'sample')}: the {self.length} from number"
            f" {first + 1:,} come again from number {second + 1:,}"
        )
        p_value = min(1.0, expected / self._found) if self._found else 1.0
        yield Test("repeated blocks", self._found, 0, p_value, finding, math.inf)
