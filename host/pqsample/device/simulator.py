"""The simulated board as a device: started when first needed, and again for a core that it lacks."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from pqsample_boards.configuration import Configuration
from pqsample_boards.images import DEFAULT_IMAGE, Image, custom_image, image_with
from pqsample_boards.sim.board import ETHERNET_ROUND_TRIP, UART_TURN_ROUND, SimulatedBoard
from pqsample_boards.sim.model import rtl_model
from pqsample_boards.targets import Board
from pqsample_gateware.spec.cores import OWN, Core
from pqsample_gateware.spec.errors import DeviceError, InputError

from ..files.output import check_output
from .channel import SIMULATED_TIMEOUT
from .connection import Connection
from .links.address import open_link
from .links.base import Link

TIMED_GRACE = 120.0  # seconds; a request repeated because the machine is busy would count in the rate


class Simulator:
    """``link`` is ``sim:uart``, ``sim:udp``, or ``sim`` for the faster one that the board has."""

    def __init__(
        self, board: Board, image: Image | None, link: str, vcd: Path | None, notify: Callable[[str], None]
    ) -> None:
        if link == "sim:udp" and not board.has_mii:
            raise InputError(f"{board.name} has no MII Ethernet; use --device sim:uart")
        if vcd:
            check_output(vcd)
        self._board, self._image, self._link, self._vcd, self._notify = board, image, link, vcd, notify
        self._connection: Connection | None = None
        self._resources = ExitStack()

    def connection(self, core: Core | None) -> Connection:
        """A connection to a board that has ``core``, unless the user chose the image."""
        if self._image and core and core.name == OWN:
            raise InputError(f"the image {self._image.name} cannot hold your own core; drop --image")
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
        link = open_link(address)
        if self._vcd or any(core.name == OWN for core in configuration.image.cores):
            _watch(link, board)
        connection = self._resources.enter_context(closing(Connection(link, SIMULATED_TIMEOUT)))
        delay = UART_TURN_ROUND if address == board.serial_port else ETHERNET_ROUND_TRIP
        connection.delayed = partial(_delayed, board, link, delay)
        return connection


@contextmanager
def _delayed(board: SimulatedBoard, link: Link, delay: float) -> Iterator[float]:
    link.pace.grace = TIMED_GRACE
    try:
        with board.delays():
            yield delay
    finally:
        link.pace.grace = 0.0


def _watch(link: Link, board: SimulatedBoard) -> None:
    """Have ``link`` report the board's own failure, if it has one, in place of a link error."""

    @contextmanager
    def explained() -> Iterator[None]:
        try:
            yield
        except DeviceError as error:
            raise board.failure(1) or error from None

    vars(link).update(exchange=explained()(link.exchange), recover=explained()(link.recover))
