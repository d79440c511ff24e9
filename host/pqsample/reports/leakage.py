"""The report of ``pqsample leakage``: its proofs in words, and figures of the measured time."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..leakage import Comparison, Finding, Proof, Timing
from ..leakage.welch import THRESHOLD
from .contents import SOURCES, Contents, Panel
from .style import BAND, BEYOND, BLUE, GREY, ORANGE, PALE_BLUE, add_legend

MOST_BARS = 32


def leakage_contents(found: Finding) -> Contents:
    timing = found.timing
    source, label = SOURCES[timing.simulated] if timing else ("No device ran: a proof needs none.", "")
    scope = (
        f"{timing.jobs:,} jobs of {timing.samples:,} samples were timed" if timing else "Nothing was timed"
    )
    panels = [Panel("Time", lambda axes: None, "", "No jobs were compared.")]
    if timing and timing.comparisons:
        worst = max(timing.comparisons, key=lambda each: (not each.passed, _strength(each.t)))
        caption = f"The jobs by their cycles, in the two classes that differ most ({worst.secret})."
        panels = [Panel("Time", partial(_draw_classes, worst, timing), caption)]
        if not timing.fixed_time:
            caption = (
                "Welch's t for each secret, of the mean time and of its spread. Outside the band it fails."
            )
            panels.append(Panel("Welch's test", partial(_draw_t, timing.comparisons), caption))
    remarks = list(_proofs(found.proofs)) + (
        [f"Not proved, since {found.unproved}."] if found.unproved else []
    )
    return Contents(
        "leakage",
        scope,
        source,
        label,
        found.verdict,
        found.verdict.upper(),
        found.explanation,
        panels,
        remarks,
    )


def _proofs(proofs: Sequence[Proof]) -> Iterator[str]:
    for proof in (each for whole in proofs for each in (whole, *whole.exports)):
        if proof.leaks:
            leak = proof.leaks[0]
            way = " → ".join(
                f"{step.signal} ({step.source})" if step.source else step.signal for step in leak.path
            )
            yield f"Not proved for {proof.design}: a secret reaches {leak.reaches}, by {way}."
        else:
            but = "; ".join(each.what for each in proof.reveals)
            yield f"Proved for {proof.design}: no secret reaches a handshake{but and ', except '}{but}."


def _strength(t: float | None) -> float:
    return math.inf if t is None else abs(t)


def _draw_classes(comparison: Comparison, timing: Timing, axes: Axes) -> None:
    least, most = (
        min(each.least for each in comparison.classes),
        max(each.most for each in comparison.classes),
    )
    step = math.ceil((most - least + 1) / MOST_BARS)
    for side, each, colour in zip((-1, 1), comparison.classes, (PALE_BLUE, ORANGE), strict=True):
        cycles, jobs = np.array(list(each.counts.items())).T
        counts = np.bincount((cycles - least) // step, jobs)
        centres = least + (step - 1) / 2 + step * (np.arange(len(counts)) + 0.2 * side)
        label = f"{each.name} {comparison.secret.removeprefix('output: ')}"
        axes.bar(centres, counts, 0.4 * step, color=colour, label=label)
    margin = step * max(1, (7 - (most - least) / step) / 2)
    axes.set_xlim(least - margin, most + margin)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set(
        xlabel=f"{'simulated ' * timing.simulated}cycles for a job of {timing.samples:,} samples",
        ylabel="jobs",
    )
    add_legend(axes)


def _draw_t(comparisons: Sequence[Comparison], axes: Axes) -> None:
    """One that is infinite is drawn at the edge."""
    series = {"mean": [each.t for each in comparisons], "spread": [each.t_spread for each in comparisons]}
    reach = 1.25 * max(THRESHOLD, *(abs(t or 0) for values in series.values() for t in values))
    places = np.arange(len(comparisons))
    axes.axvspan(-THRESHOLD, THRESHOLD, color=BAND, linewidth=0, label="chance")
    axes.axvline(0, color=GREY, linewidth=0.6)
    for (label, values), colour, marker in zip(series.items(), (BLUE, ORANGE), "oD", strict=True):
        scores = np.array([reach if t is None else t for t in values])
        beyond = abs(scores) > THRESHOLD
        axes.plot(scores[~beyond], places[~beyond], marker, ms=3.6, c=colour, label=label)
        axes.plot(scores[beyond], places[beyond], marker, ms=4, **BEYOND)
    names = [f"{each.secret.removeprefix('output: ')}, {each.classes[0].name}" for each in comparisons]
    axes.set_yticks(places, names)
    axes.set(
        xlim=(-reach, reach), ylim=(len(places) - 0.5, -0.5), xlabel="t, of this class against the other"
    )
    add_legend(axes)
