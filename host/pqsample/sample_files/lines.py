"""Text to rows of numbers, in blocks of bounded size."""

import re
from collections.abc import Iterator
from typing import TextIO

from .headings import Headings
from .numbers import SEPARATORS, parse_rows
from .piece import Rows, Unreadable

BLOCK = 1 << 17  # characters; the arrays made from so many stay in the processor's cache
LONGEST_LINE = 1 << 26

_GAP = re.compile(rf"[ \t\n{SEPARATORS}]")


def read_rows(text: TextIO, headings: Headings) -> Iterator[Rows]:
    """Rows in file order, never none. A very long line comes as several rows."""
    for first, block in _blocks(text):
        for line, part in _slices(headings.take_out(block, first), first):
            rows = parse_rows(part, line)
            if len(rows.values):
                yield rows
    headings.refuse_if_only_titles()


def _blocks(text: TextIO) -> Iterator[tuple[int, str]]:
    """Whole lines, and the number of the first."""
    first = 1
    while block := text.read(BLOCK):
        if "\0" in block:
            raise Unreadable(
                "has a zero byte, which text does not; for binary samples give their width, as in"
                " --raw int16, or else save the file as UTF-8",
                "line " + str(first + block.count("\n", 0, block.index("\0"))),
            )
        begun = len(block) - 1 - block.rfind("\n")
        rest = text.readline(LONGEST_LINE + 1 - begun)
        if begun + len(rest.removesuffix("\n")) > LONGEST_LINE:
            raise Unreadable(
                f"over the limit of {LONGEST_LINE:,} characters; break it into lines, or use .npy",
                "line " + str(first + block.count("\n")),
            )
        block += rest
        yield first, block
        first += block.count("\n")


def _slices(block: str, line: int) -> Iterator[tuple[int, str]]:
    start = 0
    while start < len(block):
        gap = _GAP.search(block, start + 8 * BLOCK)
        part = block[start : gap.end() if gap else None]
        yield line, part
        start, line = start + len(part), line + part.count("\n")
