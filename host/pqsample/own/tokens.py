"""Small edits to preprocessed Verilog. None moves a line, so the tools' messages point at the source."""

import re
from collections.abc import Collection, Iterator

COMMENT = r"//[^\n]*|/\*.*?\*/"
STRING = r'"(?:[^"\\\n]|\\.)*"'
NAME = r"[A-Za-z_][A-Za-z0-9_$]*"

_TOKEN = re.compile(
    rf"`(?:line|timescale) [^\n]*|{COMMENT}|{STRING}|\\\S+|[$`]?{NAME}|\s+"
    r"|'[sS]?[bodhBODH][ \t]*[\w?]+|\d\w*|.",
    re.DOTALL,
)
_LINE = re.compile(r'`line (\d+) "(.*)"')

# Names that Verilog-2005 allows and SystemVerilog does not.
SYSTEM_VERILOG_WORDS = frozenset(
    """accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte
    chandle checker class clocking const constraint context continue cover covergroup coverpoint cross dist do
    enum eventually expect export extends extern final first_match foreach global iff implements implies
    import inside int interconnect interface intersect let local logic longint matches modport nettype new
    nexttime null package packed priority program property protected pure rand randc randcase randsequence ref
    restrict return sequence shortint shortreal soft solve static string strong struct super tagged this
    throughout timeprecision timeunit type typedef union unique unique0 until untyped var virtual void weak
    wildcard with within""".split()  # noqa: SIM905
)
_SIMULATION_TASK = re.compile(
    r"\$(finish|stop|fatal|error|warning|info|fclose|dump\w+|f?(display|write|strobe|monitor)[bho]?)"
)
_OPENERS = ("(", "[", "{", "begin", "case", "casez", "casex")
_CLOSERS = (")", "]", "}", "end", "endcase")


def string_literal(text: str) -> str:
    plain = range(ord(" "), ord("~"))
    spelt = (
        chr(b) if b in plain and b not in b'"\\`' else f"\\{b:03o}" for b in text.encode(errors="replace")
    )
    return '"' + "".join(spelt) + '"'


def is_code(token: str) -> bool:
    return bool(token.strip()) and not token.startswith(("//", "/*", "`line ", "`timescale "))


class Tokens:
    """``all`` joins to the text again."""

    def __init__(self, text: str) -> None:
        self.all: list[str] = _TOKEN.findall(text)

    def __str__(self) -> str:
        return "".join(self.all)

    def code(self) -> list[int]:
        """Where in ``all`` the tokens are that mean something."""
        return [at for at, token in enumerate(self.all) if is_code(token)]

    def places(self) -> Iterator[tuple[int, str, int]]:
        """Each token's index, file and line."""
        file, line = "", 1
        for at, token in enumerate(self.all):
            if directive := _LINE.match(token):
                file, line = directive[2], int(directive[1]) - 1
            yield at, file, line
            line += token.count("\n")

    def modules(self) -> dict[str, range]:
        """The modules that are closed properly."""
        found, start, name = {}, None, ""
        code = self.code()
        words = [self.all[at] for at in code] + ["", ""]
        for number, at in enumerate(code):
            if words[number] == "module":
                start, name = at, words[number + 1 + (words[number + 1] in ("automatic", "static"))]
            elif words[number] == "endmodule" and start is not None:
                label = words[number + 1] == ":" and words[number + 2] == name
                found[name.removeprefix("\\")] = range(start, code[number + 2 * label] + 1)
                start = None
        return found

    def drop_modules_outside(self, top: str) -> None:
        """A test bench among the files would stop the synthesis."""
        modules = self.modules()
        used, unread = {top}, [top]
        while unread:
            named = {self.all[at].removeprefix("\\") for at in modules[unread.pop()]} & modules.keys()
            unread += named - used
            used |= named
        for name in modules.keys() - used:
            self._blank(modules[name])

    def rename(self, names: dict[str, str]) -> None:
        self.all = [names.get(token, token) for token in self.all]

    def read_as_verilog_2005(self, files: Collection[str]) -> None:
        """In these files, ``rand`` and ``bit`` are names."""
        for at, file, _ in self.places():
            if file in files and self.all[at] in SYSTEM_VERILOG_WORDS:
                self.all[at] = f"\\{self.all[at]} "

    def set_aside_simulation(self) -> None:
        """Drop assertions and time scales, and leave ``$display``, ``$finish`` and the like to Verilator."""
        for at, token in enumerate(self.all):
            # Whether there is a loop is for us to find out.
            if token.startswith("`timescale ") or re.match(r"/\*verilator lint_off UNOPTFLAT", token):
                self.all[at] = ""
        code = self.code()
        words = [self.all[at] for at in code] + [""]
        first = 0
        while first < len(code):
            last = first
            if words[first] in ("assert", "assume", "cover") and words[first + 1] in ("(", "property"):
                last = _statement_end(words, first)
                # After a bare assertion, an `else` is an enclosing `if`'s.
                if words[last + 1] == "else" and last > _statement_end(words, first, ends=(")",)) + 1:
                    last = _statement_end(words, last + 1)
                labelled = words[first - 1] == ":" and words[first - 3] in (
                    ";",
                    "begin",
                    "end",
                    "endproperty",
                )
                self._blank(range(code[first - 2 * labelled], code[last] + 1))
                self.all[code[last]] = ";"
            elif words[first] == "property" and "endproperty" in words[first:]:
                last = words.index("endproperty", first)
                last += 2 * (words[last + 1] == ":" and last + 2 < len(code))
                self._blank(range(code[first], code[last] + 1))
            elif _SIMULATION_TASK.fullmatch(words[first]):
                last = _statement_end(words, first)
                self.all[code[first]] = f" `ifdef VERILATOR {words[first]}"
                self.all[code[last]] += " `else begin end `endif "
            first = last + 1

    def hoist_imports(self) -> None:
        """Yosys takes an import before a module, but not in its header."""
        code = self.code()
        words = [self.all[at] for at in code] + ["", ""]
        for first in (number for number, word in enumerate(words) if word == "module"):
            last = first + 1
            while words[last + 1] == "import":
                last = _statement_end(words, last + 1)
            if imports := " ".join(words[first + 2 : last + 1]).replace(" : : ", "::"):
                self.all[code[first]] = f" `ifndef VERILATOR {imports} `endif module"
                self.all[code[first + 2]] = " `ifdef VERILATOR import"
                self.all[code[last]] += " `endif "

    def _blank(self, span: range) -> None:
        for at in span:
            if is_code(self.all[at]) or self.all[at].startswith("/*"):
                self.all[at] = "\n" * self.all[at].count("\n")


def _statement_end(words: list[str], first: int, ends: Collection[str] = (";", "end")) -> int:
    """``words`` ends with an empty one."""
    depth = 0
    for number in range(first, len(words) - 1):
        depth += (words[number] in _OPENERS) - (words[number] in _CLOSERS)
        if depth <= 0 and words[number] in ends:
            return number
    return first
