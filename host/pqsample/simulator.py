"""The simulated board as a device: started when first needed, and again for a core that it lacks."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from pqsample_boards.configuration import Configuration
from pqsample_boards.images import DEFAULT_IMAGE, Image, custom_image, image_with
from pqsample_boards.sim.board import SimulatedBoard
from pqsample_boards.sim.model import rtl_model
from pqsample_boards.targets import Board
from pqsample_gateware.spec.cores import Core
from pqsample_gateware.spec.errors import InputError

from .connection import Connection
from .links.address import open_link

PATIENCE = 20.0  # seconds; its death is noticed at once, so silence only means a busy machine


class Simulator:
    """``link`` is ``sim:uart``, ``sim:udp``, or ``sim`` for the faster one that the board has."""

    def __init__(
        self, board: Board, image: Image | None, link: str, vcd: Path | None, notify: Callable[[str], None]
    ) -> None:
        if link == "sim:udp" and not board.has_mii:
            raise InputError(f"{board.name} has no MII Ethernet; use --device sim:uart")
        self._board, self._image, self._link, self._vcd, self._notify = board, image, link, vcd, notify
        self._connection: Connection | None = None
        self._resources = ExitStack()

    def connection(self, core: Core | None) -> Connection:
        """A connection to a board that has ``core``, unless the user chose the image."""
        running = self._connection
        if running and (self._image or not core or running.description.engine_number(core) is not None):
            return running
        self.close()
        image = self._image or (image_with(core) or custom_image(core) if core else DEFAULT_IMAGE)
        self._connection = self._start(Configuration(self._board, image))
        return self._connection

    def close(self) -> None:
        self._connection = None
        self._resources.close()

    def _start(self, configuration: Configuration) -> Connection:
        model = rtl_model(configuration, self._vcd is not None, self._notify)
        board = self._resources.enter_context(SimulatedBoard(model, configuration, vcd=self._vcd))
        address = board.udp_url if board.udp_url and self._link != "sim:uart" else board.serial_port
        return self._resources.enter_context(closing(Connection(open_link(address), PATIENCE)))
