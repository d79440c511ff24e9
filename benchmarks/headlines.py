"""The README's table of speeds."""

import re
from dataclasses import replace
from typing import NamedTuple

from . import cores, cpu, falcon, qtesla, targets
from .markdown import NOT_MEASURED, number, ratio, table
from .papers import khalid, schoeffel
from .rows import Design, OnBoard
from .scores import Match, score
from .software import Software
from .store import Figures

_TABLE = re.compile(r"(?<=<!-- Written by `make bench`: -->\n\n)(\|.*\n)+")
_ADAMS_BRIDGE_CYCLES = 3500  # about; for ML-DSA-87's matrix


class Headline(NamedTuple):
    """A rate is better when higher, and is shown in millions. Any other figure is better when lower."""

    work: str
    ours: float | None
    published: float | None = None
    source: str = ""
    cpu: float | None = None
    is_rate: bool = False

    def cells(self) -> list[str]:
        unit, sign = (1e6, 1) if self.is_rate else (1, -1)
        ours = number(ratio(self.ours, unit), NOT_MEASURED)

        def other(value: float | None) -> str:
            text = number(ratio(value, unit))
            return f"**{text}**" if value and self.ours and sign * value > sign * self.ours else text

        return [self.work, ours, other(self.published), other(self.cpu), self.source]


def _area_time(work: str, match: Match, figures: Figures, source: str) -> Headline:
    best = min(filter(None, (each.area_time for each in match.theirs)))
    return Headline(f"{work}, LUT·µs", match.ours(figures).area_time, best, source)


def _headlines(figures: Figures) -> list[Headline]:
    pipelined, small, _ = khalid.MATCHES
    gaussian = pipelined.theirs[0].per_second, "Pöppelmann and Güneysu: one core, Virtex-6"
    aes = figures[Software()].get("aes")
    matrix, _, signing = cpu.QUOTED
    keys = next(match for match in schoeffel.MATCHES if match.design.core == "hqc-keygen")
    largest = figures[OnBoard(Design("mldsa", set=87, keccaks=4))]
    samplerz = "ches-2026-falcon-samplerz: UltraScale+, not the reference's samples"
    return [
        Headline(
            "Gaussian samples on one [Arty](docs/cores/cdt.md#the-firehoses), million/s",
            targets.firehose(figures)[0],
            *gaussian,
            aes,
            is_rate=True,
        ),
        Headline(
            "The same from one `cdt` with Trivium",
            score(figures, cores.TRIVIUM_CDT, cores.on_board(cores.TRIVIUM_CDT)).per_second,
            *gaussian,
            aes,
            is_rate=True,
        ),
        _area_time(
            "A Gaussian sample from `cdt-binary`",
            replace(small, theirs=khalid.SPARTAN),
            figures,
            "Khalid et al.: Spartan-6",
        ),
        Headline(
            "Falcon's SamplerZ in dependent pairs, million samples/s",
            ratio(falcon.PAIRS.ours(figures).per_second, 1 / falcon.PAIRS.samples),
            ratio(falcon.PAIRS.theirs[0].per_second, 1 / falcon.PAIRS.samples),
            samplerz,
            signing.per_second,
            is_rate=True,
        ),
        _area_time("One such pair", falcon.PAIRS, figures, "the same"),
        Headline(
            "ML-KEM-768's matrix on one Keccak, million coefficients/s",
            score(figures, matrix.ours, cores.on_board(matrix.ours)).per_second,
            cpu=matrix.per_second,
            is_rate=True,
        ),
        Headline(
            "ML-DSA-87's matrix on four Keccaks, cycles",
            ratio(largest.get("cycles"), largest.get("jobs")),
            _ADAMS_BRIDGE_CYCLES,
            "Adams Bridge, roughly",
        ),
        Headline(
            "HQC-128's key generation, cycles",
            keys.ours(figures).cycles,
            keys.theirs[0].cycles,
            "Schöffel et al.",
        ),
        Headline(
            "A qTESLA p-I signature, ms",
            qtesla.milliseconds(figures, qtesla.P_I, "sign"),
            qtesla.PUBLISHED_MS["sign"],
            "Wang et al.",
        ),
    ]


def with_headlines(readme: str, figures: Figures) -> str:
    headings = ["", "Ours", "Published", "A CPU core", "Published by"]
    text = table(headings, (each.cells() for each in _headlines(figures)), words=(0, -1))
    return _TABLE.sub(lambda _: f"{text}\n", readme)
