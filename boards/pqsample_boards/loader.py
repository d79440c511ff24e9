"""Put a bitstream on a board, with openFPGALoader."""

import lzma
import subprocess
import tempfile
from pathlib import Path

from pqsample_gateware.spec.errors import DeviceError, InputError

from .flow.bitfile import read_header
from .packages import require
from .targets import Board

LARGEST_FILE = 1 << 25  # bytes; the largest Artix-7 needs 10 MB
TIME_LIMIT_SECONDS = 600
_XZ_MAGIC = b"\xfd7zXZ"


def read_bitstream(path: Path) -> bytes:
    """A ``.bit`` file, which may be compressed with xz."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if data.startswith(_XZ_MAGIC):
            data = lzma.LZMADecompressor().decompress(data, LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    except lzma.LZMAError:
        raise InputError(f"{path} is a damaged xz file; copy it again") from None
    if len(data) > LARGEST_FILE:
        raise InputError(f"{path} is over the limit of {LARGEST_FILE >> 20} MiB; give an Artix-7 .bit file")
    return data


def check_part(bit: bytes, board: Board) -> None:
    header = read_header(bit)
    if not header.is_for(board.part):
        raise InputError(
            f"the bitstream is for the {header.part}, and {board.name} has the {board.part};"
            " name the right board with --board, or build for this one"
        )


def load(bit: bytes, board: Board, *, flash: bool = False, serial_number: str | None = None) -> None:
    """Configure the FPGA until power is lost, or with ``flash`` for good. ``serial_number`` picks a board."""
    check_part(bit, board)
    command = [require("openFPGALoader"), "-b", board.loader]
    command += ["--write-flash", "--verify"] if flash else []
    command += ["--ftdi-serial", serial_number] if serial_number else []
    with tempfile.TemporaryDirectory(prefix="pqsample-") as folder:
        path = Path(folder) / "image.bit"
        path.write_bytes(bit)
        try:
            done = subprocess.run(
                [*command, str(path)],
                capture_output=True,
                text=True,
                errors="replace",
                timeout=TIME_LIMIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise DeviceError("openFPGALoader did not finish; plug the board in again and retry") from None
    if done.returncode:
        said = "; ".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-2:])
        raise DeviceError(
            f"openFPGALoader failed ({said}); connect the board's USB port, and on Linux install"
            " openFPGALoader's udev rule, 99-openfpgaloader.rules, and join the group plugdev"
        )
