"""Text to rows of numbers, with titles, comments and statements of mu and sigma taken out."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from ..text import quoted
from .numbers import CELL, NUMBER, NUMERALS, SEPARATORS, parse_rows, refuse_cells
from .piece import Headings, Rows, Unreadable

BLOCK = 1 << 17  # characters; the arrays made from so many stay in the processor's cache
LONGEST_LINE = 1 << 26
LONGEST_HEADING = 1 << 20
MOST_HEADINGS = 1000

_PLAIN = f"{NUMERALS}{SEPARATORS} \t\n"
_FOREIGN = re.compile(f"[^{re.escape(_PLAIN)}]")
_GAP = re.compile(rf"[ \t\n{SEPARATORS}]")
_PLAINER = {"\u2212\u2013": "-", "\ufeff\u200b\x1a\f": " ", "\u201c\u201d": '"'}
# Between digits, a space that does not break is a thousands separator: that one stays, to be refused.
_FIXED_SPACE = re.compile("(?<![0-9])[\xa0\u202f]|[\xa0\u202f](?![0-9])")
# A spreadsheet's #N/A or #VALUE! is a missing sample, not a comment.
_COMMENT = re.compile(r"(?:^|(?<=[ \t]))(?:#(?!N/A|[A-Z/0]+[!?])|//).*|^[ \t]*%.*", re.MULTILINE)
_QUOTED = re.compile(rf"""(?<![^\s{SEPARATORS}])(["']) *([-+.0-9eE]*) *\1(?![^\s{SEPARATORS}])""")
_BRACKETS = re.compile(r"^[ \t]*[\[{]+|[\]}]+[,; \t]*$", re.MULTILINE)
_SPOILT = re.compile(r"[-+]?(?:\.?[0-9][\w.]*|nan|inf)|n/?a|null|none|x{2,}|z{2,}|#.*", re.IGNORECASE)
_BIN_WIDTH = re.compile(r"bin width[ =:]*([0-9]{1,10})\b")
_KEYS = [
    re.compile(rf"(?<!\w)(?:{names}) *[=:]\s*(?:({NUMBER.pattern})(?![\w./]|,[0-9]))?", re.IGNORECASE)
    for names in ("mu|\u03bc", "sigma|σ")
]


def read_rows(text: TextIO, headings: Headings) -> Iterator[Rows]:
    """Rows in file order, never none. A very long line comes as several rows."""
    titles: set[str] = set()
    begun = False
    for first, block in _blocks(text):
        if not begun:
            first, block = _skip_headings(block, first, headings, titles)
            begun = bool(block)
        if not block.isascii() or block.encode().translate(None, _PLAIN.encode()):
            block = _without_words(block, first, headings, titles)
        for line, part in _slices(block, first):
            rows = parse_rows(part, line)
            if len(rows.values):
                yield rows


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
        start, line = start + len(part), line + (part.count("\n") if gap else 0)


def _plainer(text: str) -> str:
    for unusual, usual in _PLAINER.items():
        for character in unusual:
            text = text.replace(character, usual)
    if not text.isascii():
        text = _FIXED_SPACE.sub(" ", text)
    # Each pattern costs more than the parsing, so look first for what it needs.
    for needs, pattern, kept in (("#/%", _COMMENT, ""), ("\"'", _QUOTED, r"\2"), ("[]{}", _BRACKETS, "")):
        if any(character in text for character in needs):
            text = pattern.sub(kept, text)
    return text


def _skip_headings(block: str, first: int, headings: Headings, titles: set[str]) -> tuple[int, str]:
    """What is left from the first line of numbers onwards, and that line's number."""
    for number, found in enumerate(re.finditer(".*\n?", block), first):
        line, plain = found[0].rstrip("\n"), _plainer(found[0].rstrip("\n"))
        cells = _first_cells(plain)
        if cells and _is_data(cells) and not _numbers_columns(plain, cells):
            headings.separator = next((mark for mark in f"{SEPARATORS}\t" if mark in plain), None)
            return number, block[found.start() :]
        _note_bin_width(line, number, headings)
        if cells and not _note_block(plain, number, headings):
            if len(line) > LONGEST_HEADING or len(titles) >= MOST_HEADINGS:
                raise Unreadable(
                    f"no numbers yet, and a heading's limit is {MOST_HEADINGS:,} lines of"
                    f" {LONGEST_HEADING:,} characters; is this the right file?",
                    f"line {number}",
                )
            titles.add(_likeness(plain))
            headings.last = plain
        elif not titles and CELL.search(line):
            headings.last = line.lstrip("\ufeff#/% ")  # numpy.savetxt makes a comment of its header
    return first, ""


def _first_cells(line: str) -> list[str]:
    return [cell[0] for cell in islice(CELL.finditer(line), 64)]


def _is_data(cells: list[str]) -> bool:
    """Even with a fault in it: a spoilt first line must not be skipped as a title."""
    numbers = sum(bool(NUMBER.fullmatch(cell[:100])) for cell in cells)
    return 2 * numbers > len(cells) or all(_SPOILT.fullmatch(cell) for cell in cells)


def _numbers_columns(line: str, cells: list[str]) -> bool:
    """pandas heads unnamed columns 0, 1, 2..., after an empty cell if it writes an index."""
    counts = cells == [str(number) for number in range(len(cells))]
    return counts and (line[0] in f"{SEPARATORS}\t" or len(cells) >= 8)


def _likeness(title: str) -> str:
    """The same for the titles of joined files, which may differ in a date or a run's number."""
    return re.sub("[0-9]+", "0", " ".join(CELL.findall(title[:1000])))


def _without_words(block: str, first: int, headings: Headings, titles: set[str]) -> str:
    """Lines of words become empty, so that the others keep their numbers."""
    _note_bin_width(block, first, headings)
    block = _plainer(block)
    kept, done, number = [], 0, first
    while foreign := _FOREIGN.search(block, done):
        start = block.rfind("\n", 0, foreign.start()) + 1
        end = block.find("\n", start) % (len(block) + 1)
        number += block.count("\n", done, start)
        line = block[start:end]
        if _is_data(_first_cells(line)) or not (
            _note_block(line, number, headings) or _likeness(line) in titles
        ):
            refuse_cells(line, number)
        kept.append(block[done:start])
        done = end
    return "".join([*kept, block[done:]])


def _note_block(line: str, number: int, headings: Headings) -> bool:
    centre, width = (key.search(line) for key in _KEYS)
    if not (centre and width):
        return False
    mu, sigma = float(centre[1] or "nan"), float(width[1] or "nan")
    if not (math.isfinite(mu) and 0 < sigma < math.inf):
        raise Unreadable(
            f"{quoted(line)} does not give a centre and a positive width; write it as mu = 0.5, sigma = 1.7",
            f"line {number}",
        )
    headings.blocks.append((number, (mu, sigma)))
    return True


def _note_bin_width(text: str, first: int, headings: Headings) -> None:
    for found in _BIN_WIDTH.finditer(text):
        width = int(found[1])
        if width == 0 or headings.bin_width not in (None, width):
            raise Unreadable(
                f"a bin width of {width} cannot be used; give one positive width for the whole file",
                "line " + str(first + text.count("\n", 0, found.start())),
            )
        headings.bin_width = width
