"""Checked reads and once-only commands, over a link that loses and corrupts both."""

import secrets
import struct
import time
import zlib
from dataclasses import dataclass

from pqsample_gateware.spec.errors import DeviceError
from pqsample_gateware.spec.protocol import (
    ADDRESS,
    COMMAND,
    MAGIC,
    MAX_FRAME_WORDS,
    POINTER_BITS,
    STATUS,
    VERSION,
    Kind,
    Region,
    Register,
)

from .links.base import Link, LinkError, Write

TIMEOUT = 4.0  # seconds without a good reply, after which a link is dead
SIMULATED_TIMEOUT = 20.0  # a dead simulation is noticed at once, so silence only means a busy machine
SILENT_TRIES = 8
NOISY_TRIES = 50
MOST_REFUSALS = 200
SHORTEST_BURST = 8


@dataclass(frozen=True)
class Status:
    """The fields of ``STATUS``."""

    token: int
    sequence: int
    produced: int
    running: int
    simulated: int
    spare: int
    input_room: int
    stream_room: int
    samples: int
    cycles: int
    clock: int
    disturbed: int = 0


@dataclass(frozen=True)
class Command:
    kind: Kind
    payload: bytes = b""
    acknowledged: int = 0

    def encode(self, token: int, sequence: int) -> Write:
        body = self.payload
        acknowledged = self.acknowledged % (1 << POINTER_BITS)
        header = COMMAND.encode(
            token=token, sequence=sequence, acknowledged=acknowledged, length=len(body) // 8, kind=self.kind
        )
        return Write(ADDRESS.pack(region=Region.COMMAND), header + body + _crc(header + body))


def _crc(data: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(data))


def _burst(region: Region, position: int, words: int) -> tuple[int, int]:
    """The first address and the length of the frame that holds these words."""
    length = STATUS.size // 4 + words + 1
    return ADDRESS.pack(region=region, position=position, offset=256 - length), length


class _Deadline:
    """Ends a run of failures once it is both long and many: a slow link makes few tries in any time."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._tries = self._silent_tries = 0

    def spent(self, *, heard: bool) -> bool:
        self._tries += 1
        self._silent_tries = 0 if heard else self._silent_tries + 1
        many = self._silent_tries >= SILENT_TRIES or self._tries >= NOISY_TRIES
        return many and time.monotonic() > self._deadline


class Channel:
    """``status`` is the device's, as of the last frame. ``burst`` is the number of words that a frame or
    a command should carry: it shrinks on a noisy link, where short ones get through.
    """

    def __init__(self, link: Link, timeout: float = TIMEOUT) -> None:
        self.link = link
        self.burst = MAX_FRAME_WORDS
        self._timeout = timeout
        self._token: int | None = None
        self._acknowledged = 0
        self._identify()
        self.status, _ = self._frame(None, Region.OUTPUT, 0, 0)
        if self.status.simulated:
            self._timeout = SIMULATED_TIMEOUT

    def abort(self, kind: Kind = Kind.ABORT) -> None:
        """Take charge of the device, and wipe whatever it was doing."""
        token, self._token = secrets.randbits(32), None
        for _ in range(MOST_REFUSALS):
            # The sequence number comes from the device, so a dead client's last command cannot lock us out.
            self.status, _ = self._frame(
                Command(kind).encode(token, self.status.sequence), Region.OUTPUT, 0, 0
            )
            if self.status.token == token:
                self._token, self._acknowledged = token, 0
                return
        raise self._refused()

    def transact(self, command: Command | None, region: Region, position: int, words: int) -> bytes:
        """See ``command`` obeyed exactly once, and read up to ``words`` words; fewer on a noisy link."""
        sequence = self.status.sequence
        write = None
        if command:
            assert self._token is not None, "abort first"
            write, self._acknowledged = command.encode(self._token, sequence), command.acknowledged
        for _ in range(MOST_REFUSALS):
            self.status, data = self._frame(write, region, position, words)
            if self._token not in (None, self.status.token):
                self._token = None
                raise LinkError(
                    f"{self.link.name} was reset, or another program took it over; run the command again"
                )
            if not write or self.status.sequence != sequence:
                return data
            self._shrink()
        raise self._refused()

    def transact_twice(self, command: Command | None, region: Region, position: int, words: int) -> bytes:
        """``transact`` with two frames in flight, for more than a ``burst`` of words that will not change."""
        first = self.burst
        second = min(words - first, first)
        self.link.read_ahead(*_burst(region, position + first, second))
        data = self.transact(command, region, position, first)
        if len(data) == 4 * first:
            status = self.status
            data += self.transact(None, region, position + first, second)
            if self.status.clock < status.clock:  # it overtook the first, and perhaps the command
                self.status = status
        return data

    def control(self, kind: Kind) -> None:
        """Pause or resume, and leave the rings as they are."""
        self.transact(Command(kind, acknowledged=self._acknowledged), Region.OUTPUT, 0, 0)

    @property
    def in_charge(self) -> bool:
        return self._token is not None

    def read(self, region: Region, position: int, words: int) -> bytes:
        """Any number of words."""
        data = bytearray()
        while (done := len(data) // 4) < words:
            data += self.transact(None, region, position + done, words - done)
        return bytes(data)

    def _frame(self, write: Write | None, region: Region, position: int, words: int) -> tuple[Status, bytes]:
        deadline = _Deadline(self._timeout)
        while True:
            address, length = _burst(region, position, min(words, self.burst))
            try:
                reply = self.link.exchange(write, address, length)
            except DeviceError:
                self._token = None
                raise
            if len(reply) == 4 * length and _crc(struct.pack("<I", address) + reply[:-4]) == reply[-4:]:
                self.burst = min(self.burst + self.burst // 4, MAX_FRAME_WORDS)
                return Status(**STATUS.decode(reply)), reply[STATUS.size : -4]
            if deadline.spent(heard=bool(reply)):
                self._token = None
                fault = "answers, but every reply is corrupt" if reply else "has stopped answering"
                raise LinkError(f"{self.link.name} {fault}; check the cable and the board's power")
            self._shrink()
            self.link.recover()
            write = None  # the status will tell whether it arrived

    def _identify(self) -> None:
        """Other products look the same on USB, so nothing is written until the magic number is read."""
        deadline = _Deadline(self._timeout)
        versions = []
        while True:
            reply = self.link.exchange(None, Register.MAGIC, 2)
            magic, version = struct.unpack("<II", reply) if len(reply) == 8 else (0, 0)
            if (magic, version) == (MAGIC, VERSION):
                return
            if magic == MAGIC:
                versions.append(version)
                if versions.count(version) == 3:  # once could be noise
                    raise DeviceError(
                        f"{self.link.name} speaks protocol {version} and this pqsample knows {VERSION};"
                        " upgrade pqsample, or run `pqsample load`"
                    )
            if deadline.spent(heard=False):
                raise DeviceError(f"no pqsample device answers on {self.link.name}; {self.link.silence_cure}")
            self.link.recover()
            if magic != MAGIC:
                self.link.search()

    def _shrink(self) -> None:
        self.burst = max(self.burst // 2, SHORTEST_BURST)

    def _refused(self) -> LinkError:
        self._token = None
        return LinkError(
            f"{self.link.name} receives no command intact; check the cable, or lower the baud rate"
        )
