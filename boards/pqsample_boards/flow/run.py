"""Running an external tool with a time limit and a log."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from pqsample_gateware.spec.errors import ToolError


def run_tool(command: Sequence[str | Path], log: Path, *, seconds: float) -> str:
    """Run ``command`` in the folder of ``log``, which receives all its output, and return that output."""
    name = Path(command[0]).name
    with log.open("wb") as output:
        try:
            status = subprocess.run(
                command,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            raise ToolError(f"{name} was stopped after {seconds:g} s; {log} shows how far it got") from None
        except OSError as error:
            raise ToolError(f"cannot run {command[0]} ({error.strerror}); install it again") from None
    text = log.read_text(errors="replace")
    if status < 0:
        raise ToolError(f"{name} was killed by signal {-status} after saying: {_complaint(text)}; see {log}")
    if status:
        raise ToolError(f"{name} failed: {_complaint(text)}; see {log}")
    return text


def _complaint(output: str) -> str:
    """The line most likely to say what went wrong."""
    lines = [line.strip() for line in output.splitlines() if line.strip()] or ["no output"]
    errors = (line for line in lines if "ERROR" in line or line.startswith("E: "))
    return next(errors, lines[-1])[:300].rstrip(".")
