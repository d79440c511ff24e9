"""The proof for a user's core, on the same text that the bench runs."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from pqsample_gateware.spec.errors import InputError

from ..catalogue.own import OwnCore
from ..text import quoted
from .circuit import Circuit
from .netlist import Netlist, read_verilog
from .proof import Proof, prove_circuit

SAMPLES = "m_axis_tdata"
INSTANCE = "core."  # of the user's module, in the one that wraps it


def prove_own(core: OwnCore, reveal: Iterable[str] = (), *, memories: bool = False) -> Proof:
    """Any further output of one bit, such as `busy`, counts as a handshake."""
    netlist = read_verilog(core.core.verilog, core.module, INSTANCE)
    flags = [name for name, port in core.bundle.ports.items() if port.direction != "input" and port.bits == 1]
    proof = prove_streams(netlist, core.top, reveal, flags, memories=memories)
    spare = core.bundle.spare_ports
    return replace(
        proof,
        tied=tuple(name for name, port in spare.items() if port.direction == "input"),
        unchecked=tuple(name for name, port in spare.items() if port.direction != "input" and port.bits > 1),
    )


def prove_streams(
    netlist: Netlist,
    top: str,
    reveal: Iterable[str] = (),
    flags: Iterable[str] = (),
    *,
    memories: bool = False,
) -> Proof:
    """The ``tdata`` of the inputs may reach no output but the samples, and none of the signals ``flags``."""
    reveals = {name: name for name in reveal}
    for name in reveals:
        if name not in netlist.signals:
            inner = [signal for signal in netlist.signals if signal.endswith(f".{name}")]
            similar = inner[:3] or get_close_matches(name, netlist.signals)
            cure = f"try {' or '.join(similar)}" if similar else "name a whole wire or register"
            raise InputError(f"{top} has no signal {quoted(name)} to reveal; {cure}")
    secrets = [name for name in netlist.inputs if name.endswith("_tdata")]
    checked = [name for name in dict.fromkeys([*netlist.outputs, *flags]) if name != SAMPLES]
    return prove_circuit(Circuit(netlist, checked), top, secrets, checked, reveals, memories=memories)
