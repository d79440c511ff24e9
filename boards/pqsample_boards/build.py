"""Build an image for a board, and compare shipped files with their source."""

from collections.abc import Callable
from pathlib import Path

from pqsample_gateware.spec.errors import PqsampleError, ToolError

from .configuration import Configuration
from .flow.implement import implement
from .flow.tools import Toolchain
from .images import find_image
from .manifest import Entry, Manifest, sha256
from .soc import elaborate
from .targets import find_board

OnStep = Callable[[str], None]


def build(
    configuration: Configuration, folder: Path, toolchain: Toolchain, seed: int, on_step: OnStep
) -> tuple[Entry, bytes]:
    """A ``.bit`` that has passed every check of the flow, and its record. The tools work in ``folder``."""
    on_step(f"Elaborating {configuration.name}")
    design = elaborate(configuration)
    result = implement(design, folder, toolchain, seed=seed, on_step=on_step)
    entry = Entry(
        file=f"{configuration.name}.bit.xz",
        board=configuration.board.name,
        image=configuration.image.name,
        sha256=sha256(result.bit),
        clock_hz=configuration.clock_hz,
        fmax_hz=result.fmax_hz[next(iter(design.clocks))],
        clocks=result.fmax_hz,
        resources=result.resources,
        toolchain=toolchain.name,
        tools=result.tools,
        seed=seed,
        verilog_sha256=sha256(design.verilog.encode()),
    )
    return entry, result.bit


def configuration_of(entry: Entry) -> Configuration:
    return Configuration(find_board(entry.board), find_image(entry.image), entry.clock_hz)


def staleness(manifest: Manifest, entry: Entry) -> str | None:
    """Why a shipped file is not what today's source describes, or None if it is."""
    try:
        manifest.read(entry)
        verilog = elaborate(configuration_of(entry)).verilog
    except PqsampleError as error:
        return str(error)
    return None if sha256(verilog.encode()) == entry.verilog_sha256 else "the gateware has changed"


def verify(
    manifest: Manifest, entry: Entry, folder: Path, toolchain: Toolchain, on_step: OnStep
) -> str | None:
    """Build a shipped file again. Returns why the result is not the same, or None if it is."""
    installed = toolchain.versions()
    differing = [
        f"{tool} {version} (here: {installed.get(tool, 'none')})"
        for tool, version in entry.tools.items()
        if installed.get(tool) != version
    ]
    if differing:
        raise ToolError(f"{entry.name} was built with {', '.join(differing)}; only those give the same bits")
    if reason := staleness(manifest, entry):
        return reason
    rebuilt, _ = build(configuration_of(entry), folder, toolchain, entry.seed, on_step)
    return (
        None
        if rebuilt.sha256 == entry.sha256
        else f"the same source and tools gave other bits, {rebuilt.sha256}"
    )
