"""Simulated boards for tests, and the command line as a user runs it."""

import os
import signal
import subprocess
import sys

from pqsample_boards.configuration import Configuration
from pqsample_boards.images import CDT, custom_image
from pqsample_boards.sim.board import SimulatedBoard
from pqsample_boards.sim.model import rtl_model
from pqsample_boards.targets import DEFAULT_BOARD, find_board

CDT_ALONE = Configuration(find_board(DEFAULT_BOARD), custom_image(CDT))
COMMAND = [sys.executable, "-m", "pqsample"]


def serve(configuration=CDT_ALONE):
    return SimulatedBoard(rtl_model(configuration, False, print), configuration)


def environment(**changes):
    """Never `auto`: a test must not touch a board that happens to be connected."""
    return os.environ | {"PQSAMPLE_DEVICE": "sim", "COLUMNS": "120"} | changes


def run(*arguments, env=None, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=environment(**env or {}), timeout=900, **options
    )


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores Ctrl-C, as nohup does SIGHUP, and children would inherit that.
    for ending in signal.SIGINT, signal.SIGHUP:
        signal.signal(ending, signal.default_int_handler)
    return subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, env=environment(), **pipes)


def assert_refused(result, status, *words):
    """One line, with the cause and then the cure."""
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    assert (result.returncode, len(errors)) == (status, 1), result.stderr
    assert "Traceback" not in result.stderr
    assert all(word in errors[0] for word in words), errors[0]
