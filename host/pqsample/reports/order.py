"""Figures of the samples' order, and of the time that they took."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator, StrMethodFormatter

from ..statistics.report import Report, Timing
from .curves import chance_limit, residuals
from .style import BAND, BLUE, GREY, ORANGE, PALE_BLUE, RED, add_legend

MOST_TIMES = 48
# Points shrink where the logarithmic axis crowds them.
CROWDED_LAGS, MARKER_SIZES = (16, 64, 256), (3.0, 2.3, 1.7, 1.2)


def draw_correlations(axes: Axes, report: Report) -> None:
    assert report.correlations
    lags, limits = report.correlations.lags, report.correlations.limits
    series = {"values": report.correlations.values, "magnitudes": report.correlations.magnitudes}
    ends = np.concatenate([[lags[0] / 1.15], lags, [lags[-1] * 1.15]])
    band = np.pad(limits, 1, "edge")
    axes.fill_between(ends, -band, band, color=BAND, linewidth=0, label="chance")
    axes.axhline(0, color=GREY, linewidth=0.6)
    for (label, values), colour, marker in zip(series.items(), (BLUE, ORANGE), "oD", strict=True):
        beyond = np.abs(values) > limits
        for tier, size in enumerate(MARKER_SIZES):
            chosen = ~beyond & (np.searchsorted(CROWDED_LAGS, lags) == tier)
            axes.plot(lags[chosen], values[chosen], marker, ms=size, c=colour, label=None if tier else label)
        axes.plot(lags[beyond], values[beyond], marker, ms=3.6, c=RED)
    top = 1.2 * np.nan_to_num(np.abs([limits, *series.values()]), posinf=1).max()
    axes.set_xscale("log", base=4 if lags[-1] > 64 else 2)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=ends[[0, -1]], ylim=(-top, top), xlabel="lag, in samples", ylabel="rank correlation")
    add_legend(axes)


def draw_pairs(axes: Axes, report: Report) -> None:
    assert report.pairs
    counts = report.pairs.counts
    scores = residuals(counts, report.pairs.expected, int(counts.sum()))
    # The scale never ends below chance's reach, so that a good sampler looks pale.
    top = max(1.5 * chance_limit(counts.size, report.false_alarm), np.abs(np.nan_to_num(scores)).max())
    before, after = (np.arange(side + 1) + 0.5 for side in counts.shape)
    # Both lie within the panel, or the scale would push its neighbours apart.
    axes.set_axis_off()
    axes, scale = axes.inset_axes((0, 0, 0.77, 1)), axes.inset_axes((0.8, 0, 0.04, 1))
    mesh = axes.pcolormesh(before, after, scores.T, cmap="RdBu_r", vmin=-top, vmax=top, ec="face", lw=0.2)
    bar = axes.figure.colorbar(mesh, cax=scale)
    bar.set_label("excess, in standard deviations")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 5, 10], min_n_ticks=1))
    axes.spines[:].set_visible(True)
    axes.set(xlabel="class of a sample, lowest values first", ylabel="class of the next sample")


def draw_timing(axes: Axes, report: Report) -> None:
    assert report.timing
    (_draw_jobs if report.timing.jobs else _draw_average)(axes, report.timing)
    add_legend(axes)


def _draw_average(axes: Axes, timing: Timing) -> None:
    """For one long job, which has no others to be compared with."""
    label = f"{timing.cycles:,} cycles, {timing.samples:,} samples"
    bars = axes.barh(0, timing.cycles_per_sample, color=PALE_BLUE, label=label)
    axes.bar_label(bars, [f"{timing.cycles_per_sample:,.3f}"], padding=4)
    axes.set(xlim=(0, 1.3 * timing.cycles_per_sample), ylim=(-1.5, 1.5), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.set_xlabel(f"{'simulated ' * timing.simulated}cycles a sample, on average")


def _draw_jobs(axes: Axes, timing: Timing) -> None:
    cycles, jobs = np.array(sorted(timing.jobs.items())).T
    step = math.ceil((cycles[-1] - cycles[0] + 1) / MOST_TIMES)
    counts = np.bincount((cycles - cycles[0]) // step, jobs)
    centres = cycles[0] + (step - 1) / 2 + step * np.arange(len(counts))
    total = int(jobs.sum())
    if len(cycles) > 1:
        label = f"{total:,} jobs, of {cycles[0]:,} to {cycles[-1]:,} cycles"
    else:
        label = f"{'the one job' if total == 1 else f'each of {total:,} jobs'} took {cycles[0]:,} cycles"
    axes.bar(centres, counts, 0.82 * step, color=PALE_BLUE, label=label)
    margin = step * max(1, (9 - len(counts)) / 2)
    axes.set_xlim(centres[0] - margin, centres[-1] + margin)
    axes.xaxis.set_major_locator(MaxNLocator(4 if cycles[-1] < 10**6 else 3, integer=True))
    if len(cycles) == 1:
        axes.set_xticks(cycles[0] + np.array([-3, 0, 3]))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    kind = "simulated cycles" if timing.simulated else "cycles"
    axes.set(xlabel=f"{kind} for a job of {timing.job_samples:,} samples", ylabel="jobs")
