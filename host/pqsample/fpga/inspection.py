"""Check a bitstream's structure and timing, from its own bits."""

from collections.abc import Callable, Mapping
from pathlib import Path

from pqsample_boards.constraints import constraints_for
from pqsample_boards.flow.design import Pin
from pqsample_boards.flow.signoff.inspection import Inspection, inspect_circuit
from pqsample_boards.flow.signoff.timing import Constraints
from pqsample_boards.flow.tools import find_database
from pqsample_boards.flow.xray.decode import decode
from pqsample_boards.loader import check_part, read_bitstream
from pqsample_boards.targets import find_board
from pqsample_gateware.spec.errors import InputError

from ..files.text import quoted


def inspect(
    path: str | Path,
    *,
    board: str | None = None,
    clocks: Mapping[str, int] | None = None,
    notify: Callable[[str], None] = lambda step: None,
) -> Inspection:
    """A ``.bit`` or ``.bit.xz`` file. One that is damaged is an ``InputError``.

    The file does not say how fast its clocks run. They are those of ``board``, by default the one whose pins
    it uses, and of ``clocks``, which gives hertz by package pin.
    """
    bit, chosen = read_bitstream(Path(path)), find_board(board) if board else None
    if chosen:
        check_part(bit, chosen)
    notify("Decoding")
    circuit = decode(bit, find_database())
    ports = circuit.netlist.ports
    chosen, known = constraints_for(circuit.database.part, ports.keys(), chosen)
    pins, hertz = {pin.site: pin for pin in known.pins}, dict(known.clocks)
    inputs = sorted(site for site, port in ports.items() if port.direction != "output")
    for site, frequency in (clocks or {}).items():
        if site not in inputs:
            choice = ", ".join(inputs) or "none"
            raise InputError(f"{quoted(site)} is not an input pin of this bitstream; its inputs are {choice}")
        if frequency <= 0:
            raise InputError(f"the clock at {site} must be faster than 0 Hz")
        hertz[pins.setdefault(site, Pin(site, site, "")).port] = frequency
    notify(f"Timing, with the clocks of {chosen.name}" if chosen and known.clocks else "Timing")
    return inspect_circuit(circuit, Constraints(tuple(pins.values()), hertz))
