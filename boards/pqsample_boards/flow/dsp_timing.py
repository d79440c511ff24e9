"""Times the paths to and from each DSP, which nextpnr leaves out, from the delays in its SDF file."""

import re
from collections.abc import Mapping
from functools import cache

from pqsample_gateware.spec.errors import ToolError

from .netlist import Netlist

# Project X-Ray's timings/DSP_L.sdf gives, at worst, 1.93 ns from A to the M register, 2.31 ns from that
# register to P and 0.27 ns for CEM and RSTM. These add 1 ns for the register at the other end and for skew.
_OPERAND_NS = 2.93
_PRODUCT_NS = 3.31
_CONTROL_NS = 1.27

_ENTRY = re.compile(r"\((INSTANCE|INTERCONNECT|IOPATH) ([^\s()]+)(?: ([^\s()]+) \([^)]*:([\d.]+)\))?")
_CLOCK_PIN = re.compile(r"/(CK|CLK\w*)$")


def check_dsp_timing(
    sdf: str, netlist: Netlist, clocks: Mapping[str, int], nets: Mapping[str, str]
) -> dict[str, int]:
    """The highest frequency in hertz that the DSPs allow each clock that has any.

    Raises `ToolError`, naming the cell, if one cannot keep up with its frequency in ``clocks``.
    """
    feeds = _read_delays(sdf)

    @cache
    def arrival(pin: str) -> float:
        if _CLOCK_PIN.search(pin):
            return 0.0
        return max((arrival(source) + delay for source, delay in feeds.get(pin, [])), default=0.0)

    dsps = {cell.name: cell for cell in netlist.cells if cell.type == "DSP48E1"}
    periods: dict[str, float] = {}
    for pin, sources in feeds.items():
        cell, _, name = pin.rpartition("/")
        if cell in dsps and re.fullmatch(r"[AB]\d+|CEM|RSTM", name):
            period = arrival(pin) + (_OPERAND_NS if name[0] in "AB" else _CONTROL_NS)
            periods[cell] = max(periods.get(cell, 0), period)
        for source, delay in sources:
            cell, _, name = source.rpartition("/")
            if cell in dsps and re.fullmatch(r"P\d+", name):
                periods[cell] = max(periods.get(cell, 0), _PRODUCT_NS + delay)

    clock_on = {net: clock for clock, net in nets.items()}
    fmax_hz: dict[str, int] = {}
    for dsp in dsps.values():
        if dsp.name not in periods:
            raise ToolError(f"nextpnr gave no delays for DSP {dsp.name}; use a supported nextpnr")
        clock = clock_on[netlist.name(dsp.inputs["CLK"][0])]
        hertz = round(1e9 / periods[dsp.name])
        if hertz < clocks[clock]:
            raise ToolError(
                f"clock {clock} reaches {hertz / 1e6:.2f} MHz of {clocks[clock] / 1e6:g} MHz at DSP "
                f"{dsp.name}; try another seed or a slower clock, or register its enable"
            )
        fmax_hz[clock] = min(fmax_hz.get(clock, hertz), hertz)
    return fmax_hz


def _read_delays(sdf: str) -> dict[str, list[tuple[str, float]]]:
    """For each ``cell/pin``, the pins that feed it, with the delay from each in nanoseconds."""
    feeds: dict[str, list[tuple[str, float]]] = {}
    instance = ""
    for kind, source, sink, picoseconds in _ENTRY.findall(sdf.replace("\\", "")):
        if kind == "INSTANCE":
            instance = source
        elif sink and not source.startswith("$PACKER_"):  # Constants never change, however far they come.
            prefix = f"{instance}/" if kind == "IOPATH" else ""
            feeds.setdefault(prefix + sink, []).append((prefix + source, float(picoseconds) / 1000))
    return feeds
