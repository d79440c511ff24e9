"""The simulated boards that rows are timed on."""

from collections.abc import Iterator
from contextlib import contextmanager

from pqsample.api import Device
from pqsample.device.channel import SIMULATED_TIMEOUT
from pqsample.device.connection import Connection
from pqsample.device.links.address import open_link
from pqsample_boards.configuration import Configuration
from pqsample_boards.flow.design import Design
from pqsample_boards.images import custom_image, image_with
from pqsample_boards.sim.board import SimulatedBoard
from pqsample_boards.sim.model import compile_design
from pqsample_boards.soc import elaborate
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.cores import Core

from . import digests

_DESIGNS: dict[str, Design] = {}


def _configuration(core: Core) -> Configuration:
    image = image_with(core) or custom_image(core)
    return Configuration(find_board(DEFAULT_BOARD), image)


def _design(configuration: Configuration) -> Design:
    if (key := repr(configuration)) not in _DESIGNS:
        _DESIGNS[key] = elaborate(configuration)
    return _DESIGNS[key]


def digest(core: Core) -> str:
    """Of the SoC on which ``core`` is timed."""
    configuration = _configuration(core)
    return digests.of_verilog(repr(configuration), lambda: _design(configuration).verilog)


@contextmanager
def device_with(core: Core) -> Iterator[Device]:
    """As ``connect("sim")``, but on the Verilog that was hashed, even if a source is edited meanwhile."""
    configuration = _configuration(core)
    design = _design(configuration)
    with SimulatedBoard(compile_design(design, design.verilog), configuration) as board:
        link = open_link(board.udp_url or board.serial_port)
        with Device(Connection(link, SIMULATED_TIMEOUT)) as device:
            yield device
