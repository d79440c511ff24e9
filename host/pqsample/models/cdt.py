"""Inversion sampling from a cumulative table."""

from collections.abc import Sequence

import numpy as np

from ..job import ByteSource, Samples


class CdtModel:
    """Each sample takes ``precision`` little-endian bits: a sign on top, and below it u.

    The magnitude is the number of rows at or below u.
    """

    def __init__(self, table: Sequence[int], precision: int) -> None:
        self._size = precision // 8
        # NumPy orders byte strings as it would big-endian numbers, whatever their length.
        self._table = np.array([row.to_bytes(self._size, "big") for row in table], dtype=f"S{self._size}")

    def draw(self, source: ByteSource, count: int) -> Samples:
        little = np.frombuffer(source.read(count * self._size), dtype=np.uint8).reshape(count, self._size)
        big = little[:, ::-1].copy()
        negative = big[:, 0] >= 0x80
        big[:, 0] &= 0x7F
        magnitudes = np.searchsorted(self._table, big.view(self._table.dtype).ravel(), side="right")
        return np.where(negative, -magnitudes, magnitudes).astype(np.int32)
