"""Terms and statements as Verilog-2001."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from .logic import Assign, Statement
from .terms import Term, bits, wire

INDENT = "    "
COLUMNS = 110


def declared(kind: str, name: str, width: int) -> str:
    return f"{kind} [{width - 1}:0] {name}" if width > 1 else f"{kind} {name}"


def literal(value: int, width: int) -> str:
    return f"{width}'d{value}" if value < 10 else f"{width}'h{value:x}"


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (INDENT + line if line else line for line in lines)


def folded(line: str) -> str:
    """Tools limit the length of a line."""
    if len(line) <= COLUMNS:
        return line
    margin = " " * (len(line) - len(line.lstrip())) + 2 * INDENT
    return textwrap.fill(
        line, COLUMNS, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )


def _select(whole: Term, low: int, width: int) -> str:
    if width == whole.width:
        return whole.name
    return f"{whole.name}[{low + width - 1}:{low}]" if width > 1 else f"{whole.name}[{low}]"


class Writer:
    """Notes which bits are read. Verilog slices only names, so it also makes ``parts``: wires to slice."""

    def __init__(self) -> None:
        self.parts: dict[Term, tuple[Term, str]] = {}
        self._read: dict[str, int] = defaultdict(int)

    def expression(self, term: Term) -> str:
        text = self._operand(term)
        return text[1:-1] if text.startswith("(") else text

    def statements(self, statements: Iterable[Statement], becomes: str) -> Iterator[str]:
        for statement in statements:
            if isinstance(statement, Assign):
                target, low, value = statement
                yield f"{_select(target, low, value.width)} {becomes} {self.expression(value)};"
                continue
            test, arms = statement
            bodies = {key: list(self.statements(arm, becomes)) for key, arm in arms.items()}
            if test.width == 1 and arms.keys() == {1, None}:
                yield f"if ({self.expression(test)}) begin"
                yield from indented(bodies[1])
                if bodies[None]:
                    yield "end else begin"
                    yield from indented(bodies[None])
                yield "end"
                continue
            yield f"case ({self.expression(test)})"
            for key, body in bodies.items():
                label = "default" if key is None else literal(key, test.width)
                if len(body) > 1:
                    yield from indented([f"{label}: begin", *indented(body), "end"])
                elif body or key is None or bodies[None]:
                    yield f"{INDENT}{label}: {''.join(body) or ';'}"
            yield "endcase"

    def unread(self, whole: Term) -> Iterator[str]:
        """The runs of a wire's bits that nothing written so far reads."""
        mask = self._read[whole.name]
        for is_read, run in groupby(range(whole.width), lambda bit: mask >> bit & 1):
            if not is_read:
                low, *others = run
                yield self.expression(bits(whole, low, len(others) + 1))

    def _operand(self, term: Term) -> str:
        if term.is_constant:
            return literal(term.value, term.width)
        if term.op in ("wire", "bits"):
            whole = self._named(term.args[0] if term.args else term)
            self._read[whole.name] |= (1 << term.width) - 1 << term.value
            return _select(whole, term.value, term.width)
        args = [self._operand(arg) for arg in term.args]
        match term.op:
            case "cat":
                return "{" + ", ".join(reversed(args)) + "}"
            case "repeat":
                return f"{{{term.width // term.args[0].width}{{{args[0]}}}}}"
            case "~":
                return f"(~{args[0]})"
            case "any":
                return f"(|{args[0]})"
            case "?":
                return "({} ? {} : {})".format(*args)
        # The braces keep an unsigned context from taking the sign away again.
        if term.signed and term.op == ">>":
            return f"{{$signed({args[0]}) >>> {args[1]}}}"
        if term.signed:
            return f"{{$signed({args[0]}) {term.op} $signed({args[1]})}}"
        return f"({args[0]} {term.op} {args[1]})"

    def _named(self, term: Term) -> Term:
        if term.op == "wire":
            return term
        if term not in self.parts:
            text = self.expression(term)
            self.parts[term] = wire(f"part{len(self.parts)}", term.width), text
        return self.parts[term][0]
