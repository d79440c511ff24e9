"""Placing and routing with nextpnr."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pqsample_gateware.spec.errors import ToolError

from ..netlist import Netlist
from ..run import run_tool
from ..tools import Toolchain
from .chipdb import ChipDatabase
from .delays import UNCERTAINTY_PS, cell_arcs, for_placer, for_router
from .estimate import Estimate
from .placement import Placement
from .refine import refine
from .xdc import clock_periods

_SECONDS = 2 * 3600
# The static placer settles in about 500 steps, or never.
_STALLED = {"iter=1500 steplen": "the placer cannot part the block RAMs; try another --seed or mix of cores"}

# How far above each clock the router aims, in percent.
_MARGIN = 8
# If that is out of reach it aims at these percentages of the placement's estimated period, in turn.
_FALLBACKS = (100, 108, 116)
# It would chase a period that it cannot reach for 1,500 passes.
_PASSES = 150
_GIVEN_UP = {f" iter={_PASSES} wires=": "the router cannot reach this period"}
# With a hundred connections late after 20 passes it will hardly get there, so a lower aim is tried at once.
_FAR_OFF = {r" iter=[2-9]\d wires=.* tmgfail=\d{3}": "the router is far from this period"}
_STUCK = {f" iter={4 * _PASSES} wires=": "the router runs out of wires; try another --seed, or fewer cores"}
# The first makes the search more direct than by default, which Keccak's wiring needs. The second raises the
# price of a contested wire four times more slowly, so that the urgent signals keep theirs.
_ROUTER_SETTINGS = {"router2/estimateWeight": "1.75", "router2/currCongWeightMult": "0.5"}


@dataclass(frozen=True)
class Routed:
    """What nextpnr wrote: the configuration, the routed netlist (JSON) and the router's log."""

    fasm: str
    netlist: str
    log: str


def place_and_route(
    netlist: Netlist,
    xdc: str,
    part: str,
    folder: Path,
    toolchain: Toolchain,
    seed: int,
    *,
    fastest: bool = False,
) -> Routed:
    """Run nextpnr in ``folder``. A missed clock is not an error here: that is for the sign-off to find.

    With ``fastest``, it aims as high as the placement promises, whatever the design's one clock is.
    """
    (folder / "netlist.json").write_text(netlist.to_json())
    (folder / "design.xdc").write_text(xdc)
    nextpnr: list[str | Path] = [toolchain.nextpnr, "--seed", str(seed), "--timing-allow-fail"]
    nextpnr += ["--device", part, "--threads", "1"]
    stock, periods = toolchain.chipdb(part), clock_periods(xdc)
    estimate_ps = _place(nextpnr, folder, stock, toolchain.database, periods, fastest)
    nextpnr += ["--chipdb", for_router(stock, toolchain.database)]
    log = _route(nextpnr, folder, aims(periods, estimate_ps, fastest))
    return Routed((folder / "nextpnr.fasm").read_text(), (folder / "routed.json").read_text(), log)


def _place(
    nextpnr: list[str | Path], folder: Path, stock: Path, xray: Path, periods: dict[str, int], fastest: bool
) -> int:
    """Write ``refined.json``, and return the period that it promises, in picoseconds."""
    chipdb = for_placer(stock, xray, discount_ps=0 if fastest else min(periods.values(), default=0) // 2)
    command = [*nextpnr, "--chipdb", chipdb, "--json", "netlist.json", "-o", "xdc=design.xdc"]
    # The default placer packs Keccak too tightly for its wires.
    command += ["--placer", "static", "--no-route", "--write", "placed.json"]
    run_tool(command, folder / "placer.log", seconds=_SECONDS, hopeless=_STALLED)
    placement = Placement((folder / "placed.json").read_text())
    estimate = Estimate(placement, cell_arcs(xray), periods)
    estimate_ps = refine(estimate, ChipDatabase(stock).logic_tiles, pair=fastest)
    (folder / "refined.json").write_text(placement.to_json(_ROUTER_SETTINGS))
    return estimate_ps + UNCERTAINTY_PS


def aims(periods: dict[str, int], estimate_ps: int, fastest: bool) -> list[dict[str, int]]:
    """The periods to ask of the router, in turn. The system clock comes first, and alone gives way.

    ``estimate_ps`` is for the fastest clock. A build gains nothing from an aim that misses its own clock.
    """
    if not periods:
        return []
    wanted = {net: period * 100 // (100 + _MARGIN) for net, period in periods.items()}
    clock, period = next(iter(periods.items()))
    tried = [(estimate_ps + period - min(periods.values())) * percent // 100 for percent in _FALLBACKS]
    if not fastest:
        tried = [min(max(each, wanted[clock]), period) for each in tried]
    return [wanted | {clock: each} for each in sorted(set(tried))]


def _route(nextpnr: list[str | Path], folder: Path, aims: list[dict[str, int]]) -> str:
    """Rip up and route again until one of ``aims`` is met. Failing that, take the first legal routes."""
    command = [*nextpnr, "--json", "refined.json", "--no-pack", "--no-place", "--sdc", "aim.sdc"]
    command += ["--write", "routed.json", "-o", "fasm=nextpnr.fasm"]
    log = folder / "nextpnr.log"
    for number, periods in enumerate(aims, 1):
        clocks = (f"create_clock -period {ps / 1000} [get_nets {{{net}}}]\n" for net, ps in periods.items())
        (folder / "aim.sdc").write_text("".join(clocks))
        signs = _GIVEN_UP | (_FAR_OFF if number < len(aims) else {})
        try:
            run_tool([*command, "--tmg-ripup"], log, seconds=_SECONDS, hopeless=signs)
        except ToolError:
            if not _shows(log, signs):
                raise
        # Also if it finished before it could be stopped, or the machine's load would decide.
        if not _shows(log, signs):
            return log.read_text(errors="replace")
        log.replace(folder / f"nextpnr-missed-{number}.log")
    (folder / "aim.sdc").touch()
    return run_tool(command, log, seconds=_SECONDS, hopeless=_STUCK)


def _shows(log: Path, signs: Iterable[str]) -> bool:
    return any(re.search(sign.encode(), log.read_bytes()) for sign in signs)
