"""A core with AXI4-Stream ports, which is an export as it stands and the heart of one with a bus."""

from collections.abc import Iterator, Mapping

from pqsample_gateware.engine import Engine, make_engine
from pqsample_gateware.export.axi import AxiCore
from pqsample_gateware.export.origins import Origins
from pqsample_gateware.masking.keccak import MaskedKeccak
from pqsample_gateware.naming import unguessed
from pqsample_gateware.prng.keccak import Keccak
from pqsample_gateware.spec.cores import SAMPLE_BITS

from .header import blocks_of, header, port_notes
from .instances import Instance, print_with
from .limits import limits_of
from .plan import make_plan, port_of
from .vectors import Vector, vectors

_NOT_LINTED = ("WIDTH", "UNUSED", "UNDRIVEN")


class StreamCore:
    """``notes`` explains each port. ``reveals``: what the checks of a job's input tell of it."""

    def __init__(self, name: str, top: str, parameters: Mapping[str, object]) -> None:
        self.top = top
        self.plan = plan = make_plan(name, parameters)
        self.limits = limits = limits_of(plan)
        origins = Origins()
        with origins.recording(), unguessed():
            self.engine = engine = make_engine(plan.entry.core)
            self.wiring = wiring = plan.wiring(engine)
            core = AxiCore(engine, wiring, limits)
        # With no generator, an input that only shapes the generator's message would lead nowhere.
        optional = [port_of(setting) for setting in plan.open_settings]
        # The ports alone do not tell `--verilog` how many samples share a beat.
        facts = {SAMPLE_BITS: wiring.sample_bits}
        self.printed = print_with(core, top, list(_foreign(engine, top)), origins, optional, facts)
        self.has_keccak = any(isinstance(block, Keccak | MaskedKeccak) for block in blocks_of(core))
        self.reveals = core.job.checks.reveals if core.job.can_refuse else {}
        self.notes = port_notes(plan, wiring, limits, core, self.printed)
        self.verilog = header(plan, wiring, core, self.printed, top, self.notes) + self.printed.verilog

    def vectors(self) -> list[Vector]:
        return vectors(self.plan, self.limits)

    @property
    def setting_places(self) -> dict[str, range]:
        """The ports that are read at a job's start, and the bits that each has when all are joined."""
        wanted = [*map(port_of, self.plan.open_settings), "count"]
        places, used = {}, 0
        for port, width in self.printed.ports.items():
            if port in wanted:
                places[port] = range(used, used := used + width)
        return places


def _foreign(engine: Engine, top: str) -> Iterator[Instance]:
    """The Verilog in the engine that is another project's."""
    for module in engine.foreign:
        module.detach()
        # Generated code leaves widths loose and signals unused or undriven.
        quiet = "".join(f"// verilator lint_off {warning}\n" for warning in _NOT_LINTED)
        text = f"// verilator lint_save\n{quiet}{module.verilog(top)}// verilator lint_restore\n"
        pins = {**module.inputs, **module.outputs}
        yield Instance(f"{top}_{module.top}", module.top.lower(), pins, module.inputs, "clk", text)
