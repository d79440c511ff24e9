"""Everything that decides a SoC's Verilog."""

import ipaddress
import re
from dataclasses import dataclass

from pqsample_gateware.spec.errors import InputError
from pqsample_gateware.spec.protocol import DEFAULT_BAUD

from .images import Image
from .pll import pll_dividers
from .targets import OSCILLATOR_HZ, Board

DEFAULT_IP = "192.168.1.50"
DEFAULT_MAC = "02:70:71:73:00:01"  # locally administered
BAUDS = range(9600, 12_000_001)
BAUD_TOLERANCE = 0.02
CLOCKS_PER_BIT = 8  # fewer leave the receiver no margin
# Slower, and the SoC could not empty the Ethernet stack as fast as the wire fills it.
CLOCKS_HZ = range(25_000_000, 400_000_001)


def _nearest_baud(baud: int) -> int:
    """An FT2232H divides 12 MHz by 1, by 1.5, or by any number of eighths from 2 upwards."""
    eighths = (8, 12, max(16, round(8 * BAUDS[-1] / baud)))
    return min((round(8 * BAUDS[-1] / each) for each in eighths), key=lambda rate: abs(rate - baud))


@dataclass(frozen=True)
class Configuration:
    board: Board
    image: Image
    clock_hz: int = OSCILLATOR_HZ
    baud: int = DEFAULT_BAUD
    ip: str = DEFAULT_IP
    mac: str = DEFAULT_MAC

    def __post_init__(self) -> None:
        if self.clock_hz not in CLOCKS_HZ:
            raise InputError(f"the clock must be from 25 to 400 MHz, got {self.clock_hz / 1e6:g} MHz")
        pll_dividers(self.clock_hz)
        fastest = min(BAUDS[-1], self.clock_hz // CLOCKS_PER_BIT)
        if not BAUDS[0] <= self.baud <= fastest:
            raise InputError(
                f"the baud rate must be from {BAUDS[0]} to {fastest} at this clock, got {self.baud}"
            )
        if abs((nearest := _nearest_baud(self.baud)) / self.baud - 1) > BAUD_TOLERANCE:
            raise InputError(f"the board's USB chip cannot make {self.baud} baud; the nearest is {nearest}")
        try:
            address = ipaddress.IPv4Address(self.ip)
        except ValueError:
            raise InputError(f"{self.ip!r} is not an IPv4 address; write it like {DEFAULT_IP}") from None
        if address.is_multicast or address.is_loopback or address.is_unspecified or address.is_reserved:
            raise InputError(f"{self.ip} cannot belong to a board; choose one like {DEFAULT_IP}")
        if not re.fullmatch(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}", self.mac, re.IGNORECASE):
            raise InputError(f"{self.mac!r} is not a MAC address; write it like {DEFAULT_MAC}")
        if self.mac_number >> 40 & 1 or not self.mac_number:
            raise InputError(f"{self.mac} is not one station's address; start it with 02")
        if not self.board.has_mii and (self.ip, self.mac) != (DEFAULT_IP, DEFAULT_MAC):
            raise InputError(f"{self.board.name} has no MII Ethernet; drop --ip and --mac")

    @property
    def name(self) -> str:
        return f"{self.board.name}-{self.image.name}"

    @property
    def mac_number(self) -> int:
        return int(re.sub("[:-]", "", self.mac), 16)
