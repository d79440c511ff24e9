"""The boards. Each other file here defines one, as ``BOARD``, and is named after it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules

from pqsample_gateware.spec.errors import InputError

DEFAULT_BOARD = "arty-a7-100t"
OSCILLATOR_HZ = 100_000_000
TRIGGER_PIN, CLOCK_PIN = 2, 4  # on the Pmod, for an oscilloscope


@dataclass(frozen=True)
class Board:
    """``platform`` is the module of litex-boards that has the pins: ``clk100``, ``serial`` and four LEDs.

    ``loader`` is the board's name in openFPGALoader, and ``pmod`` the connector of the capture pins.
    """

    name: str
    part: str
    platform: str
    loader: str
    has_mii: bool = False
    platform_options: Mapping[str, str] = field(default_factory=dict)
    pmod: str = "pmoda"


def board_names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in iter_modules(__path__))


def find_board(name: str) -> Board:
    if name not in board_names():
        raise InputError(f"there is no board {name!r}; choose from {', '.join(board_names())}")
    board: Board = import_module(f"{__name__}.{name.replace('-', '_')}").BOARD
    return board
