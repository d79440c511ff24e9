"""What the tests of raw samples work on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .report import Counts, Floats, Test
from .transform import Placed

CLASSES = 16
LEAST_IN_CLASS = 8  # expected, in a table of equally likely cells


@dataclass(frozen=True)
class Chunk:
    """Consecutive samples from the start of a word, after ``start`` others. ``uniform``: their transform."""

    placed: Placed
    uniform: Floats
    start: int

    def __len__(self) -> int:
        return len(self.uniform)

    @cached_property
    def classes(self) -> Counts:
        return self.in_classes(CLASSES)

    def in_classes(self, number: int) -> Counts:
        """Which of so many equally likely classes each sample is in."""
        return np.minimum((self.uniform * number).astype(np.int64), number - 1)

    @cached_property
    def scores(self) -> NDArray[np.float32]:
        """Two rows, of ranks and of distances from the median. Two signs can hide one magnitude."""
        scores = np.empty((2, len(self)), np.float32)
        scores[0] = self.uniform
        scores[0] -= 0.5
        np.abs(scores[0], out=scores[1])
        return scores


class Watcher(Protocol):
    """Keeps a summary of bounded size."""

    def add(self, chunk: Chunk) -> None: ...

    def tests(self) -> Iterator[Test]: ...


def merged(table: Counts, size: int, axis: int = -1) -> Counts:
    """With neighbouring classes merged until ``size`` are left."""
    return np.add.reduceat(table, np.arange(size) * table.shape[axis] // size, axis)


def power_of_two_within(limit: float, least: int, most: int) -> int:
    return min(most, 1 << int(max(limit, least)).bit_length() - 1)
