import random

import pytest
from migen import ClockDomain, Module, Signal

from pqsample_boards.flow.synthesis import synthesize
from pqsample_gateware.arith import Multiplier
from pqsample_gateware.blocks import WipedBy
from pqsample_gateware.verilog import emit
from support.rtl import Rtl

# Widths, signs, and the DSPs and cycles that they must take.
SHAPES = [
    (1, 1, False, True, 1, 3),
    (12, 12, False, False, 1, 3),
    (25, 18, True, True, 1, 3),
    (17, 24, False, False, 1, 3),
    (25, 17, False, False, 2, 4),
    (23, 23, True, False, 2, 4),
    (24, 50, False, True, 3, 5),
    (64, 63, False, False, 12, 7),
    (49, 35, True, True, 4, 5),
]


def bank(shapes):
    top = Module()
    multipliers = [
        Multiplier(a, b, a_signed=a_signed, b_signed=b_signed) for a, b, a_signed, b_signed, *_ in shapes
    ]
    top.submodules += multipliers
    return top, multipliers


def operand(signal, chance):
    low = -(1 << len(signal) - 1) if signal.signed else 0
    high = low + (1 << len(signal)) - 1
    return chance.choice([low, high, 0, chance.randint(low, high), chance.randint(low, high)])


def test_products_are_exact_and_on_time_under_stalls():
    top, multipliers = bank(SHAPES)
    assert [(m.dsps, m.latency) for m in multipliers] == [shape[4:] for shape in SHAPES]
    inputs = [signal for m in multipliers for signal in (m.a, m.b, m.enable)]
    rtl = Rtl(top, inputs=inputs, outputs=[m.product for m in multipliers])
    chance = random.Random(1)
    products = [[0] * m.latency for m in multipliers]
    for _ in range(2000):
        for m, history in zip(multipliers, products, strict=True):
            a, b, enabled = operand(m.a, chance), operand(m.b, chance), chance.random() < 0.7
            rtl[m.a], rtl[m.b], rtl[m.enable] = a, b, enabled
            if enabled:
                history.append(a * b)
        rtl.tick()
        for m, history in zip(multipliers, products, strict=True):
            assert rtl[m.product] == history[-m.latency] % (1 << len(m.product))


def test_each_piece_becomes_one_dsp_that_the_flow_allows(toolchain, tmp_path):
    top, multipliers = bank(SHAPES[1:])
    wipe, x, y, unmarked = Signal(), Signal(8), Signal(8), Signal(16)
    multipliers.append(WipedBy(wipe)(Multiplier(16, 16)))
    top.submodules += multipliers[-1]
    top.sync += unmarked.eq(x * y)
    top.clock_domains.cd_sys = domain = ClockDomain("sys")
    inputs = [domain.clk, domain.rst, wipe, x, y, *(m.enable for m in multipliers[::2])]
    inputs += [signal for m in multipliers for signal in (m.a, m.b)]
    outputs = [unmarked, *(m.product for m in multipliers)]
    named = (
        {f"{side}{i}": signal for i, signal in enumerate(ports)}
        for side, ports in (("i", inputs), ("o", outputs))
    )
    verilog = emit(top, "top", *named)
    assert "DSP48" not in verilog
    assert synthesize(verilog, "top", tmp_path, toolchain).resources["dsps"] == sum(
        m.dsps for m in multipliers
    )


def test_an_operand_needs_a_bit():
    with pytest.raises(ValueError, match="at least 1 bit"):
        Multiplier(0, 8)
