"""The pages' plots, as SVG that depends on the data alone."""

import io
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from pqsample.reports.style import BAND, BLUE, GREY, INK, ORANGE, save, styled

from . import cores, targets
from .markdown import number, ratio
from .papers import PAPERS, tian
from .software import Software
from .store import Figures

INCHES = 7.0
Dot = tuple[str, float | None, str]  # a label, a value and a colour
_PLAIN = FuncFormatter(lambda value, _: number(value))


def _dots(title: str, dots: Sequence[Dot], unit: str) -> tuple[Figure, Axes]:
    """A line for each that has a value, the largest on top. Bars would mislead on a logarithmic axis."""
    known = sorted((value, label.replace("`", ""), colour) for label, value, colour in dots if value)
    figure = Figure(figsize=(INCHES, 1.1 + 0.19 * len(known)), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel=unit, xscale="log", ylim=(-0.7, len(known) or 1))
    axes.set_yticks(range(len(known)), [label for _, label, _ in known])
    values = [value for value, _, _ in known] or [1]
    axes.set_xlim(min(*values, 1) / 2, max(*values, 1) * 3)
    axes.xaxis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    axes.grid(axis="y", color=BAND)
    axes.tick_params(axis="y", length=0)
    for place, (value, _, colour) in enumerate(known):
        axes.plot(value, place, "o", color=colour, markersize=6)
        text = axes.annotate(number(value), (value, place), (6, 0), textcoords="offset points", va="center")
        text.set(size=7, bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    return figure, axes


def rates(figures: Figures) -> Figure:
    dots: list[Dot] = [(s.label, ratio(s.per_second, 1e6), BLUE) for s in cores.seeded(figures)]
    dots.append(("firehose-max image", ratio(targets.firehose(figures)[0], 1e6), BLUE))
    for source, generator in ("aes", "AES-128-CTR"), ("shake256", "SHAKE256"):
        dots.append((f"CPU, CDT with {generator}", ratio(figures[Software()].get(source), 1e6), ORANGE))
    unit = "million samples a second; a core's is its simulated cycles at its calculated clock"
    return _dots("Throughput, generator included", dots, unit)[0]


def area_time(figures: Figures) -> Figure:
    dots: list[Dot] = []
    for paper in PAPERS.values():
        for match in paper.MATCHES:
            best = min(match.theirs, key=lambda each: each.area_time)
            share = ratio(match.ours(figures).area_time, best.area_time)
            label = f"{match.title} ({paper.AUTHORS.split()[0]}, {best.device})"
            dots.append((label, share, ORANGE if share and share > 1 else BLUE))
    figure, axes = _dots("LUTs × time against each paper's best", dots, "ours ÷ theirs; over 1 we lose")
    axes.axvline(1, color=INK, linewidth=0.6, zorder=0)
    return figure


def sweeps(figures: Figures) -> Figure:
    figure = Figure(figsize=(INCHES, 2.5), layout="constrained")
    panels = figure.subplots(1, len(tian.SWEEPS), sharey=True)
    for axes, (heading, points) in zip(panels, tian.SWEEPS.items(), strict=True):
        series: dict[tuple[str, str, str], Sequence[float | None]] = {
            ("Tian et al.", GREY, "s"): [point.theirs.cycles for point in points],
            ("cdt-sort", BLUE, "o"): [point.total(figures) for point in points],
        }
        for (label, colour, marker), totals in series.items():
            known = [(p, total) for p, total in zip(points, totals, strict=True) if total]
            each = [total / p.design.parameters["batch"] for p, total in known]
            axes.plot([p.value for p, _ in known], each, marker=marker, ms=3.5, color=colour, label=label)
        axes.set(xlabel=heading.lower(), xscale="linear" if heading == "Precision" else "log", yscale="log")
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=_PLAIN, minor_formatter=NullFormatter())
    panels[0].set_ylabel("cycles a sample, with cSHAKE256")
    panels[1].legend()
    return figure


PLOTS: dict[str, Callable[[Figures], Figure]] = {"rates": rates, "area-time": area_time, "sweeps": sweeps}


def draw(name: str, figures: Figures, kind: str = "svg") -> bytes:
    with styled(), io.BytesIO() as file:
        save(PLOTS[name](figures), file, kind)
        return file.getvalue()
