"""The five papers: their figures, and a page for each that sets our cores beside them.

Each module has a ``CITATION``, ``MATCHES`` and ``TERMS`` for the main page, and ``blocks`` for its own.
"""

from types import ModuleType

from pqsample.files.text import quoted
from pqsample_gateware.spec.errors import InputError

from ..markdown import page, prose
from ..store import Figures
from . import dang, khalid, schoeffel, tian, wang

PAPERS: dict[str, ModuleType] = {
    "khalid": khalid,
    "tian": tian,
    "wang": wang,
    "schoeffel": schoeffel,
    "dang": dang,
}


def find_paper(text: str) -> str:
    name = text.strip().lower().replace("ö", "oe")
    if name not in PAPERS:
        raise InputError(f"there is no paper {quoted(text)}; choose from {', '.join(sorted(PAPERS))}")
    return name


def paper_page(name: str, figures: Figures) -> str:
    paper = PAPERS[name]
    opening = f"""The results of {paper.CITATION}, done again with our cores by `make bench PAPER={name}`.
        Our cycles are simulated and our clocks calculated, by [this method](../performance.md#method)."""
    return page(
        f"{paper.AUTHORS}: their tables with our cores",
        prose(opening),
        prose(paper.TERMS),
        *paper.blocks(figures),
    )
