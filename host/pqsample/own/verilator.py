"""Ask Verilator what a core means. It takes a fraction of a second, since no C++ is compiled."""

import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqsample_boards.packages import require
from pqsample_boards.sim.verilator import QUIET
from pqsample_gateware.spec.cores import SAMPLE_BITS
from pqsample_gateware.spec.errors import InputError, ToolError

from .sources import Sources

SECONDS = 120

_ERROR = re.compile(r"^%Error(?:-\w+)?: (?:([^\s:]+):(\d+):(?:\d+:)? )?(.*)", re.MULTILINE)
_LOOP = re.compile(r"^%Warning-UNOPTFLAT: ([^\s:]+):(\d+):.*'(?:[^.']*\.)?(.+)'", re.MULTILINE)
_PORT = re.compile(r"VL_(INOUT|IN|OUT)\w*\(&(\w+),(-?\d+),(-?\d+)")
_DIRECTIONS = {"IN": "input", "OUT": "output", "INOUT": "inout"}


class CompileError(InputError):
    """``alias`` is the file, as the line directives name it, or empty."""

    def __init__(self, sources: Sources, alias: str, line: int, complaint: str) -> None:
        self.alias, self.line, self.complaint = alias, line, complaint
        if missing := re.match(r"Cannot find file containing module: '(.*)'", complaint):
            said = f"there is no module {missing[1]}; add its file to --verilog"
        elif missing := re.match(r"Cannot find include file: (.*)", complaint):
            said = f"cannot find {missing[1]} to include; add it to --verilog"
        else:
            said = f"{complaint[:300].rstrip('.')}; correct the source"
        place = f"{sources.where(alias, line)}: " if alias else ""
        super().__init__(f"the core does not compile: {place}{said}")


@dataclass(frozen=True)
class Port:
    direction: str
    bits: int


@dataclass(frozen=True)
class Elaboration:
    """``loop`` is a signal that feeds itself, with its place. Verilator does not tell its bits apart."""

    ports: dict[str, Port]
    sample_bits: int | None
    loop: str | None


def preprocess(sources: Sources) -> str:
    """As a synthesis tool would, since the simulated board stands for the bitstream."""
    with tempfile.TemporaryDirectory(prefix="pqsample-") as scratch:
        # For an include whose name comes from a macro. Verilator would expand a `$` in the folder's own name.
        for number, folder in enumerate(sources.folders):
            Path(scratch, str(number)).symlink_to(folder.absolute())
        options = ["-E", "-DSYNTHESIS", *(f"-I{number}" for number in range(len(sources.folders)))]
        return _run(sources, "`undef VERILATOR\n`undef verilator\n" + sources.text, options, scratch).stdout


def elaborate(sources: Sources, text: str, top: str, parameters: Mapping[str, str]) -> Elaboration:
    options = [
        *("--cc", "--prefix", "Vtop", "--top-module", top, "--no-timing", "public.vlt"),
        *(option for option in QUIET if option != "-Wno-UNOPTFLAT"),
        *("-Werror-MODDUP", "-Werror-USERERROR", "-Werror-USERFATAL"),
        *(f"-G{name}={value}" for name, value in parameters.items()),
    ]
    with tempfile.TemporaryDirectory(prefix="pqsample-") as scratch:
        public = f'`verilator_config\npublic -module "{top}" -var "{SAMPLE_BITS}"\n'
        Path(scratch, "public.vlt").write_text(public)
        loop = _LOOP.search(_run(sources, text, options, scratch).stderr)
        # The generated class is the one description of the ports that every version of Verilator writes.
        headers = {path.name: path.read_text() for path in Path(scratch, "obj_dir").glob("*.h")}
    ports = {
        _verilog_name(name): Port(_DIRECTIONS[direction], abs(int(high) - int(low)) + 1)
        for direction, name, high, low in _PORT.findall(headers["Vtop.h"])
    }
    stated = re.search(rf"constexpr .* \w*{SAMPLE_BITS} = (0x[0-9a-f]+|\d+)", "".join(headers.values()))
    return Elaboration(
        ports,
        int(stated[1], 0) if stated else None,
        f"{loop[3]} ({sources.where(loop[1], loop[2])})" if loop else None,
    )


def _verilog_name(in_cpp: str) -> str:
    return re.sub(r"__0([0-9a-fA-F]{2})", lambda code: chr(int(code[1], 16)), in_cpp.removeprefix("__SYM__"))


def _run(
    sources: Sources, text: str, options: Sequence[str], folder: str
) -> "subprocess.CompletedProcess[str]":
    # No module can have this name, so Verilator will not take the file for a missing module's.
    Path(folder, "all-sources.sv").write_text(text, encoding="utf-8")
    try:
        done = subprocess.run(
            [require("verilator"), *options, "all-sources.sv"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ToolError(
            f"Verilator could not read the core in {SECONDS} s; look for an endless loop or macro in it"
        ) from None
    if not done.returncode:
        return done
    if error := _ERROR.search(done.stderr):
        raise CompileError(sources, error[1] or "", int(error[2] or 0), error[3])
    raise ToolError(f"Verilator failed with status {done.returncode}; run `pqsample doctor`")
