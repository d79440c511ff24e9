"""The one way in which a core multiplies."""

from typing import Any, NamedTuple

from litex.gen import LiteXModule
from migen import If, Signal

# A DSP48E1 multiplies signed numbers of these widths.
WIDE_PORT = 25
NARROW_PORT = 18


class _Piece(NamedTuple):
    """Bits ``low`` up to ``high`` of an operand. Only the top piece of a signed operand has a sign."""

    low: int
    high: int
    signed: bool


class _Term(NamedTuple):
    """A signed part of the product, worth ``value`` times 2 to the power ``shift``."""

    shift: int
    value: Any


class Multiplier(LiteXModule):
    """``product = a * b``, exactly, in as few DSP blocks as the widths allow.

    Each DSP has a register of the fabric on both sides and one of its own, and none is cascaded: partial
    products are added in the fabric. The bitstream flow allows no other use of a DSP. The Verilog names no
    vendor's primitive, only the attribute ``use_dsp``.

    Ports:      ``a`` and ``b`` (in), each signed if asked; ``product`` (out), as wide as both together and
                signed if either is; ``enable`` (in, high unless driven), without which nothing moves.
    Latency:    ``latency`` enabled cycles: 3 with one DSP, and one more each time ``dsps`` doubles.
    Throughput: 1 product/cycle.
    Leakage:    timing does not depend on the operands. The domain's reset clears nothing: ``latency``
                enabled cycles with both operands at zero do.
    """

    def __init__(self, a_width: int, b_width: int, *, a_signed: bool = False, b_signed: bool = False) -> None:
        if min(a_width, b_width) < 1:
            raise ValueError(f"an operand needs at least 1 bit, got {a_width} and {b_width}")
        self.a = Signal((a_width, a_signed), name="multiplier_a")
        self.b = Signal((b_width, b_signed), name="multiplier_b")
        self.product = Signal((a_width + b_width, a_signed or b_signed), name="multiplier_product")
        self.enable = Signal(reset=1, name="multiplier_enable")

        a_pieces, b_pieces = min(
            (
                (_split(a_width, a_signed, a_port), _split(b_width, b_signed, b_port))
                for a_port, b_port in ((WIDE_PORT, NARROW_PORT), (NARROW_PORT, WIDE_PORT))
            ),
            key=lambda pieces: len(pieces[0]) * len(pieces[1]),
        )
        a_terms = [self._operand(self.a, piece) for piece in a_pieces]
        b_terms = [self._operand(self.b, piece) for piece in b_pieces]
        # Neighbours in weight are added first, which keeps the adders short.
        terms = sorted((self._multiply(a, b) for a in a_terms for b in b_terms), key=lambda term: term.shift)
        self.dsps = len(terms)
        self.latency = 3
        while len(terms) > 1:
            terms = [self._add(terms[start : start + 2]) for start in range(0, len(terms), 2)]
            self.latency += 1
        self.comb += self.product.eq(terms[0].value)

    def _register(self, value: Any, width: int, name: str) -> Any:
        register = Signal((width, True), name=f"multiplier_{name}", reset_less=True)
        self.sync += If(self.enable, register.eq(value))
        return register

    def _operand(self, operand: Any, piece: _Piece) -> _Term:
        # An unsigned piece gains a zero as its sign bit.
        width = piece.high - piece.low + (not piece.signed)
        return _Term(piece.low, self._register(operand[piece.low : piece.high], width, "operand"))

    def _multiply(self, a: _Term, b: _Term) -> _Term:
        width = len(a.value) + len(b.value)
        inside = self._register(a.value * b.value, width, "in_dsp")
        inside.attr.add(("use_dsp", "yes"))
        return _Term(a.shift + b.shift, self._register(inside, width, "partial"))

    def _add(self, terms: list[_Term]) -> _Term:
        """The sum of one or two terms, the lighter first, a cycle later."""
        low, *others = terms
        total, width = low.value, len(low.value)
        for high in others:
            total = total + (high.value << high.shift - low.shift)
            width = max(width, len(high.value) + high.shift - low.shift) + 1
        # Bits above the product's top cannot change those below.
        return _Term(low.shift, self._register(total, min(width, len(self.product) - low.shift), "sum"))


def _split(width: int, signed: bool, port: int) -> list[_Piece]:
    """The pieces of an operand for a signed port of ``port`` bits."""
    pieces, low = [], 0
    while width - low > port - (not signed):
        pieces.append(_Piece(low, low + port - 1, False))
        low += port - 1
    return [*pieces, _Piece(low, width, signed)]
