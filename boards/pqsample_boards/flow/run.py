"""Running an external tool with a time limit and a log."""

import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from pqsample_gateware.processes import process_group
from pqsample_gateware.spec.errors import ToolError

POLL_SECONDS = 2


def run_tool(
    command: Sequence[str | Path], log: Path, *, seconds: float, hopeless: Mapping[str, str] | None = None
) -> str:
    """Run ``command`` in the folder of ``log``, which receives all its output, and return that output.

    ``hopeless`` maps a pattern that a tool prints when it will never finish to the error that stops it.
    """
    name = Path(command[0]).name
    deadline = time.monotonic() + seconds
    try:
        output = log.open("wb")
    except OSError as error:
        raise ToolError(f"cannot write {log}: {error.strerror}; choose another folder") from None
    with output, process_group() as group:
        try:
            process = subprocess.Popen(
                command,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=group,
            )
        except OSError as error:
            raise ToolError(f"cannot run {command[0]} ({error.strerror}); install it again") from None
        try:
            while (status := _wait(process, min(seconds, POLL_SECONDS))) is None:
                if time.monotonic() > deadline:
                    raise ToolError(f"{name} was stopped after {seconds:g} s; {log} shows how far it got")
                for sign, message in (hopeless or {}).items():
                    if re.search(sign.encode(), log.read_bytes()):
                        raise ToolError(f"{message}; see {log}")
        finally:
            process.kill()
            process.wait()
    text = log.read_text(errors="replace")
    if status < 0:
        raise ToolError(f"{name} was killed by signal {-status} after saying: {_complaint(text)}; see {log}")
    if status:
        raise ToolError(f"{name} failed: {_complaint(text)}; see {log}")
    return text


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None


def _complaint(output: str) -> str:
    """The line most likely to say what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no output"]
    errors = (line for line in lines if "ERROR" in line or line.startswith("E: "))
    return next(errors, lines[-1])[:300].rstrip(".")
