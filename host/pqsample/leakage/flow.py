"""Which nets are constant, and which of the others a secret can reach."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping

from .circuit import Circuit
from .gates import Gate, Kind
from .netlist import ONE, ZERO

Values = dict[int, int]


def _forced(gate: Gate, values: Values) -> int | None:
    """A gate's output, if the ``values`` that are known settle it."""
    if gate.kind is Kind.MIX:  # a memory's has thousands of inputs, and is asked again for each
        return None
    known = [values.get(net) for net in gate.inputs]
    match gate.kind:
        case Kind.AND | Kind.OR:
            decisive = int(gate.kind is Kind.OR)
            return decisive if decisive in known else None if None in known else 1 - decisive
        case Kind.XOR:
            return None if None in known else known.count(1) % 2
        case Kind.MUX:
            select, low, high = known
            return high if select == 1 else low if select == 0 or low == high else None
    return None


def constants_now(circuit: Circuit, given: Mapping[int, int]) -> Values:
    """All that follows within a cycle from the values of some inputs and registers."""
    values = {ZERO: 0, ONE: 1, **given}
    news = list(values)
    while news:
        for net in circuit.readers.get(news.pop(), ()):
            if net not in values and (value := _forced(circuit.driving[net], values)) is not None:
                values[net] = value
                news.append(net)
    return values


def constants_always(circuit: Circuit, held: Mapping[int, int], state: Mapping[int, int]) -> Values:
    """What keeps its value in every cycle from ``state`` on, while the inputs ``held`` do.

    By induction: suppose that no register changes, and give up each value that then fails to follow.
    """
    values = constants_now(circuit, {**held, **state})
    doubted = list(state)
    while doubted:
        net = doubted.pop()
        if net in values:
            gate = circuit.driving[net]
            follows = values.get(gate.inputs[0]) if gate.kind is Kind.REGISTER else _forced(gate, values)
            if follows != values[net]:
                del values[net]
                doubted += circuit.readers.get(net, ())
    return values


class Flow:
    """Where ``secrets`` can go in any cycle, if they stop at the ``revealed`` nets.

    The inputs ``held`` never change. With ``one_clock``, the first cycle is followed by itself, so that
    a setting that is registered once counts as constant, though its register starts at another value.
    """

    def __init__(
        self,
        circuit: Circuit,
        secrets: Iterable[int],
        revealed: Collection[int] = (),
        held: Mapping[int, int] | None = None,
        *,
        one_clock: bool = False,
    ) -> None:
        self._circuit, self._revealed = circuit, frozenset(revealed)
        self._cause: dict[int, int | None] = dict.fromkeys(secrets)
        held = held or {}
        registers = {
            net: gate.inputs[0] for net, gate in circuit.driving.items() if gate.kind is Kind.REGISTER
        }
        state = {net: value for net, value in circuit.netlist.initial.items() if net in registers}
        if one_clock:
            first = constants_now(circuit, {**held, **state})
            self._spread(first, through_registers=False)
            state = {net: first[data] for net, data in registers.items() if data in first}
        self._spread(constants_always(circuit, held, state), through_registers=True)

    def reaches(self, net: int) -> bool:
        return net in self._cause

    def is_secret(self, net: int) -> bool:
        return net in self._cause and net not in self._revealed

    def path_to(self, end: int) -> list[int]:
        """The nets from a secret to ``end``."""
        path = [end]
        while (cause := self._cause[path[-1]]) is not None:
            path.append(cause)
        return path[::-1]

    def _spread(self, constants: Values, *, through_registers: bool) -> None:
        """Breadth first, which keeps the paths short."""
        cause, driving, readers = self._cause, self._circuit.driving, self._circuit.readers
        waiting = deque(cause)
        while waiting:
            if (secret := waiting.popleft()) in self._revealed:
                continue
            for net in readers.get(secret, ()):
                if net in cause or net in constants:
                    continue
                kind, inputs, _ = driving[net]
                if kind is Kind.MUX and inputs[0] in constants and inputs[1 + constants[inputs[0]]] != secret:
                    continue
                cause[net] = secret
                if through_registers or kind is not Kind.REGISTER:
                    waiting.append(net)
