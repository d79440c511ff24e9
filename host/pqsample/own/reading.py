"""Compile a user's files, and settle which of the given settings are parameters and which are inputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqsample_gateware.spec.errors import InputError

from ..text import quoted
from .sources import Sources
from .tokens import NAME, Tokens, is_code, string_literal
from .verilator import CompileError, Elaboration, elaborate, preprocess

# The SoC's and the area wrapper's names, Verilator's, and any that could be a Xilinx primitive's.
_CLASHING = re.compile(r"pqsample|pqsample_alone|[A-Z][A-Z0-9_]*")
_WHOLE = re.compile(r"[+-]?(\d{1,310}|0[xX][0-9a-fA-F]{1,256})", re.ASCII)
_LITERAL = re.compile(r"\d*'[sS]?[bodhBODH][0-9a-fA-F_]+|[+-]?(\d+\.\d+|\d+(\.\d+)?[eE][+-]?\d+)", re.ASCII)
_DRIVEN = re.compile(r"aclk|aresetn|zeroize|s_axis_rand_t(data|valid|keep|last)|m_axis_tready")


class UnknownSetting(InputError):
    """``names`` are neither parameters of the module nor spare inputs."""

    def __init__(self, message: str, names: set[str]) -> None:
        super().__init__(message)
        self.names = names


@dataclass(frozen=True)
class Reading:
    """``text`` has the top module under the name ``module``. ``parameters`` are in Verilog."""

    text: str
    module: str
    parameters: dict[str, str]
    tied: dict[str, int]
    found: Elaboration
    sample_bits: int | None


def read_core(files: Sequence[Path], top: str, settings: Mapping[str, str]) -> Reading:
    """Each setting must be a parameter or an input of ``top``; but ``nonce`` may be the generator's."""
    for name in (top, *settings):
        if not re.fullmatch(NAME, name):
            raise InputError(
                f"{quoted(name)} is not a plain Verilog name; use letters, digits and underscores"
            )
    sources = Sources(files)
    module, tokens, parameters, found = _compile(sources, preprocess(sources), top, settings)
    free = [
        name
        for name, port in found.ports.items()
        if port.direction == "input" and not _DRIVEN.fullmatch(name)
    ]
    if unknown := settings.keys() - parameters.keys() - {*free, "nonce"}:
        inputs = f"; its spare inputs are {', '.join(free)}" if free else ""
        raise UnknownSetting(
            f"{top} has no parameter or spare input {quoted(min(unknown))}{inputs}; correct the -p", unknown
        )
    tied = {name: _tie(name, settings[name], found.ports[name].bits) for name in free if name in settings}
    # Our own exports give the width of a sample in their header.
    header = rf"^// Module {re.escape(top)}:.*\n(?://.*\n)*?//.* m_axis_tdata.* samples of (\d+) bits"
    exported = re.search(header, sources.text, re.MULTILINE)
    sample_bits = found.sample_bits or (int(exported[1]) if exported else None)
    return Reading(str(tokens), module, parameters, tied, found, sample_bits)


def _compile(
    sources: Sources, text: str, top: str, settings: Mapping[str, str]
) -> tuple[str, Tokens, dict[str, str], Elaboration]:
    """Only the compiler knows which settings are parameters, and which files are not SystemVerilog."""
    loads = "$readmem" in text
    parameters = {name: _literal(sources, settings[name], loads) for name in sorted(settings)}
    as_system_verilog: dict[str, CompileError] = {}
    while True:
        inner, tokens = _prepare(sources, text, top, as_system_verilog)
        try:
            found = elaborate(sources, str(tokens), inner, parameters)
        except CompileError as error:
            unknown = error.complaint.partition("were not found in the design:")[2].split()
            if parameters.keys() & unknown:
                parameters = {name: value for name, value in parameters.items() if name not in unknown}
                continue
            if "--top-module" in error.complaint:
                names = ", ".join(Tokens(text).modules()) or "none"
                raise InputError(
                    f"there is no module {top} in these files, which have {names}; change --top"
                ) from None
            if not re.match("syntax error|Unsupported|Unexpected", error.complaint):
                raise
            if first := as_system_verilog.get(error.alias):
                # It fails in both languages. The one that got further is the one that it is written in.
                raise max(first, error, key=lambda each: each.line) from None
            if error.alias.endswith((".sv", ".svh")):
                raise
            as_system_verilog[error.alias] = error
        else:
            return inner, tokens, parameters, found


def _prepare(sources: Sources, text: str, top: str, old_files: Mapping[str, object]) -> tuple[str, Tokens]:
    """The text as the tools will read it, and the name of ``top`` in it."""
    tokens = Tokens(text)
    tokens.read_as_verilog_2005(old_files)
    modules = tokens.modules()
    if top in modules:
        tokens.drop_modules_outside(top)
    renamed = {name: f"{name}_of_user" for name in modules if _CLASHING.fullmatch(name)}
    tokens.rename(renamed)
    if "$readmemh" in tokens.all or "$readmemb" in tokens.all:
        _keep_tables(sources, tokens)
    tokens.set_aside_simulation()
    tokens.hoist_imports()
    return renamed.get(top, top), tokens


def _keep_tables(sources: Sources, tokens: Tokens) -> None:
    """Any string may be a table's name, since it often reaches ``$readmemh`` as a parameter."""
    before = ["", ""]
    for at, alias, line in tokens.places():
        token = tokens.all[at]
        if token.startswith('"'):
            if path := sources.find(token[1:-1], sources.paths.get(alias)):
                tokens.all[at] = sources.keep_table(path)
            elif before[0].startswith("$readmem"):
                raise InputError(
                    f"{sources.where(alias, line)}: cannot find the table {token}; put it beside that file"
                )
        if is_code(token):
            before = [before[1], token]


def _literal(sources: Sources, value: str, loads_tables: bool) -> str:
    """A parameter's value as Verilog. What is not a number is a string."""
    if _WHOLE.fullmatch(value):
        number = _whole(value)
        bits = max(64, number.bit_length() + 1)
        return str(number) if abs(number) < 1 << 31 else f"{bits}'sh{number % (1 << bits):x}"
    if _LITERAL.fullmatch(value):
        return value
    value = value.removeprefix('"').removesuffix('"')
    path = sources.find(value, None) if loads_tables else None
    return sources.keep_table(path) if path else string_literal(value)


def _whole(text: str) -> int:
    return int(text, 16 if "x" in text.lower() else 10)


def _tie(name: str, value: str, bits: int) -> int:
    if _WHOLE.fullmatch(value) and -(1 << bits - 1) <= _whole(value) < 1 << bits:
        return _whole(value)
    raise InputError(f"the input {name} takes a whole number of {bits} bits, got {quoted(value)}")
