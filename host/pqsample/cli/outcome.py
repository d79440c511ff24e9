"""Where the result of ``pqsample test`` goes."""

import os
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pqsample_boards.manifest import Manifest
from pqsample_gateware.spec.errors import InputError, ToolError

from ..description import Description
from ..output import whole_file
from ..sample_files import write_histogram
from ..statistics import Report
from ..text import file_name, printable, same_file
from .reports import show_report
from .terminal import note, origin, show_json

SUFFIXES = {"--save": (".csv", ".txt"), "--report": (".html", ".htm"), "--plot": (".png", ".svg", ".pdf")}
NAMED_FILES = 3


@dataclass(frozen=True)
class Subject:
    """What was tested: for the title, for the JSON, and as the ``facts`` that repeat the run."""

    name: str
    source: str
    fields: dict[str, object]
    facts: dict[str, str]

    @classmethod
    def of_files(cls, paths: list[str]) -> "Subject":
        names = [file_name(path) for path in paths]
        name = ", ".join(names) if len(names) <= NAMED_FILES else f"{len(names)} files"
        fields: dict[str, object] = {"sampler": None, "seed": None, "files": paths, "simulated": False}
        return cls(
            name, "", fields, {"files" if names[1:] else "file": ", ".join(names), "command": _command()}
        )

    @classmethod
    def of_core(cls, name: str, seed: bytes, drawn: bool, device: Description) -> "Subject":
        facts = {
            "sampler": name,
            "seed": seed.hex(),
            "device": f"{origin(device)}, at {device.clock_hz / 1e6:g} MHz",
            "bitstream": _bitstream(device),
            "command": _command(*(["--seed", seed.hex()] if drawn else [])),
        }
        fields: dict[str, object] = {"sampler": name, "seed": seed.hex(), "simulated": device.simulated}
        return cls(name, f" from the {origin(device)}", fields, facts)


def _command(*more: str) -> str:
    return printable(shlex.join(["pqsample", *sys.argv[1:], *more]))


def _bitstream(device: Description) -> str:
    """A device does not know its file's hash, so this is the shipped file's that has its name."""
    image = f"image {device.image}" + (", simulated from its Verilog" if device.simulated else "")
    try:
        entry = Manifest().find(device.board, device.image)
    except ToolError:
        entry = None
    return f"{image}; shipped as {entry.file}, whose .bit has SHA-256 {entry.sha256}" if entry else image


@dataclass(frozen=True)
class Outputs:
    as_json: bool
    save: Path | None
    page: Path | None
    plot: Path | None

    def check(self, inputs: list[str]) -> None:
        """Before the run, which may take hours."""
        for (flag, suffixes), path in zip(SUFFIXES.items(), (self.save, self.page, self.plot), strict=True):
            if path is None:
                continue
            if path.suffix.lower() not in suffixes:
                raise InputError(f"{flag} cannot write {path}; end the name in {' or '.join(suffixes)}")
            if any(same_file(each, path) for each in inputs):
                raise InputError(f"{path} is also an input, which would be lost; give {flag} another path")
            try:
                if path.is_dir():
                    raise InputError(f"cannot write {path}: it is a folder; give {flag} another path")
                tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
            except OSError as error:
                raise InputError(f"cannot write {path}: {error.strerror}; give {flag} another path") from None

    def write(self, report: Report, subject: Subject) -> None:
        """Each is tried though another fails, and the counts come first: they cost most to get again."""
        refusals = []
        for step in self._save, self._show, self._draw_page, self._draw_plot:
            try:
                step(report, subject)
            except InputError as refusal:
                refusals.append(refusal)
        if refusals:
            raise refusals[0]

    def _save(self, report: Report, subject: Subject) -> None:
        if self.save:
            with whole_file(self.save) as file:
                write_histogram(file, report.histogram)
            if report.quantity != "value":
                note(f"{self.save} counts {report.quantity}, since mu varies, and not the values themselves")

    def _show(self, report: Report, subject: Subject) -> None:
        if self.as_json:
            show_json(subject.fields | _fields(report))
        else:
            stopped = ", stopped early" if report.interrupted else ""
            show_report(report, f"{subject.name}: {report.samples:,} samples{subject.source}{stopped}")

    def _draw_page(self, report: Report, subject: Subject) -> None:
        if self.page:
            from ..reports import write_report  # Matplotlib is slow to import

            with whole_file(self.page) as file:
                write_report(file, report, subject.facts)

    def _draw_plot(self, report: Report, subject: Subject) -> None:
        if self.plot:
            from ..reports import write_plot

            with whole_file(self.plot) as file:
                write_plot(file, self.plot.suffix.lower(), report, subject.facts)


def _fields(report: Report) -> dict[str, object]:
    tests = [
        {
            "name": test.name,
            "observed": test.observed,
            "expected": test.expected,
            "p_value": test.p_value,
            "threshold": test.threshold,
            "passed": bool(test.passed),
            "finding": test.finding,
        }
        for test in report.tests
    ]
    return {
        "against": report.against,
        "verdict": report.verdict,
        "explanation": report.explanation,
        "false_alarm": report.false_alarm,
        "samples": report.samples,
        "raw_samples": report.raw_samples,
        "interrupted": report.interrupted,
        "detectable": report.detectable if report.verdict == "pass" else [],
        "notes": report.notes,
        "tests": tests,
    }
