"""Each clock's speed after routing, from nextpnr's log (openXC7's writes no other report)."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from pqsample_gateware.spec.errors import ToolError

_FMAX = re.compile(r"Max frequency for clock +'(.+)': ([\d.]+) MHz \((?:PASS|FAIL) at ([\d.]+) MHz\)")
_NO_PATHS = re.compile(r"Clock '(.+)' has no interior paths")
_PATH = re.compile(r"Critical path report for clock '(.+?)'.*\n((?:.+\n)+)")
_HOLD = re.compile(r"Hold/min time violation for .*\n(?:.+\n)*")


def check_timing(
    log: str, clocks: Mapping[str, int], nets: Mapping[str, str], report: Path, *, may_miss: bool = False
) -> dict[str, int]:
    """The highest frequency in hertz of each clock, which ``nets`` maps to its net in the netlist.

    Writes their critical paths to ``report``, and raises `ToolError` unless each reaches its frequency in
    ``clocks``. A clock with no path between two of its own registers has no figure. With ``may_miss``,
    only the figures are wanted.
    """
    # The figures before this line are the placer's estimates.
    *routed, log = re.split(r"Info: Router[12] time", log)
    figures = {net: (float(fmax), float(goal)) for net, fmax, goal in _FMAX.findall(log if routed else "")}
    paths = {net: path.replace("Info: ", "") for net, path in _PATH.findall(log)}
    report.write_text("".join(f"Critical path of {net}\n{path}\n" for net, path in paths.items()))

    if not may_miss and (hold := _HOLD.search(log)):
        raise ToolError(f"a path misses its hold time{_ends(hold[0])}; try another seed")
    if stray := figures.keys() - nets.values():
        raise ToolError(
            f"nextpnr found a clock {min(stray)} with no constraint; add it to the design's clocks"
        )
    fmax_hz = {}
    for clock, net in nets.items():
        if net not in figures:
            if routed and net in _NO_PATHS.findall(log):
                continue
            raise ToolError(f"nextpnr gave no timing for {clock} after routing; use a supported nextpnr")
        fmax, goal = figures[net]
        wanted = clocks[clock] / 1e6
        if not math.isclose(goal, wanted, rel_tol=0.002, abs_tol=0.01):
            raise ToolError(
                f"nextpnr timed {clock} at {goal:g} MHz, not {wanted:g} MHz; correct the design's clocks"
            )
        if fmax < wanted and not may_miss:
            raise ToolError(
                f"clock {clock} reaches {fmax:g} MHz of {wanted:g} MHz{_ends(paths.get(net, ''))}; "
                f"try another seed or a slower clock, or shorten the path in {report}"
            )
        fmax_hz[clock] = round(fmax * 1e6)
    return fmax_hz


def _ends(path: str) -> str:
    cells = re.findall(r"(?:Source|Sink|Setup) (\S+)\.\w+$", path, re.MULTILINE)
    return f", from cell {cells[0]} to cell {cells[-1]}" if cells else ""
