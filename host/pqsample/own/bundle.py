"""One self-contained text of a user's core, checked as far as it can be without running it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqsample_gateware.spec.cores import own_module
from pqsample_gateware.spec.errors import InputError

from .loops import has_loop
from .ports import Shape, read_shape
from .reading import Reading, read_core
from .sources import tables_folder
from .tokens import Tokens, is_code, string_literal
from .verilator import Port
from .wrappers import for_area, for_bench

ALONE = "pqsample_alone"


@dataclass(frozen=True)
class Bundle:
    """``verilog`` ends with the module ``module``, which has the ports of ``shape``.

    ``digest`` covers what the text does, not its comments or its files' names. ``ports`` are the core's own,
    and ``used`` names the settings that it took.
    """

    verilog: str
    digest: str
    shape: Shape
    ports: dict[str, Port]
    used: set[str]

    @property
    def module(self) -> str:
        return own_module(self.digest)

    @property
    def spare_ports(self) -> dict[str, Port]:
        """Those that the bench does not know. It ties the inputs, and leaves the outputs open."""
        return {name: port for name, port in self.ports.items() if name not in self.shape.ports}


def bundle(files: Sequence[Path], top: str, settings: Mapping[str, str], sample_bits: int | None) -> Bundle:
    """For the SoC. ``settings`` are for the top module's parameters and inputs; other inputs are 0."""
    core = read_core(files, top, settings)
    shape = read_shape(top, core.found.ports, sample_bits or core.found.sample_bits)
    # The same on every machine, so that a bitstream built on one is recognized on another.
    meaning = " ".join(filter(is_code, Tokens(for_bench("core", core, shape)).all))
    meaning = meaning.replace(string_literal(str(tables_folder()))[1:-1], "")
    digest = hashlib.sha256(meaning.encode()).hexdigest()[:16]
    verilog = for_bench(own_module(digest), core, shape)
    _refuse_loop(top, core)
    return Bundle(verilog, digest, shape, core.found.ports, {*core.parameters, *core.tied})


def alone(files: Sequence[Path], top: str, settings: Mapping[str, str]) -> str:
    """For its area: the module ``ALONE``, in which inputs stay inputs unless ``settings`` tie them."""
    own = {name: value for name, value in settings.items() if name not in ("sample_bits", "patience")}
    core = read_core(files, top, own)
    ports = core.found.ports
    if "s_axis_seed_tdata" not in ports:
        read_shape(top, ports, 8)  # how a beat divides into samples is nothing to the tools
    elif ports.get("aclk") != Port("input", 1):
        raise InputError(f"{top} has no one-bit input aclk; give its clock that name")
    _refuse_loop(top, core)
    return for_area(ALONE, core)


def _refuse_loop(top: str, core: Reading) -> None:
    if core.found.loop and has_loop(for_area(ALONE, core), ALONE):
        raise InputError(f"{top} has a combinational loop, near {core.found.loop}; break it with a register")
