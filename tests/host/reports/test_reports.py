"""The page and the plots, from reports made by hand."""

import base64
import io
import re
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from pqsample import InputError, leakage
from pqsample.distributions.histogram import Histogram, Origin
from pqsample.leakage import welch
from pqsample.reports import write_plot, write_report
from pqsample.reports.curves import MOST_BARS, chance_limit, in_view, quantiles
from pqsample.reports.shape import draw_histogram
from pqsample.reports.sheet import draw_sheet
from pqsample.reports.style import styled
from pqsample.statistics import judge_samples
from pqsample.statistics.report import Correlations, Pairs, Report, Test, Timing
from support.faults import GOOD

pytestmark = pytest.mark.filterwarnings("error")

FACTS = {"sampler": "cdt", "seed": "00ff", "device": "arty-a7-100t", "bitstream": "default"}
AWKWARD = '$\\frac{ <b>a&amp;b</b>" $\x07\n\udcff\u6f22'
SPELLED = '$\\frac{ <b>a&amp;b</b>" $\\x07\\n\\xff'


def gaussian(sigma):
    weights = np.exp(-(np.arange(-int(13 * sigma), int(13 * sigma) + 1) ** 2) / 2 / sigma**2)
    return weights / weights.sum()


def report_of(chances, count, actual=None, seed=0, step=1):
    actual = chances if actual is None else actual / actual.sum()
    counts = np.random.default_rng(seed).multinomial(count, actual)
    tests = [Test("chi-square", 31.25, 30, 0.4, threshold=2e-5), Test("support", 0, 0, 1, exact=True)]
    return Report(tests, Histogram(-(len(chances) // 2) * step, step, counts), chances * count)


def from_device(simulated=True, jobs=None):
    lags, noise = np.arange(1, 33), np.random.default_rng(0).normal(0, 0.01, (2, 32))
    return replace(
        report_of(gaussian(1.5), 10_000),
        raw_samples=10_000,
        correlations=Correlations(lags, *noise, np.full(32, 0.05)),
        pairs=Pairs(np.array([[2400, 2600], [2550, 2450]]), np.full((2, 2), 2500.0)),
        timing=Timing(10_000, 12_500, jobs or {1250: 10}, 1000, 10**8, simulated, False),
        detectable=["a centre off by 0.08"],
        notes=["There is one lane."],
    )


class Page(HTMLParser):
    def __init__(self, report, facts=FACTS):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        file = io.BytesIO()
        write_report(file, report, facts)
        self.feed(file.getvalue().decode())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def sheet_text(report, facts=FACTS):
    with styled():
        return " ".join(text.get_text() for text in draw_sheet(report, facts).texts)


def test_the_page_has_everything_and_needs_nothing_else():
    page = Page(from_device())
    assert len(page.links) == 7 and not page.tags & {"script", "link"} and "url(" not in page.text
    for link in page.links:
        drawing = base64.b64decode(link.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(drawing).tag.endswith("svg")
    said = ["PASS", "10,000 samples", "chi-square", "31.25", "2 × 10−5", "a centre off by 0.08", "one lane"]
    for words in [*said, *FACTS.values(), "1.250 cycles a sample", "simulated board"]:
        assert words in page.text
    assert "FAIL" not in page.text and "not drawn" not in page.text


def test_only_simulated_results_say_so():
    assert "simulated board" in sheet_text(from_device(jobs={900: 1, 1250: 3, 10**6: 1}))
    assert "simulated" not in sheet_text(from_device(simulated=False))


@pytest.mark.parametrize(
    ("origin", "sentence", "label"),
    [
        (Origin(True, partial=True), "simulated board", "simulated, partial run"),
        (Origin(False), "measured on a board", "measured on a board"),
        (Origin(), "do not say whether", "source not stated"),
    ],
)
def test_the_page_the_sheet_and_each_figure_give_a_histograms_origin(origin, sentence, label):
    report = report_of(gaussian(1.5), 1000).of_origin(origin)
    page = Page(report)
    for text in page.text, sheet_text(report):
        assert sentence in text and ("PASS (partial)" in text) == origin.partial
    assert all(label.encode() in base64.b64decode(link.partition(",")[2]) for link in page.links)
    with styled():
        assert [axes.texts[-1].get_text() for axes in draw_sheet(report, FACTS).axes] == [label] * 4


def test_one_long_job_is_timed_by_its_average():
    report = replace(report_of(gaussian(1), 0), timing=Timing(1000, 1412, {}, 10**9, 10**8, True, True))
    page = Page(report)
    assert len(page.links) == 1 and "1.412 cycles a sample" in page.text and "waits for the link" in page.text


def test_a_failure_gives_its_finding_and_a_missing_figure_its_reason():
    failed = Test("zero", 0.24, 0.12, 0.0, "zero is 2.0 times too likely")
    report = replace(report_of(gaussian(1), 1000), tests=[failed], interrupted=True)
    page = Page(report)
    assert len(page.links) == 4 and "< 10−300" in page.text
    for text in (page.text, sheet_text(report)):
        for words in ("FAIL", failed.finding, "stopped early", "Only a histogram", "No device counted"):
            assert words in text


def test_no_samples():
    report = report_of(gaussian(1), 0)
    page = Page(report)
    assert not page.links and "INCONCLUSIVE" in page.text and "No samples were counted" in page.text
    write_plot(file := io.BytesIO(), ".svg", report, {})
    assert b"No samples were counted" in file.getvalue()


def test_names_stay_text():
    failed = Test(AWKWARD, np.nan, np.inf, 0, AWKWARD)
    report = replace(report_of(gaussian(1), 0), tests=[failed], against=AWKWARD, notes=[AWKWARD])
    facts = {"file": AWKWARD, AWKWARD: "ab" * 65536}
    page = Page(report, facts)
    assert page.text.count(SPELLED + "\u6f22") == 9 and "ab" * 65536 in page.text
    report = replace(report_of(gaussian(1), 100), tests=[failed], against=AWKWARD, quantity=AWKWARD)
    assert SPELLED + "\\u6f22" in sheet_text(report, facts)
    write_plot(file := io.BytesIO(), ".svg", report, facts)
    assert ElementTree.fromstring(file.getvalue()).tag.endswith("svg")


@pytest.mark.parametrize(
    ("suffix", "start", "report"),
    [
        (".png", b"\x89PNG", report_of(np.array([0.25, 0.5, 0.25]), 100)),
        (".PDF", b"%PDF", report_of(gaussian(215), 2**36)),
        (".svg", b"<?xml", report_of(np.full(1024, 2**-10), 1, step=8192)),
        (".svg", b"<?xml", report_of(np.array([0, 1.0, 0]), 100, np.array([1.0, 0, 1]))),
    ],
)
def test_plots_of_every_size(suffix, start, report):
    write_plot(file := io.BytesIO(), suffix, report, FACTS)
    assert file.getvalue().startswith(start) and len(file.getvalue()) < 1 << 20
    assert b"/Type3" not in file.getvalue()


def test_a_plot_is_the_same_whatever_the_users_settings():
    report, first, second = report_of(gaussian(1), 100), io.BytesIO(), io.BytesIO()
    write_plot(first, ".svg", report, FACTS)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        write_plot(second, ".svg", report, FACTS)
        assert matplotlib.rcParams["font.size"] == 30
    assert first.getvalue() == second.getvalue()
    assert "matplotlib.pyplot" not in sys.modules


def test_an_unknown_format():
    with pytest.raises(InputError, match=re.escape(".png, .svg, .pdf")):
        write_plot(io.BytesIO(), ".jpg", from_device(), FACTS)


def outside_the_bands(report):
    scores, found = in_view(report).residuals, quantiles(report)
    return (
        np.count_nonzero(np.abs(scores) > chance_limit(len(scores), report.false_alarm)),
        np.count_nonzero(~((found.lower <= found.observed) & (found.observed <= found.upper))),
    )


@pytest.mark.parametrize("count", [100, 10**6, 2**36])
@pytest.mark.parametrize("sigma", [0.6, 3.33, 215])
def test_a_good_sampler_stays_inside_the_bands(sigma, count):
    for seed in range(5):
        assert outside_the_bands(report_of(gaussian(sigma), count, seed=seed)) == (0, 0)


def test_a_tail_cut_short_leaves_the_bands():
    chances = gaussian(3.33)
    assert all(outside_the_bands(report_of(chances, 10**6, chances * (chances > 3e-4))))


def test_merging_loses_no_sample_and_a_stray_one_does_not_set_the_scale():
    report = report_of(np.pad(gaussian(215), (0, 50_000)), 10**6)
    report.histogram.counts[-1] = 1
    bins = in_view(report).merged()
    assert bins.histogram.total == 10**6 and len(bins.expected) <= MOST_BARS
    assert bins.edges[-1] - bins.edges[0] < 12 * 215


def test_values_beyond_a_floats_reach_are_not_drawn():
    report = Report([], Histogram(10**16, 1, np.array([200])), np.zeros(1))
    assert "too far from zero" in sheet_text(report)


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("vectors of 64", {"Low bits", "Course", "Positions", "Spectrum", "Norms", "Tests"}),
        ("Gaussian, sigma 2^55", {"Histogram", "Q-Q", "Each bit"}),
        ("71 positions below 12,323, sorted", {"Histogram", "Tests"}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_each_kind_of_samples_has_its_figures(name, titles):
    report = judge_samples(*GOOD[name](3000, np.random.default_rng(0)))
    assert titles <= laid_out(report).keys()


def laid_out(report):
    """The sheet's figures by their titles. None may be squeezed."""
    with styled():
        sheet = draw_sheet(report, FACTS)
        sheet.draw_without_rendering()
    assert all(axes.get_position().width > 0.28 for axes in sheet.axes)
    return {axes.get_title("left")[4:]: axes for axes in sheet.axes}


@pytest.mark.parametrize("leak", [0, 50])
def test_the_figures_of_leakage_fill_their_sheet(leak):
    first, second = np.random.default_rng(0).integers(400, 500, (2, 100))
    compared = welch.compare("sigma", ("low", "high"), first, second + leak, exact=False)
    timing = leakage.Timing("00", False, 200, 8, True, (compared,), (), {})
    assert compared.passed != bool(leak)
    assert laid_out(leakage.Finding(timing=timing)).keys() == {"Time", "Welch's test"}


def test_the_tallest_bars_of_a_very_wide_histogram_are_drawn():
    chance = np.random.default_rng(0)
    samples = chance.normal(0, 2**55, 10**5).astype(np.int64) + chance.integers(-512, 512, 10**5)
    axes = Figure().subplots()
    draw_histogram(axes, judge_samples(samples, "gaussian:sigma=2^55"))
    heights = axes.patches[0].get_data().values
    assert heights.sum() == pytest.approx(10**5, rel=0.01)
