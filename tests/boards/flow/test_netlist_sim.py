import shutil
import subprocess

import pytest

from pqsample_boards.flow.netlist import Cell, Netlist
from pqsample_boards.flow.netlist_sim import netlist_verilog, simulation_verilog
from pqsample_boards.sim.verilator import compile_model
from pqsample_gateware.spec.errors import InputError

BENCH = """
module bench (input clk, phy_clk, input [3:0] key, output [4:0] expected, actual);
    source rtl (.clk(clk), .phy_clk(phy_clk), .key(key), .led(expected[3:0]), .phy_out(expected[4]));
    trial gates (.clk(clk), .phy_clk(phy_clk), .key(key), .led(actual[3:0]), .phy_out(actual[4]));
endmodule
"""

HARNESS = """
#include <cstdio>
#include <random>
#include "Vtop.h"
int main() {
    Vtop top;
    std::mt19937 chance(1);
    for (int step = 0; step < 100000; step++) {
        top.eval();
        std::printf("%d %d\\n", top.expected, top.actual);
        if (chance() % 4 == 0) top.phy_clk ^= 1;
        else if (!(top.clk ^= 1)) top.key = chance() % 16;
    }
}
"""


def test_the_netlist_behaves_as_its_source(trial, toolchain, tmp_path):
    if not shutil.which("verilator"):
        pytest.skip("Verilator is not installed")
    gates = simulation_verilog(trial, tmp_path, toolchain)
    assert all(f"\npqsample_{cell} " in gates for cell in ("ramb18e1", "dsp48e1", "carry4"))
    source = trial.verilog.replace("module trial", "module source")
    files = {"gates.v": gates, "source.v": source, "bench.v": BENCH, "main.cpp": HARNESS}
    program = compile_model("bench", files, optimize="-O0")
    output = subprocess.run([program], capture_output=True, text=True, check=True, timeout=60).stdout.split()
    expected, actual = output[::2], output[1::2]
    assert len(set(expected)) == 32
    assert next((step for step, value in enumerate(expected) if actual[step] != value), None) is None


def test_a_pll_has_no_model():
    with pytest.raises(InputError, match="cell pll is a PLLE2_ADV"):
        netlist_verilog(Netlist("top", {}, [Cell("pll", "PLLE2_ADV", {}, {})], {}, {}))
