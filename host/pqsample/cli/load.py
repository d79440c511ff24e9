"""``pqsample load``."""

import hashlib
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pqsample_boards.images import DEFAULT_IMAGE, find_image
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.errors import InputError

from .common import options
from .common.terminal import steps
from .selftest import run_selftest


def load(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Your own .bit, in place of a shipped image.")
    ] = None,
    board: options.Board = DEFAULT_BOARD,
    image: options.Image = None,
    flash: Annotated[bool, Option("--flash", help="Write the board's flash, so that it lasts.")] = False,
    device: options.Device = None,
    force: Annotated[
        bool, Option("--force", help="Load although the running image says that it is on another board.")
    ] = False,
) -> None:
    """Put a bitstream on a board, and run the self-test."""
    from pqsample_boards.loader import read_bitstream
    from pqsample_boards.manifest import Manifest

    from ..fpga.loading import load as load_bitstream

    target, manifest = find_board(board), Manifest()
    if file and image:
        raise InputError("a file and --image both choose the bitstream; keep one")
    if file:
        bit = read_bitstream(file)
        digest = hashlib.sha256(bit).hexdigest()
        entry = next((each for each in manifest.entries() if each.sha256 == digest), None)
        if entry and entry.board != target.name:
            raise InputError(
                f"{file} is for {entry.board}, not {target.name}; name the right board with --board"
            )
    elif target.file:
        raise InputError(
            f"nothing is shipped for your board; run `pqsample build --board {board}`, and load its file"
        )
    else:
        entry = manifest.require(target.name, find_image(image or DEFAULT_IMAGE.name).name)
        bit = manifest.read(entry)
    with steps() as step:
        step(f"Loading {file or (entry and entry.name)}")
        opened = load_bitstream(
            bit, target, device, flash=flash, image=entry.image if entry else None, force=force
        )
    with opened:
        run_selftest(opened)
