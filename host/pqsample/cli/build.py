"""``pqsample build``."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Option

from pqsample_boards.configuration import DEFAULT_IP, DEFAULT_MAC, Configuration
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.errors import InputError, ToolError

from ..files.text import quoted
from .common import cores, options
from .common.terminal import megahertz, note, show, show_result, steps


def build(
    mix: cores.Mix,
    board: Annotated[
        str | None,
        Option("--board", metavar="BOARD", help=f"A name, or a .py file.  [default: {DEFAULT_BOARD}]"),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="[default: build/BOARD-IMAGE.bit]")
    ] = None,
    clock: Annotated[
        str | None,
        Option("--clock", metavar="MHZ", help="Run from a PLL at this frequency.  [default: the image's]"),
    ] = None,
    baud: options.Baud = None,
    ip: Annotated[str, Option("--ip", metavar="ADDRESS", help="The board's IPv4 address.")] = DEFAULT_IP,
    mac: Annotated[str, Option("--mac", metavar="ADDRESS", help="The board's MAC address.")] = DEFAULT_MAC,
    toolchain: options.Toolchain = None,
    seed: Annotated[
        int | None,
        Option(
            "--seed",
            min=1,
            max=2**31 - 1,
            metavar="N",
            help="The placer's seed.  [default: the shipped file's, or 1]",
        ),
    ] = None,
    work: options.Work = None,
    csr_csv: options.CsrCsv = None,
    check: Annotated[
        bool, Option("--check", help="Build nothing: say which shipped files are stale.")
    ] = False,
    verify: Annotated[bool, Option("--verify", help="Build the shipped files again, and compare.")] = False,
    ship: Annotated[
        bool, Option("--ship", help="Self-test the result's bits, and put it in bitstreams/.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Make a bitstream, and fail unless it passes every check.

    --check and --verify take all shipped files, or those of the given --board and --image.
    """
    from pqsample_boards.csr_map import csr_map
    from pqsample_boards.flow.tools import find_toolchain
    from pqsample_boards.manifest import Manifest

    from ..files.output import check_output, is_stream, whole_file

    image = mix.chosen()
    clock_hz = 0 if clock is None else parse_clock(clock)
    configuration = Configuration(find_board(board or DEFAULT_BOARD), image, clock_hz, baud or 0, ip, mac)
    if check + verify + ship > 1:
        raise InputError("--check, --verify and --ship exclude each other; keep one")
    own_links = configuration != Configuration(configuration.board, image, clock_hz)
    if (check or verify or ship) and (mix.cores or mix.verilog or own_links):
        raise InputError(
            "shipped files are named images with default links;"
            " drop --core, --verilog, --baud, --ip and --mac"
        )
    if ship and configuration.board.file:
        raise InputError("only our own boards' files are shipped; drop --ship")
    if check or verify:
        sys.exit(_compare(board, mix.image, toolchain, work, rebuild=verify, as_json=as_json))

    from pqsample_boards.build import build as build_image

    tools, manifest = find_toolchain(toolchain), Manifest()
    shipped = manifest.find(configuration.board.name, image.name)
    if output is None:
        output = _make_folder(Path("build")) / f"{configuration.name}.bit"
    # Nothing lies beside a pipe.
    csr_csv = csr_csv or (None if is_stream(output) else output.with_suffix(".csr.csv"))
    if csr_csv:
        check_output(csr_csv)
        if csr_csv.resolve() == output.resolve():
            raise InputError(f"{output} would be both the bitstream and its CSR map; choose another name")
    with whole_file(output) as file, work_folder(work) as folder, steps() as step:
        entry, bit = build_image(configuration, folder, tools, seed or (shipped.seed if shipped else 1), step)
        file.write(bit)
    if csr_csv:
        with whole_file(csr_csv) as file:
            file.write(csr_map(configuration).encode())
    if ship:
        from .. import shipping

        with steps() as step:
            entry = shipping.ship(manifest, entry, bit, step)
    if as_json:
        links = {"baud": configuration.baud, "ip": ip, "mac": mac, "cores": list(map(str, image.cores))}
        show_result(
            asdict(entry) | {"file": str(output), "csr_csv": csr_csv and str(csr_csv)}, parameters=links
        )
        return
    note(", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in entry.resources.items()))
    note(f"Meets {entry.clock_hz / 1e6:g} MHz: it reaches {megahertz(entry.fmax_hz or 0)} at the slow corner")
    show(str(output))


def parse_clock(text: str) -> int:
    """Megahertz, or hertz if the number is large."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,12})?(?:e\d)?) *(m|mhz|hz)?", text.strip().lower(), re.ASCII)
    if not found or Decimal(found[1]) < 1:
        raise InputError(f"--clock must be a frequency, such as 80 or 80MHz; got {quoted(text)}")
    number = Decimal(found[1])
    return round(number if found[2] == "hz" or (not found[2] and number >= 10**6) else number * 10**6)


def _make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}; choose another path") from None
    return folder


@contextmanager
def work_folder(chosen: Path | None) -> Iterator[Path]:
    """A temporary folder outlives a failed tool, whose log the message names."""
    folder = _make_folder(chosen) if chosen else Path(tempfile.mkdtemp(prefix="pqsample-build-"))
    keep = bool(chosen)
    try:
        yield folder
    except ToolError:
        keep = True
        raise
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


class _OtherBits(ToolError):
    """Keeps the work folder, which alone can tell why."""


def _compare(
    board: str | None,
    image: str | None,
    toolchain: str | None,
    work: Path | None,
    *,
    rebuild: bool,
    as_json: bool,
) -> int:
    from pqsample_boards.build import staleness, verify
    from pqsample_boards.flow.tools import find_toolchain
    from pqsample_boards.manifest import Manifest

    manifest = Manifest()
    entries = [e for e in manifest.entries() if board in (None, e.board) and image in (None, e.image)]
    if not entries:
        raise InputError("no shipped file has that board and image; drop --board or --image")
    good, bad = ("identical", "differs") if rebuild else ("up to date", "stale")
    files = []
    for entry in entries:
        if rebuild:
            with suppress(_OtherBits), work_folder(work) as folder, steps() as step:
                reason = verify(manifest, entry, folder, find_toolchain(toolchain or entry.toolchain), step)
                if reason and (folder / "design.bit").exists():
                    reason += f"; the tools' files are in {folder}"
                    raise _OtherBits
        else:
            reason = staleness(manifest, entry)
        files.append({"file": entry.file, "state": bad if reason else good, "reason": reason})
        if not as_json:
            show(f"{entry.file}: " + (f"{bad}: {reason}" if reason else good))
    if as_json:
        show_result({"files": files})
    return int(any(file["reason"] for file in files))
