"""Small functions written as gates, since a carry chain would be both larger and slower."""

from collections.abc import Iterable
from typing import Any

from migen import Array, Constant


def lookup(index: Any, table: Iterable[int], width: int) -> Any:
    """``table[index]`` in ``width`` bits of two's complement."""
    return Array(Constant(entry % (1 << width), width) for entry in table)[index]


def exceeds(value: Any, limit: int) -> Any:
    """``value > limit``, for an unsigned value and a constant that fits its width."""
    low = len(value) // 2
    if not low:
        return Constant(0, 1) if limit else value
    high_limit, low_limit = divmod(limit, 1 << low)
    return exceeds(value[low:], high_limit) | (value[low:] == high_limit) & exceeds(value[:low], low_limit)


def fields(bits: Any, width: int) -> list[Any]:
    """``bits`` cut into equal parts, the lowest first."""
    return [bits[start : start + width] for start in range(0, len(bits), width)]
