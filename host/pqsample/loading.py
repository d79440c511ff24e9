"""Load a bitstream, and reach the board that now runs it."""

import os
import time
from contextlib import suppress

from pqsample_boards import loader
from pqsample_boards.targets import Board
from pqsample_gateware.spec.errors import DeviceError, InputError

from .connection import Connection
from .device import Device
from .discovery import usb_ports
from .links.address import open_link
from .opening import device_name, only_board

RESTART_SECONDS = 5.0  # for the Ethernet PHY to negotiate
FLASH_BOOT_SECONDS = 30.0  # an FPGA reads its flash a bit at a time, on a slow and inexact clock


def load(bit: bytes, board: Board, device: str | None = None, *, flash: bool = False) -> Device:
    """``device`` is the board's UART or its address; by default, the UART of the one board on USB."""
    given = device_name(device)
    if given.split(":")[0] == "sim":
        raise InputError("a simulated board needs no loading; drop --device, or name a real board's port")
    loader.check_part(bit, board)
    name = only_board() if given == "auto" else given
    if name:
        open_link(name).close()  # a name that is wrong is refused before any board is touched
    uarts = [port for port in usb_ports() if port.is_uart]
    path = os.path.realpath(name.partition("@")[0]) if name else None
    serial_number = next((port.serial_number for port in uarts if port.device == path), None)
    if len(uarts) > 1 and not serial_number:
        raise DeviceError(f"{len(uarts)} boards are on USB; name the UART of the one to load with --device")
    loader.load(bit, board, flash=flash, serial_number=serial_number)

    deadline = time.monotonic() + RESTART_SECONDS + flash * FLASH_BOOT_SECONDS
    while time.monotonic() < deadline:
        with suppress(DeviceError):
            return _reach(name)
        time.sleep(0.2)
    try:
        return _reach(name)
    except DeviceError as error:
        cause = str(error).partition(";")[0]
        raise DeviceError(f"the bitstream is loaded, but {cause}; see docs/bring-up.md") from None


def _reach(name: str | None) -> Device:
    if found := name or only_board():
        return Device(Connection(open_link(found)))
    raise DeviceError("no board's UART is on USB (name its port with --device)")
