"""The proof that no secret reaches a handshake, and the path where one does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .circuit import Circuit, Sink
from .flow import Flow


@dataclass(frozen=True)
class Step:
    """A signal on a secret's way, and the ``source`` (FILE:LINE, or empty) that reads the one before."""

    signal: str
    source: str = ""


@dataclass(frozen=True)
class Leak:
    """A secret ``reaches`` something that it must not, by ``path``."""

    reaches: str
    path: tuple[Step, ...]


@dataclass(frozen=True)
class Reveal:
    """A secret signal that was declared public."""

    what: str
    signal: str
    bits: int


@dataclass(frozen=True)
class Proof:
    """Unless there are ``leaks``, the signals ``checked`` depend on the ``secrets`` only through ``reveals``.

    With ``memories``, so do all addresses and write enables. ``secret_nets`` of the ``nets`` carry secrets.
    Where ``arguments`` is set, the proof is for a job with those, and otherwise for any. ``tied`` are a
    user's inputs that it holds constant, and ``unchecked`` the wide outputs that may carry secrets.
    """

    design: str
    secrets: tuple[str, ...]
    checked: tuple[str, ...]
    memories: bool
    reveals: tuple[Reveal, ...]
    leaks: tuple[Leak, ...]
    nets: int
    secret_nets: int
    arguments: int | None = None
    tied: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()

    @property
    def holds(self) -> bool:
        return not self.leaks


def prove_circuit(
    circuit: Circuit,
    design: str,
    secrets: Sequence[str],
    checked: Sequence[str],
    reveals: Mapping[str, str],
    *,
    arguments: int | None = None,
    memories: bool = False,
    generated: bool = False,
) -> Proof:
    """``secrets`` names inputs, and ``checked`` any signals. ``reveals`` has a signal for each description.

    ``arguments`` holds the input of that name. A ``generated`` design is ours: it has one clock, and no
    source that anyone reads.
    """
    netlist = circuit.netlist
    signals = netlist.signals
    held = {}
    if arguments is not None:
        held = {net: arguments >> bit & 1 for bit, net in enumerate(netlist.inputs["arguments"])}
    # A floating net may be a reference into another module, which Yosys does not follow.
    sources = [*(net for name in secrets for net in netlist.inputs[name]), *circuit.floating]
    revealed = [net for name in reveals.values() for net in signals[name]]
    flow = Flow(circuit, sources, revealed, held, one_clock=generated)

    sinks = [*(Sink(name, signals[name]) for name in checked), *circuit.hazards]
    leaks: dict[str, Leak] = {}
    for sink in sinks + (circuit.accesses if memories else []):
        if sink.what not in leaks and (paths := [flow.path_to(n) for n in sink.nets if flow.is_secret(n)]):
            leaks[sink.what] = Leak(sink.what, _steps(circuit, min(paths, key=len), sink, not generated))
    used = [
        Reveal(what, name, bits)
        for what, name in reveals.items()
        if (bits := sum(map(flow.reaches, signals[name])))
    ]
    named = {net for nets in signals.values() for net in nets} & circuit.driving.keys()
    return Proof(
        design,
        tuple(secrets),
        tuple(checked),
        memories,
        tuple(used),
        tuple(leaks.values()),
        len(named),
        sum(map(flow.is_secret, named)),
        arguments,
    )


def _steps(circuit: Circuit, path: list[int], sink: Sink, with_lines: bool) -> tuple[Step, ...]:
    steps: list[Step] = []
    lines: list[str] = []

    def reach(signal: str) -> None:
        steps.append(Step(signal, next(filter(None, lines), "") if with_lines else ""))
        lines.clear()

    for net in path:
        if net not in circuit.driving:
            reach(f"{circuit.netlist.name_of(net) or 'a wire'}, which nothing drives")
            continue
        lines.append(circuit.driving[net].source)
        if name := circuit.netlist.name_of(net):
            reach(name)
    if steps[-1].signal.partition("[")[0] != sink.what:
        lines.append(sink.source)
        reach(sink.what)
    return tuple(steps)
