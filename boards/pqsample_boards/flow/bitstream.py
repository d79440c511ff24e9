"""Configuration bits to a ``.bit`` file, and back."""

import re
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from pqsample_gateware.spec.errors import ToolError

from .assembler import format_frames
from .bitfile import read_header
from .database import ConfigBit, Database
from .run import run_tool
from .tools import Toolchain

_SECONDS = 300


def make_bitstream(
    bits: Set[ConfigBit], name: str, part: str, database: Database, folder: Path, toolchain: Toolchain
) -> bytes:
    """A ``.bit`` file with exactly ``bits`` set, and nothing in it that tells when or where it was made."""
    (folder / "design.frames").write_text(format_frames(bits))
    command: list[str | Path] = [toolchain.frames2bit, "--part_file", database.part_file, "--part_name", part]
    command += ["--frm_file", "design.frames", "--output_file", "unchecked.bit"]
    run_tool(command, folder / "xc7frames2bit.log", seconds=_SECONDS)
    stamped = (folder / "unchecked.bit").read_bytes()
    header = replace(read_header(stamped), design=name, date="1970/01/01", time="00:00:00")
    bit = header.to_bytes() + stamped[-header.length :]
    check_read_back(bit, bits, database, folder, toolchain)
    return bit


def check_read_back(
    bit: bytes, expected: Set[ConfigBit], database: Database, folder: Path, toolchain: Toolchain
) -> None:
    """Raise `ToolError`, naming a tile, unless the file ``bit`` has exactly the ``expected`` bits set."""
    copy, listing = folder / "unchecked.bit", folder / "read-back.bits"
    copy.write_bytes(bit)
    listing.unlink(missing_ok=True)
    command: list[str | Path] = [toolchain.bitread, "--part_file", database.part_file]
    run_tool([*command, "-z", "-y", "-o", listing.name, copy.name], folder / "bitread.log", seconds=_SECONDS)
    found = {
        ConfigBit(int(frame, 16), 32 * int(word) + int(index))
        for frame, word, index in re.findall(r"bit_(\w{8})_(\d+)_(\d+)", listing.read_text())
    }
    if wrong := found ^ set(expected):
        first = min(wrong)
        raise ToolError(
            f"the .bit differs from the assembled frames in {len(wrong)} bit(s), first in "
            f"{_tiles_at(first, database)} (frame 0x{first.frame:08x}, bit {first.position}); "
            "install the toolchain again"
        )
    copy.unlink()


def _tiles_at(bit: ConfigBit, database: Database) -> str:
    """The tiles whose frames and words include ``bit``: a logic tile shares them with its switch box."""
    names = [
        name
        for name, tile in database.tiles.items()
        for place in tile["bits"].values()
        if 0 <= bit.frame - int(place["baseaddr"], 16) < place["frames"]
        and 0 <= bit.position // 32 - place["offset"] < place["words"]
    ]
    return " or ".join(names) or "no tile"
