"""Rows of numbers to pieces of samples."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from .headings import Headings
from .layout import Layout
from .piece import PIECE_SAMPLES, Piece, Rows, Span, Statement, Unreadable


def gather_samples(blocks: Iterable[Rows], layout: Layout, headings: Headings) -> Iterator[Piece]:
    gaussian, span, begun = None, Span(), False
    for block in blocks:
        for stated, rows in _between_statements(_only_samples(block, layout), headings):
            if stated:
                if begun and gaussian is None:
                    raise Unreadable(
                        "states mu and sigma, but the samples above it have none; state theirs too",
                        f"line {stated[0]}",
                    )
                gaussian, span = stated[1], Span()
            begun = True
            span.check(rows.values, rows.place_of_value, "are negative samples written as unsigned?")
            for start in range(0, len(rows.values), PIECE_SAMPLES):
                yield Piece(rows.values[start : start + PIECE_SAMPLES], gaussian, None if start else rows)


def _only_samples(rows: Rows, layout: Layout) -> Rows:
    if layout.width is None:
        return rows
    if layout.values is None:
        rows.refuse_widths(rows.widths > layout.width, layout.width)
        return rows
    table = rows.table(layout.width)[:, layout.values]
    return Rows(table.ravel(), np.full(len(table), table.shape[1]), rows.lines, rows.unit)


def _between_statements(rows: Rows, headings: Headings) -> Iterator[tuple[Statement | None, Rows]]:
    """Runs of rows, each with the statement of mu and sigma that starts it, if one does."""
    if not headings.blocks:
        yield None, rows
        return
    # A statement below the last of these rows waits for the next.
    due = [stated for stated in headings.blocks if stated[0] < rows.lines[-1]]
    del headings.blocks[: len(due)]
    cuts = [0, *np.searchsorted(rows.lines, [line for line, _ in due]), len(rows.lines)]
    starts = np.append(rows.starts, len(rows.values))
    for stated, (top, bottom) in zip([None, *due], pairwise(cuts), strict=True):
        if top < bottom:
            values = rows.values[starts[top] : starts[bottom]]
            yield stated, Rows(values, rows.widths[top:bottom], rows.lines[top:bottom], rows.unit)
