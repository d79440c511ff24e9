"""The export's printer against LiteX's, on random designs: both texts side by side under Icarus."""

import operator
import random

import pytest
from migen import Array, Case, Cat, ClockDomain, Constant, If, Memory, Module, Mux, Replicate, Signal

from pqsample_gateware.export.printer import print_module
from pqsample_gateware.verilog import emit
from support.icarus import lint, simulate

BINARY = [
    getattr(operator, name)
    for name in ["add", "sub", "mul", "and_", "or_", "xor", "eq", "ne", "lt", "le", "gt", "ge"]
]
INPUTS = [(1, False), (1, True), (3, False), (4, True), (5, False), (9, True), (12, False), (67, False)]


class Design(Module):
    def __init__(self, seed):
        self._chance = chance = random.Random(seed)
        self.inputs = {f"in{number}": Signal(shape) for number, shape in enumerate(INPUTS)}
        self.reset = self.inputs["reset"] = Signal()
        self.outputs = {}
        # The last is never driven, so it is a constant that the printer must fold.
        self._known = [*self.inputs.values(), Signal((4, True), reset=-3)]
        for number in range(120):
            targets = [self.target() for _ in range(chance.choice([1, 1, 2]))]
            if chance.random() < 0.3:
                statements = [self.statement(targets, 2) for _ in range(chance.choice([1, 3]))]
                self.sync += [*statements, If(self.reset, [each.eq(each.reset) for each in targets])]
            elif chance.random() < 0.6:
                self.comb += targets[0].eq(self.value(3))
            else:
                # LiteX's block for a signal never runs if it reads nothing, and it repeats a statement
                # for each of its targets. So each block reads the reset, and has one target.
                del targets[1:]
                self.comb += (
                    If(self.reset, targets[0].eq(0)),
                    self.statement(targets, 2),
                    self.statement(targets, 1),
                )
            self.outputs |= {f"out{number}_{place}": each for place, each in enumerate(targets)}
            self._known += targets[: number % 4 == 0]

    def target(self):
        width = self._chance.choice([1, 2, 5, 8, 13, 70])
        return Signal((width, self._chance.random() < 0.3), reset=self._chance.getrandbits(width - 1))

    def part(self, value):
        low = self._chance.randrange(len(value))
        return value[low : self._chance.randint(low + 1, len(value))]

    def statement(self, targets, depth):
        chance = self._chance
        kind = chance.randrange(6 if depth else 3)
        if kind == 3:
            inner = [self.statement(targets, depth - 1) for _ in range(2)]
            return If(self.value(2), inner[0]).Else(*inner[1 : chance.randint(1, 2)])
        if kind == 4:
            keys = chance.sample([0, 1, 2, 3, 7, 20, -1, "default"], 3)
            return Case(self.value(1), {key: self.statement(targets, depth - 1) for key in keys})
        target = self.part(chance.choice(targets)) if kind == 0 else Cat(targets) if kind == 1 else targets[0]
        return target.eq(self.value(3))

    def value(self, depth):
        chance = self._chance
        kind = chance.randrange(12) if depth else chance.choice([0, 0, 0, 1])

        def inner():
            return self.value(chance.randrange(depth))

        match kind:
            case 0:
                return chance.choice(self._known)
            case 1:
                return Constant(chance.choice([0, 1, 3, 7, 15, 200, -1, -6]))
            case 2:
                return self.part(inner())
            case 3:
                return Cat(inner(), inner()) if chance.random() < 0.6 else Replicate(inner(), 3)
            case 4:
                # LiteX writes a negative constant's minus straight after the operator, which is not Verilog.
                value = inner()
                return value if isinstance(value, Constant) else chance.choice([~value, -value])
            case 5:
                return Mux(inner(), inner(), inner())
            case 6:
                amount = chance.choice([2, 11, self.inputs["in2"], self.inputs["in3"]])
                return chance.choice([operator.lshift, operator.rshift])(inner(), amount)
            case 7:
                return Array(inner() for _ in range(3))[self.inputs["in2"]] | 0  # slices would go inside
        return chance.choice(BINARY)(inner(), inner())


def texts(seed):
    theirs, ours = Design(seed), Design(seed)
    theirs.clock_domains.cd_sys = ClockDomain("sys", reset_less=True)
    reference = emit(theirs, "theirs", {"aclk": theirs.cd_sys.clk, **theirs.inputs}, theirs.outputs)
    return reference, print_module(ours, "ours", ours.inputs | ours.outputs, ours.outputs)


def differences(folder, reference, printed, verilog):
    inputs = [port for port in printed.ports if port.startswith("in")]
    lines = ["module bench;", "reg aclk = 0, reset;", "integer n;"]
    lines += [f"reg [{printed.ports[port] - 1}:0] {port};" for port in inputs]
    for side in "ours", "theirs":
        lines += [f"wire [{printed.ports[port] - 1}:0] {side}_{port};" for port in printed.outputs]
        pins = (f".{port}({side + '_' if port in printed.outputs else ''}{port})" for port in printed.ports)
        lines.append(f"{side} {side} ({', '.join(pins)});")
    lines += ["initial begin for (n = 0; n < 60; n = n + 1) begin", "#1 aclk = 0; reset = n < 1;"]
    # Zero and all ones are where comparisons turn.
    lines += [f"{p} = $random & 3 ? {{$random, $random, $random}} : -($random & 1);" for p in inputs]
    lines += ["#1 aclk = 1; #1;"]
    lines += [
        f'if (ours_{p} !== theirs_{p} || ^ours_{p} === 1\'bx) $display("{p}");' for p in printed.outputs
    ]
    lines += ['end $display("done"); end', "endmodule"]
    _, said = simulate(folder, reference, verilog, "\n".join(lines))
    *found, last = said.split()
    assert last == "done"
    return set(found)


@pytest.mark.parametrize("seed", range(5))
def test_a_random_design_means_the_same_and_passes_lint(tmp_path, seed):
    reference, printed = texts(seed)
    assert not differences(tmp_path, reference, printed, printed.verilog)
    # Comparisons of random expressions can be constant for reasons that only Verilator sees.
    warnings = {
        line.split(":")[0] for line in lint(tmp_path, printed.verilog).splitlines() if line[:1] == "%"
    }
    assert warnings <= {"%Warning-CMPCONST", "%Warning-UNSIGNED", "%Error"}
    assert warnings != {"%Error"}


def test_the_comparison_notices_a_lost_sign(tmp_path):
    reference, printed = texts(0)
    assert differences(tmp_path, reference, printed, printed.verilog.replace("$signed", "$unsigned"))


def test_only_the_two_plain_memories_are_printed():
    module = Module()
    module.specials.memory = memory = Memory(8, 4)
    module.specials.port = port = memory.get_port(async_read=True)
    with pytest.raises(ValueError, match="memories must be"):
        print_module(module, "top", {"word": port.dat_r}, ["word"])
