"""Names for a design's signals that do not depend on who elaborates it.

Migen guesses a signal's name from the bytecode of the whole call stack that made it, which differs between
callers and between versions of Python. Other names would give another hash of the Verilog, and other bits.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from migen import Module, Record, Signal
from migen.fhdl import tracer
from migen.fhdl.tools import list_signals, list_special_ios, list_targets

_TRACE_BACK = tracer.trace_back


@contextmanager
def unguessed() -> Iterator[None]:
    """Spare Migen that guess, which is slow for signals that are made deep in the stack."""
    tracer.trace_back = lambda name=None: [(name or "local", 0)]
    try:
        yield
    finally:
        tracer.trace_back = _TRACE_BACK


def _modules(module: Module, path: str) -> Iterator[tuple[Module, str]]:
    """Each module with its path, the innermost first."""
    for name, child in module._submodules:
        yield from _modules(child, f"{path}{name or type(child).__name__.lower().strip('_')}_")
    yield module, path


def _attributes(value: object, name: str) -> Iterator[tuple[Signal, str]]:
    if isinstance(value, Signal):
        yield value, name
    elif isinstance(value, Record):
        for field, *_ in value.layout:
            yield from _attributes(getattr(value, field), f"{name}_{field}")


def name_signals(top: Module, fragment: Any) -> None:
    """Name each signal of ``top``'s ``fragment`` as a module's attribute, or else after its driver."""
    modules = list(_modules(top, ""))
    names: dict[int, str] = {}
    for module, path in modules:
        for attribute, value in vars(module).items():
            for signal, name in _attributes(value, path + attribute):
                names.setdefault(signal.duid, name)
    for module, path in modules:
        for signal in list_targets(module._fragment):
            names.setdefault(signal.duid, f"{path}local")

    uses: Counter[str] = Counter()
    signals = list_signals(fragment) | list_special_ios(fragment, True, True, True)
    for signal in sorted(signals, key=lambda signal: signal.duid):
        if signal.name_override is None:
            name = names.get(signal.duid, "local")
            signal.name_override = f"{name}_{uses[name]}"
            uses[name] += 1
        signal.backtrace = [("named", 0)]  # or LiteX would still make a name of the stack
