"""A design as Yosys reads it: elaborated and flattened, with nothing optimized or mapped."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pqsample_boards.flow.run import run_tool
from pqsample_boards.flow.tools import toolchain_folder
from pqsample_gateware.spec.errors import ToolError

SECONDS = 600

# A net is a number. Yosys counts from 2; an x or a z is some value that owes nothing to a secret.
ZERO, ONE, UNDEFINED = 0, 1, -1
_CONSTANTS = {"0": ZERO, "1": ONE, "x": UNDEFINED, "z": UNDEFINED}

_SCRIPT = """
read_verilog -sv design.v
hierarchy -top {top}
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
# With these, Yosys would take it on trust that a secret's case overlaps no other.
attrmap -remove parallel_case -remove full_case
proc -noopt -norom
flatten -wb
delete t:$meminit* t:$scopeinfo
write_json netlist.json
"""


def find_yosys() -> Path:
    if found := shutil.which("yosys", path=toolchain_folder() / "bin") or shutil.which("yosys"):
        return Path(found).absolute()
    raise ToolError(
        "the proof needs Yosys; put `yosys` on PATH (apt install yosys, brew install yosys),"
        " or run `make toolchain`"
    )


def _nets(bits: Iterable[int | str]) -> list[int]:
    return [_CONSTANTS[bit] if isinstance(bit, str) else bit for bit in bits]


@dataclass(frozen=True)
class Cell:
    """``outputs`` names those of the ``pins`` that it drives. ``source`` is FILE:LINE, or empty."""

    name: str
    kind: str
    pins: dict[str, list[int]]
    outputs: list[str]
    parameters: dict[str, str]
    source: str

    def flag(self, name: str) -> bool:
        return "1" in self.parameters.get(name, "")

    def read(self) -> list[int]:
        return [net for pin, nets in self.pins.items() if pin not in self.outputs for net in nets]


class Netlist:
    """One module of Yosys's JSON. A port that goes both ways counts among the ``outputs``.

    Where the module only wraps another, names lose the prefix ``instance``.
    """

    def __init__(self, module: dict[str, Any], instance: str = "") -> None:
        self.inputs: dict[str, list[int]] = {}
        self.outputs: dict[str, list[int]] = {}
        for name, port in module["ports"].items():
            (self.inputs if port["direction"] == "input" else self.outputs)[name] = _nets(port["bits"])
        self.cells = [self._cell(name.removeprefix(instance), cell) for name, cell in module["cells"].items()]
        named = {name: wire for name, wire in module["netnames"].items() if not wire["hide_name"]}
        self._wires = {name.removeprefix(instance): wire for name, wire in named.items()}
        self._wires |= {name: named[name] for name in module["ports"]}
        self.instance = instance
        self.signals = {name: _nets(wire["bits"]) for name, wire in self._wires.items()}
        self.initial = {
            net: int(digit)
            for wire in module["netnames"].values()
            for net, digit in zip(wire["bits"], reversed(wire["attributes"].get("init", "")), strict=False)
            if digit in "01"
        }

    def name_of(self, net: int) -> str | None:
        """As the source spells it, with the bit's number. Yosys's own wires have none."""
        return self._names.get(net)

    @cached_property
    def _names(self) -> dict[int, str]:
        ports = self.inputs.keys() | self.outputs.keys()
        best_last = sorted(self.signals, key=lambda name: (name in ports, -name.count("."), -len(name)))
        return {net: label for name in best_last for net, label in self._labels(name)}

    def _labels(self, name: str) -> Iterator[tuple[int, str]]:
        wire, nets = self._wires[name], self.signals[name]
        for number, net in enumerate(nets[::-1] if wire.get("upto") else nets, wire.get("offset", 0)):
            yield net, f"{name}[{number}]" if len(nets) > 1 else name

    @staticmethod
    def _cell(name: str, cell: dict[str, Any]) -> Cell:
        pins = {pin: _nets(bits) for pin, bits in cell["connections"].items()}
        outputs = [pin for pin, way in cell.get("port_directions", {}).items() if way == "output"]
        # A multiplexer lists its branch and then its `if`; some of Yosys's cells say line 0.
        places = re.findall(r'([^|/"]+)"?:([1-9]\d*)\.\d+-\d+\.\d+', cell["attributes"].get("src", ""))
        source = ":".join(places[-1]) if places else ""
        return Cell(name, cell["type"], pins, outputs, cell["parameters"], source)


def read_verilog(text: str, top: str, instance: str = "") -> Netlist:
    """``text`` includes no other file. ``top`` is a name of ours, since it becomes part of a command."""
    yosys = find_yosys()
    with tempfile.TemporaryDirectory(prefix="pqsample-") as folder:
        work = Path(folder)
        (work / "design.v").write_text(text, encoding="utf-8")
        (work / "read.ys").write_text(_SCRIPT.format(top=top))
        try:
            run_tool([yosys, "-q", "-s", "read.ys"], work / "log", seconds=SECONDS)
        except ToolError as error:
            complaint = str(error).rpartition("; ")[0]  # the rest points to the log, which goes
            cure = "the proof needs Verilog that Yosys can read" if "ERROR" in complaint else f"check {yosys}"
            raise ToolError(f"{complaint}; {cure}") from None
        return Netlist(
            json.loads((work / "netlist.json").read_text(errors="replace"))["modules"][top], instance
        )
