"""Seeds as people write them."""

import hashlib
import queue
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pqsample_gateware.spec.errors import InputError

from .text import file_name, quoted, read_lines

LONGEST_SEED = 1 << 16  # bytes

T = TypeVar("T")


def parse_seed(seed: str | bytes) -> bytes:
    """Bytes, or hex in either case; ``0x``, and spaces, colons or underscores between bytes, are allowed."""
    if isinstance(seed, str):
        groups = [group.lower().removeprefix("0x") for group in re.split(r"[\s:_]+", seed.strip())]
        if wrong := re.search("[^0-9a-f]", "".join(groups)):
            raise InputError(
                f"the seed {quoted(seed)} has {wrong[0]!r}, which is not a hex digit; use 0-9 and a-f"
            )
        if any(len(group) % 2 for group in groups):
            raise InputError(
                f"the seed {quoted(seed)} has an odd number of hex digits; write two for each byte"
            )
        seed = bytes.fromhex("".join(groups))
    elif not isinstance(seed, bytes | bytearray | memoryview):
        raise InputError(f"a seed is bytes or a text of hex digits, not {type(seed).__name__}")
    if len(seed) > LONGEST_SEED:
        raise InputError(
            f"a seed has at most {LONGEST_SEED:,} bytes, and this has {len(seed):,}; hash it first"
        )
    return bytes(seed)


def read_seeds(path: str | Path, check: Callable[[bytes], object]) -> Iterator[bytes]:
    """One seed a line, if ``check`` accepts it. Skips blank lines, comments and a heading ``seed``."""
    found = False
    for number, line in read_lines(path):
        # Spreadsheets add quotes and empty columns.
        text = re.split("#|//", line)[0].strip().strip(",;\"' \t\x1a")
        if not text or (not found and text.lower() in ("seed", "seeds")):
            continue
        try:
            seed = parse_seed(text)
            if not seed:
                raise InputError(f"{quoted(text)} has no hex digits; write the seed out")
            check(seed)
        except InputError as error:
            raise InputError(f"{file_name(path)}, line {number}: {error}") from None
        found = True
        yield seed
    if not found:
        raise InputError(f"{file_name(path)} has no seeds; write one in hex on each line")


def derive_seeds(seed: bytes, size: int) -> Iterator[bytes]:
    """``seed`` itself, then ``size`` bytes of SHAKE256(seed, i as 8 little-endian bytes) for i from 1."""
    yield seed
    for number in range(1, 1 << 63):
        yield hashlib.shake_256(seed + number.to_bytes(8, "little")).digest(size)


def without_blocking(items: Iterable[T]) -> Iterator[T | None]:
    """``items``, with None while the next is slow to come: a pipe's writer may be awaiting our output."""
    ready: queue.Queue[T | BaseException] = queue.Queue(maxsize=64)

    def fetch() -> None:
        try:
            for item in items:
                ready.put(item)
            ready.put(StopIteration())
        except Exception as error:
            ready.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    while True:
        try:
            item = ready.get(timeout=0.01)
        except queue.Empty:
            yield None
            continue
        if isinstance(item, StopIteration):
            return
        if isinstance(item, BaseException):
            raise item
        yield item
