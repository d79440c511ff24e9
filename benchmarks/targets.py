"""The project's speed targets, each judged from the data."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pqsample import catalogue
from pqsample.catalogue.randomness import TEST_COUNT
from pqsample_boards.images import FIREHOSE_MAX_IMAGE

from . import falcon, masked, qtesla, tvla
from .cores import AS_PUBLISHED, KECCAK, TRIVIUM_CDT, alone, on_board
from .markdown import NOT_MEASURED, NOT_ROUTED, bullets, number, prose, ratio, table
from .papers import PAPERS
from .papers.khalid import FIXED
from .rows import Design, Exported, OnBoard, Shipped
from .scores import cycles_of, score
from .store import Figures
from .transport import Host, Links, delivered

SAMPLER_MHZ = 125
SHORT_ROW = 1024
LONG_JOB = 40_000
LIKE_OURS = ("Artix-7", "Zynq")
LANES = FIREHOSE_MAX_IMAGE.cores[0].parameters["lanes"]
PARTS = (
    (Design("mlkem"), 800),
    (Design("mlkem", part="keygen-noise"), 220),
    (Design("mldsa"), 4000),
    (Design("mlkem", set=1024, keccaks=4), 400),
    (Design("mldsa", set=87, keccaks=4), 2000),
)

# Why a target is missed, shown only while it is. A key is a target's `key`, or a sampler's name and then
# " clock" or " area".
REASONS = {
    "firehose": "it needs 76 lanes at 133 MHz. They fit, but they take 97%"
    " of the slices, and the router runs out of wires.",
    "keccak LUTs": "how many small LUTs come to share a site depends on the placement.",
    "host short": "each seed is a job, and a job costs the host's Python about as long as it costs the link."
    " A faster CPU keeps up.",
}

_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "≥": operator.ge,
    "≤": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}


@dataclass(frozen=True)
class Target:
    key: str
    title: str
    value: float | None
    bound: float
    relation: str = "≥"

    @property
    def missed(self) -> bool:
        return self.value is not None and not _RELATIONS[self.relation](self.value, self.bound)

    @property
    def verdict(self) -> str:
        return "" if self.value is None else "**missed**" if self.missed else "met"

    def result(self, missing: str) -> str:
        """With more digits where rounding would seem to put it on the bound."""
        text = number(self.value, missing)
        return f"{self.value:.6g}" if text == number(self.bound) else text

    @property
    def wanted(self) -> str:
        return f"{self.relation} {number(self.bound)}"


def _worst(pick: Callable[[list[float]], float], cases: list[float | None]) -> float | None:
    """None unless every case was measured."""
    measured = [case for case in cases if case is not None]
    return pick(measured) if cases and measured == cases else None


def firehose(figures: Figures) -> tuple[float | None, float | None]:
    """Its samples a second, and its clock: no more than the image meets."""
    cycles = cycles_of(figures, OnBoard(TRIVIUM_CDT.having(lanes=LANES), TEST_COUNT))
    image = figures[Shipped(FIREHOSE_MAX_IMAGE.name)]
    clock = min(image["clock_hz"], image["fmax_hz"]) if image.get("fmax_hz") else None
    return ratio(clock, cycles), clock


def core_targets(figures: Figures) -> Iterator[Target]:
    rate, clock = firehose(figures)
    at = f" at {number(clock / 1e6)} MHz" if clock else ""
    title = f"`firehose-max`, {LANES} lanes of 64 bits{at}: billion samples a second"
    yield Target("firehose", title, ratio(rate, 1e9), 10)
    yield Target("cdt", "`cdt` at 64 bits with Trivium: MHz", score(figures, TRIVIUM_CDT).mhz, 220)
    # Over a long job, to two places, which leaves out the generator's start.
    for design, bound in (Design("cdt", prng="trivium"), 1), (Design("cdt", precision=224, lanes=4), 1.3):
        cycles = cycles_of(figures, Exported(design, LONG_JOB))
        yield Target(str(design), f"{design.label}: cycles a sample", cycles and round(cycles, 2), bound, "≤")
    small = score(figures, FIXED.bare, alone(FIXED))
    for key, value, bound in ("LUTs", small.luts, 150), ("LUT·µs", small.area_time, 4.2):
        yield Target(
            f"cdt-binary {key}", f"`cdt-binary`, fixed table, no generator: {key}", value, bound, "≤"
        )
    call, pair = cycles_of(figures, on_board(Design("falcon"))), falcon.PAIRS.ours(figures)
    yield Target("falcon call", "`falcon`: cycles a dependent call", call, 22, "≤")
    yield Target("falcon pair", "`falcon`: cycles a pair", pair.cycles, 26, "≤")
    yield Target("falcon cost", "`falcon`, no generator: LUT·µs a pair", pair.area_time, 1400, "≤")
    period = figures[Exported(Design("hqc"))].get("period")
    yield Target("hqc", "`hqc`: cycles from start to start, two supports", period, 700, "≤")
    keccak = score(figures, KECCAK)
    yield Target("keccak LUTs", "`keccak`, a round a cycle: LUTs", keccak.luts, 4000, "≤")
    yield Target("keccak MHz", "`keccak`: MHz", keccak.mhz, 140)
    for design, bound in PARTS:
        # The mean of 20 seeds, since a rejection decides when a job ends.
        run = figures[OnBoard(design)]
        cycles = ratio(run.get("cycles"), run.get("jobs"))
        yield Target(str(design), f"{design.label}: cycles a job", cycles, bound, "≤")
    cycles = cycles_of(figures, masked.CDT_CYCLES)
    yield Target("masked cdt", f"{masked.CDT.label}: cycles a sample", cycles, 80, "≤")


def system_targets(figures: Figures) -> Iterator[Target]:
    uart, etherbone = (figures[Links()].get(each, {}) for each in ("uart", "etherbone"))
    yield Target("uart", "UART: % of the line rate", ratio(uart.get("share_of_line"), 0.01), 70)
    yield Target("etherbone", "Etherbone: MB/s", ratio(etherbone.get("bytes_per_second"), 1e6), 2.3)
    host = figures[Host()]
    for key, short in ("host", False), ("host short", True):
        cases = (case for case in host.get("npy", []) if ((case["row"] or SHORT_ROW) < SHORT_ROW) == short)
        shares = [ratio(case["cpu_bytes_per_second"], delivered(figures, case["row"])) for case in cases]
        title = f"Host ÷ the faster link, {'under' if short else 'from'} {SHORT_ROW:,} samples a seed"
        yield Target(key, title, _worst(min, shares), 1, ">")
    yield Target("help", "`pqsample --help`: CPU seconds", host.get("help_cpu_seconds"), 0.3, "<")
    title = f"`tvla`, {tvla.TRACES:,} traces of {tvla.POINTS:,} floats, second order: seconds"
    yield Target("tvla", title, figures[tvla.Tvla()].get("seconds"), 30, "<")
    for step, bound in qtesla.PUBLISHED_MS.items():
        value = qtesla.milliseconds(figures, qtesla.P_I, step)
        yield Target(f"qtesla {step}", f"qTESLA p-I {qtesla.STEPS[step]}: ms", value, bound, "<")


def area_ratios(figures: Figures, name: str) -> tuple[float | None, float | None] | None:
    """Our LUTs × time over the papers', at its worst: like for like, and with our generator always charged.

    None if no paper gives both for a device like ours.
    """
    whole, like, charged = score(figures, AS_PUBLISHED.get(name, Design(name))), [], []
    for match in (match for paper in PAPERS.values() for match in paper.MATCHES if match.design.core == name):
        ours = match.ours(figures)
        for theirs in (each for each in match.theirs if each.device.startswith(LIKE_OURS)):
            like.append(ratio(ours.area_time, theirs.area_time))
            time = ratio(ours.cycles, whole.mhz)
            charged.append(ratio(time and time * (whole.luts or 0), theirs.area_time))
    return (_worst(max, like), _worst(max, charged)) if like else None


def blocks(figures: Figures) -> list[str]:
    targets = [*core_targets(figures), *system_targets(figures)]
    system = [[each.title, each.wanted, each.result(NOT_MEASURED), each.verdict] for each in targets]
    samplers = []
    for name in (name for name in catalogue.names("sampler") if name != TRIVIUM_CDT.core):
        clock = Target(f"{name} clock", f"`{name}`'s clock", score(figures, Design(name)).mhz, SAMPLER_MHZ)
        cells = ["no paper", "", ""]
        targets.append(clock)
        if ratios := area_ratios(figures, name):
            area = Target(f"{name} area", f"`{name}`'s LUTs × time", ratios[0], 1, "<")
            cells = [area.result(NOT_ROUTED), area.verdict, number(ratios[1])]
            targets.append(area)
        samplers.append([f"`{name}`", clock.result(NOT_ROUTED), clock.verdict, *cells])
    headings = ["Sampler", "MHz", f"≥ {SAMPLER_MHZ}", "LUT·µs ÷ the paper's", "< 1", "With our generator"]
    return [
        table(["Target", "Wanted", "Result", "Verdict"], system, words=(0, -1)),
        prose(f"""Every other sampler, with its generator, is to reach {SAMPLER_MHZ} MHz. It is also to have a
            lower LUTs × time than its paper, where that gives both for an Artix-7 or a Zynq. The verdict
            counts as the paper does, on its worst comparison [below](#against-the-papers). For `cdt-binary`
            and `qtesla-gauss` that mostly compares the generators, which their paper waits for but leaves out
            of its area. The last column is stricter: it charges the LUTs and clock of our default export,
            at the paper's precision but with its generator and every parameter set, even where the paper
            counts neither. It is over 1 wherever Keccak, several times the sampler's size, is charged to us
            alone."""),
        table(headings, samplers, words=(0, 2, 4)),
        bullets(
            *(
                f"{t.title}. Missed, because {REASONS[t.key]}"
                for t in targets
                if t.missed and t.key in REASONS
            )
        ),
    ]
