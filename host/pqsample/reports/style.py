"""How the figures look, whatever the user's own Matplotlib settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from ..files.text import printable

# These stay apart for colour-blind readers, and in grey.
BLUE, PALE_BLUE, ORANGE, RED = "#0b5d9b", "#9cc3e4", "#e69f00", "#c4301c"
INK, GREY, BAND = "#1b1f24", "#8b949e", "#e7eaee"

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "text.color": INK,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 7),
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": True,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1,
    "lines.markeredgewidth": 0,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.1,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.hashsalt": "pqsample",  # else its identifiers are random
}
# Markers of a failure, which show whole at the edge. With no points, the layout would place them at the
# figure's corner, and squeeze the axes to make room.
BEYOND: dict[str, Any] = {"c": RED, "clip_on": False, "in_layout": False}
# With no date, the same report gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _SETTINGS]):
        yield


def save(figure: Figure, file: BinaryIO, kind: str) -> None:
    figure.savefig(file, format=kind, metadata=_METADATA[kind])


def drawable(text: str, family: str = "sans-serif") -> str:
    """A user's text, with what the font lacks spelled out. Draw it with ``parse_math=False``."""
    font = get_font(findfont(FontProperties(family=[family])))
    return "".join(each if font.get_char_index(ord(each)) else ascii(each)[1:-1] for each in printable(text))


def mark(axes: Axes, text: str) -> None:
    """Up the right edge, where it hides no point and stays with a figure that is cut out."""
    axes.text(
        1.01, 0.5, text, transform=axes.transAxes, rotation=90, ha="left", va="center", size=6, color=GREY
    )


def add_legend(axes: Axes) -> None:
    """In a row above the axes, where it hides no point."""
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.1, borderpad=0.2)
