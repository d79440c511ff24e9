"""Figures of the samples' low bits, their course, their rows as vectors, and of all the tests."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from ..statistics.report import Floats, Report
from .curves import chance_limit
from .style import BAND, BEYOND, BLUE, GREY, INK, ORANGE, PALE_BLUE, RED, add_legend, drawable

MOST_VECTOR_POINTS = 1500
STRONGEST = 20  # powers of ten, where a bar is cut off


def _draw_scores(axes: Axes, places: Floats, series: dict[str, Floats], limit: float) -> None:
    axes.axhspan(-limit, limit, color=BAND, linewidth=0, label="chance")
    axes.axhline(0, color=GREY, linewidth=0.6)
    size, crowded = 3.0 if len(places) <= 128 else 1.6, len(places) > MOST_VECTOR_POINTS
    for (label, scores), colour, marker in zip(series.items(), (BLUE, ORANGE), "oD", strict=True):
        beyond = abs(scores) > limit
        axes.plot(
            places[~beyond], scores[~beyond], marker, ms=size, c=colour, label=label, rasterized=crowded
        )
        axes.plot(places[beyond], scores[beyond], marker, ms=3.6, c=RED, rasterized=crowded)
    top = 1.2 * max(limit, *(abs(scores).max() for scores in series.values()))
    axes.set(ylim=(-top, top), ylabel="excess, in standard deviations")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    add_legend(axes)


def draw_course(axes: Axes, report: Report) -> None:
    assert report.course
    course = report.course
    limit = chance_limit(2 * len(course.middles), report.false_alarm)
    _draw_scores(axes, course.middles, {"mean": course.means, "spread": course.spreads}, limit)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("number of the sample")


def draw_positions(axes: Axes, report: Report) -> None:
    assert report.vectors
    vectors = report.vectors
    places = np.arange(len(vectors.means), dtype=np.float64)
    _draw_scores(axes, places, {"mean": vectors.means, "width": vectors.widths}, vectors.limit)
    axes.set_xlabel(f"position in a {vectors.noun}")


def draw_spectrum(axes: Axes, report: Report) -> None:
    assert report.vectors
    vectors = report.vectors
    widths, (low, high) = vectors.spectrum, vectors.bounds
    ranks, beyond = np.arange(1, len(widths) + 1), (widths < max(low, 1e-3)) | (widths > high)
    axes.axhspan(low, high, color=BAND, linewidth=0, label="chance")
    axes.plot(
        ranks[~beyond], widths[~beyond], "o", ms=2.6 if len(widths) <= 128 else 1.4, c=BLUE, label="observed"
    )
    axes.plot(ranks[beyond], widths[beyond], "o", ms=3.6, **BEYOND)
    axes.set(ylim=(0, 1.1 * max(high, widths[-1])), ylabel="width ÷ the right one")
    axes.set_xlabel("principal axis, narrowest first")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    add_legend(axes)


def draw_norms(axes: Axes, report: Report) -> None:
    assert report.vectors
    vectors = report.vectors
    counts, due = vectors.norms, vectors.norms.mean()
    reach = chance_limit(len(counts), report.false_alarm) * math.sqrt(due)
    axes.axhspan(max(due - reach, 0), due + reach, color=BAND, linewidth=0, label="chance")
    axes.bar(np.arange(1, len(counts) + 1), counts, 0.82, color=PALE_BLUE, label="observed")
    axes.axhline(due, color=INK, linewidth=0.8, label="expected")
    axes.set(xlabel="class of the norm, shortest first", ylabel=f"{vectors.noun}s")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    add_legend(axes)


def draw_bit_pairs(axes: Axes, report: Report) -> None:
    assert report.bit_pairs
    found = report.bit_pairs
    lags, bits = (np.arange(side + 1) + 0.5 for side in found.scores.shape)
    axes.set_axis_off()
    axes, scale = axes.inset_axes((0, 0, 0.77, 1)), axes.inset_axes((0.8, 0, 0.04, 1))
    mesh = axes.pcolormesh(
        lags, bits, found.scores.T, cmap="Reds", vmin=0, vmax=2 * found.limit, ec="face", lw=0.2
    )
    axes.plot(*(np.array(np.nonzero(found.scores > found.limit)) + 1), "X", ms=6, c="white")
    bar = axes.figure.colorbar(mesh, cax=scale, extend="max")
    bar.set_label("in standard deviations")
    axes.spines[:].set_visible(True)
    axes.set(xlabel="lag, in samples", ylabel="low bits", xticks=lags[1:] - 0.5, yticks=bits[1:] - 0.5)


def draw_bit_shares(axes: Axes, report: Report) -> None:
    assert report.bit_shares is not None
    shares = 100 * report.bit_shares
    axes.bar(np.arange(len(shares)), shares, 0.82, color=PALE_BLUE, label="observed")
    axes.axhline(50, color=INK, linewidth=0.8, label="expected")
    axes.set(ylim=(0, 100), xlabel="bit, from the lowest", ylabel="% of the samples with a 1")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    add_legend(axes)


def draw_evidence(axes: Axes, report: Report) -> None:
    """A rule that holds has no bar, and one that is broken a full one."""
    tests = report.tests
    places = np.arange(len(tests))
    heights = [-math.log10(max(test.p_value, 10.0**-STRONGEST)) for test in tests]
    axes.bar(places, heights, 0.7, color=[PALE_BLUE if test.passed else RED for test in tests])
    limits = [math.nan if test.exact else -math.log10(test.threshold) for test in tests]
    axes.hlines(limits, places - 0.5, places + 0.5, INK, linewidth=0.8, label="a bar above this fails")
    axes.set_xticks(
        places,
        [drawable(test.name) for test in tests],
        rotation=50,
        ha="right",
        rotation_mode="anchor",
        size=6.5,
        parse_math=False,
    )
    axes.set(
        xlim=(-0.6, len(tests) - 0.4), ylim=(0, max(1.25 * np.nanmax(limits), *heights)), ylabel="−log₁₀ p"
    )
    add_legend(axes)
