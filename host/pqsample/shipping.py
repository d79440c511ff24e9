"""Add a build to the shipped files, once its own bits have passed the self-test."""

from collections.abc import Callable
from dataclasses import replace

from pqsample_boards.manifest import Entry, Manifest
from pqsample_boards.sim.board import SimulatedBoard
from pqsample_boards.sim.decoded import decoded_model
from pqsample_boards.targets import find_board
from pqsample_gateware.spec.errors import ToolError

from .api import Device
from .device.channel import SIMULATED_TIMEOUT
from .device.connection import Connection
from .device.links.address import open_link


def ship(manifest: Manifest, entry: Entry, bit: bytes, on_step: Callable[[str], None]) -> Entry:
    """Returns the entry as it was recorded."""
    model, configuration = decoded_model(bit, find_board(entry.board), 0, False, on_step)
    on_step("Running the self-test on the decoded bits")
    with (
        SimulatedBoard(model, configuration) as board,
        Device(Connection(open_link(board.udp_url or board.serial_port), SIMULATED_TIMEOUT)) as device,
    ):
        checks = device.selftest()
    if failed := [check for check in checks if not check.passed]:
        raise ToolError(
            f"{entry.name} is not shipped: it fails {failed[0].name} ({failed[0].fault});"
            " `pqsample sim --bitstream` serves the file"
        )
    entry = replace(entry, selftest_checks=len(checks))
    manifest.add(entry, bit)
    return entry
