"""Every export through lint, Yosys and its own bench, and what makes one fit for an ASIC."""

import re
import subprocess

import pytest

from pqsample.catalogue import entry, names
from pqsample.exporting import export
from pqsample_boards.flow.synthesis import synthesize
from pqsample_gateware.samplers.lattice.compactor import Compactor
from support.exports import code, differences, exported, passes, scrambled
from support.icarus import lint, simulate

GENERATORS = names("generator")
# Icarus takes seconds over each batch of the default size.
SMALL = {"cdt-sort": " batch=16 count=20", "mlkem": " set=512", "mldsa": " part=challenge"}
SEEDED = [name + SMALL.get(name, "") for name in (*names("sampler"), *GENERATORS)]
UNSEEDED = [
    name + SMALL.get(name, "") + " prng=none" for name in names("sampler") if entry(name).takes_stream
]
VARIANTS = [
    "cdt prng=trivium lanes=3",
    "cdt prng=trivium lanes=6 precision=64",
    "cdt prng=none lanes=3 precision=224 count=50",
    "cdt prng=cshake128 lanes=2 count=21",
    "falcon version=fn-dsa-draft dependent=pairs",
    "cdt prng=cshake128 sigma=40 precision=96 count=5",
    "cdt prng=cshake256 nonce=513 count=0",
    "cdt-binary sigma=3.33 prng=none count=30",
    "cdt-binary sigma=30 prng=chacha20 count=40",
    "falcon mu=0.3 sigma=1.7 count=20",
    "falcon sigma=1.29 prng=none",
    "falcon base=true prng=none count=25",
    "hqc set=192 version=2025-08 use=encrypt calls=1",
    "hqc-pipelined set=256 prng=none",
    "frodo count=1",
    "frodo prng=none count=input",
    "trivium count=4000000000",
    "keccak mode=sha3-512 count=64",
    "trivium lanes=2",
    "mlkem set=512 part=encrypt-noise form=mod-q keccaks=2",
    "mldsa set=44 part=secret form=mod-q",
    "mldsa-mask form=mod-q prng=none",
    "cdt shares=2 precision=32 count=3",
    "keccak shares=2 mode=sha3-256 count=5",
]


@pytest.mark.parametrize("words", SEEDED + UNSEEDED + VARIANTS)
def test_it_passes_lint_and_its_bench_from_an_unknown_state(tmp_path, words):
    core = exported(words)
    assert not re.search(r"lint_off|verilator|`timescale", core.verilog, re.IGNORECASE)
    assert not re.search(r"\binitial\b|\breg\b[^;\n]*=", code(core))
    assert lint(tmp_path, core.verilog, core.testbench) == ""
    signals = re.findall(r"\b(?:reg|wire) (?:\[\S+ )?(\w+)", code(core))
    assert (
        sum(bool(re.search(r"(^|_)(temp|term|stage)(_\d+)?$", name)) for name in signals) <= len(signals) / 10
    )
    assert passes(tmp_path, core.verilog, core.testbench) is True


@pytest.mark.parametrize("words", SEEDED)
def test_it_works_from_a_random_state(tmp_path, words):
    core = exported(words)
    first_job = core.testbench.replace("job == JOBS - 1", "job == 0")
    assert passes(tmp_path, scrambled(core.verilog, words), first_job) is True


def test_a_register_that_the_wipe_misses_fails_from_a_random_state(tmp_path):
    core = exported("trivium")
    verilog, cuts = re.subn(r"\w+ <= 93'd0;", "", core.verilog)
    assert cuts == 1
    assert "wrong sample" in passes(tmp_path, scrambled(verilog, 1), core.testbench)


def test_yosys_reads_them_all_and_finds_no_latch_or_loop(tmp_path, toolchain):
    script = ""
    for number, words in enumerate(SEEDED + UNSEEDED):
        core = exported(words)
        (tmp_path / f"{number}.v").write_text(core.verilog)
        script += f"design -reset; read_verilog {number}.v; hierarchy -check -top {core.top}; proc -noopt\n"
        script += "check -assert; select -assert-none t:$dlatch\n"
    (tmp_path / "all.ys").write_text(script)
    done = subprocess.run(
        [toolchain.yosys, "-q", "-s", "all.ys"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("words", "most_luts", "block_rams"),
    [("bliss prng=none", 520, 6), ("mldsa-ball prng=none", 400, 1)],
)
def test_synthesis_finds_the_memories(tmp_path, toolchain, words, most_luts, block_rams):
    core = exported(words)
    resources = synthesize(core.verilog, core.top, tmp_path, toolchain).resources
    assert most_luts // 4 < resources["luts"] <= most_luts
    assert resources["block_rams"] == block_rams


@pytest.mark.parametrize(
    ("pattern", "doctored", "complaint"),
    [
        (r"(assign m_axis_tdata = )", r"\1{31'd0, m_axis_tlast} ^ ", "wrong sample"),
        (r"(assign m_axis_tlast = )", r"\1 1'b0 & ", "a beat before the last is partial"),
        (r"(assign m_axis_tlast = )", r"\1 1'b1 | ", "tlast is early"),
        (r"(assign m_axis_tkeep = )", r"\1 4'hf | ", "too many samples"),
        (r"(assign m_axis_tvalid = )", r"\1 1'b0 & ", "no answer"),
        (r"(?<!wire )(?<!\.)\bm_axis_tready\b", "1'b1", "a beat changed as it waited"),
        (r"(?<!wire )(?<!\.)\bzeroize\b", "1'b0", "zeroize left a packet open"),
        (r"~aresetn", "1'b0", "a handshake is unknown"),
        (r"(assign m_axis_tvalid = .*) & aresetn", r"\1", "tvalid is not low in reset"),
        (r"(closing <= )", r"\1 1'b0 & ", "zeroize left a packet open"),
        (r"(assign m_axis_tkeep = )", r"\1 4'h3 & ", "a beat before the last is partial"),
        (r"(?<!\] )\bset_select\b", "2'd0", "a good job was refused"),
        (r"(?<!wire )\bdomain_select\b", "1'b0", "wrong sample"),
        (r"(assign error = )", r"\1 1'b0 & ", "no answer"),
        (r"(assign error = )", r"\1 1'b1 | ", "a sample came with error high"),
    ],
)
def test_a_doctored_core_fails_its_bench(tmp_path, pattern, doctored, complaint):
    core = exported("frodo")
    verilog, changes = re.subn(pattern, doctored, code(core))
    assert changes
    assert complaint in passes(tmp_path, verilog, core.testbench)


def test_a_misplaced_tuser_fails_the_bench(tmp_path):
    core = exported("mlkem set=512 part=encrypt-noise form=mod-q keccaks=2")
    verilog = core.verilog.replace("assign m_axis_tuser = ", "assign m_axis_tuser = m_axis_tlast & ")
    assert "tuser is not at a polynomial's end" in passes(tmp_path, verilog, core.testbench)


@pytest.mark.parametrize("words", ["frodo prng=none count=input", "trivium bus=axi-lite"])
def test_verilator_runs_the_bench(tmp_path, words):
    core = exported(words)
    core.write(tmp_path / "core.v", testbench=True)
    command = [
        "verilator",
        "--binary",
        "-MAKEFLAGS",
        "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0",
        "-o",
        "testbench",
        "core.v",
        "core_tb.v",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "PASS" in subprocess.check_output([tmp_path / "obj_dir/testbench"], text=True, timeout=60)


def test_each_block_is_a_module_with_its_docstring_and_its_constants_by_name():
    verilog = exported("mlkem set=512").verilog
    comments = dict(
        map(reversed, re.findall(r"((?:^//.*\n)+)module pqsample_mlkem_(\w+) ", verilog, re.MULTILINE))
    )
    assert Compactor.__doc__.splitlines()[0].replace("``", "") in comments["compactor"]
    assert len(comments) > 8
    assert re.search(r"localparam \[\d+:0\] Q = \d+'d3329;", verilog)
    assert re.search(r"localparam \[\d+:0\] STATE_\w+ = ", exported("falcon prng=none").verilog)


@pytest.mark.parametrize(("word", "works"), [("cells[read_address]", True), ("write_data", False)])
def test_a_ram_can_be_swapped_without_touching_the_file(tmp_path, word, works):
    core = exported("mldsa-ball prng=none")
    [(name, ports)] = re.findall(r"module (\w+_ram_\w+) (\(.*?\));", core.verilog, re.DOTALL)
    ram = f"""module {name} {ports};
        reg [63:0] cells [0:255];
        always @(posedge clk) if (read_enable) read_data <= {word};
        always @(posedge clk) if (write_enable) cells[write_address] <= write_data;
    endmodule"""
    outcome = passes(tmp_path, core.verilog, core.testbench, ram, options=[f"-D{name}_external"])
    assert (outcome is True) == works


def test_exports_of_one_core_share_a_design_under_two_names(tmp_path):
    cores = [export("hqc-pipelined", top=f"level{name}", set=name, prng="none") for name in ("128", "256")]
    modules = [name for core in cores for name in re.findall(r"^module (\w+)", core.verilog, re.MULTILINE)]
    assert len(set(modules)) == len(modules) > 2
    assert passes(tmp_path, cores[0].verilog, cores[1].testbench, cores[1].verilog) is True


def test_the_header_counts_the_rest_after_a_reset_exactly(tmp_path):
    core = exported("trivium")
    bench = f"""module bench;
        reg aclk = 0, aresetn = 0;
        integer cycles = 0;
        wire ready;
        always #5 aclk = ~aclk;
        {core.top} core (.aclk(aclk), .aresetn(aresetn), .zeroize(1'b0), .s_axis_seed_tvalid(1'b0),
                         .s_axis_seed_tready(ready));
        always @(posedge aclk) begin
            aresetn <= 1;
            if (aresetn) cycles <= cycles + 1;
            if (ready || cycles == 99) begin $display("for %0d cycles", cycles); $finish; end
        end
    endmodule"""
    _, said = simulate(tmp_path, core.verilog, bench)
    assert f"no input is ready {said.splitlines()[0]}" in " ".join(core.verilog.replace("//", "").split())


def leftovers(folder, core, verilog, delays):
    """Run two copies on different secrets, zeroize them, and list the state in which they still differ."""
    top = re.sub("//.*", "", verilog).split("endmodule")[0]
    shared = {"aclk": "aclk", "aresetn": "aresetn", "zeroize": "zeroize", "m_axis_tready": "1'b1"}
    shared |= {"s_axis_seed_tkeep": "8'hff", "s_axis_seed_tlast": "beat == beats - 1"}
    shared |= {"s_axis_seed_tvalid": "beat < beats", "s_axis_data_tvalid": "beat == beats"}
    shared |= {"s_axis_data_tdata": "64'h3fe5000000000000", "s_axis_data_tlast": "1'b0"}
    inputs = re.findall(r"input wire (?:\[\d+:0\] )?(\w+)", top)

    def pins(secret):
        wires = shared | {"s_axis_seed_tdata": f"64'h{secret:x} * (beat + 1)"}
        return ", ".join(f".{port}({wires.get(port, 0)})" for port in inputs)

    steps = "".join(f"abort({delay});" for delay in delays)
    bench = f"""module bench;
        reg aclk = 0, aresetn = 0, zeroize = 0;
        integer beats = {-(-core.stream.plan.entry.seed_size // 8)}, beat = 99, n;
        always #5 aclk = ~aclk;
        {core.top} a ({pins(0x9E3779B97F4A7C15)});
        {core.top} b ({pins(0x1234567DEADBEEF1)});
        always @(posedge aclk) if (beat < beats && a.s_axis_seed_tready) beat <= beat + 1;
        task rest; begin
            @(negedge aclk) aresetn = 1; zeroize = 0;
            while (!a.s_axis_seed_tready) @(negedge aclk);
            repeat (3) @(negedge aclk);
        end endtask
        task abort(input integer delay); begin
            beat = 0;
            repeat (delay) @(negedge aclk);
            beat = 99; zeroize = 1;
            rest;
            {differences(verilog, core.top)}
        end endtask
        initial begin rest; {steps} $display("done"); $finish; end
    endmodule"""
    _, said = simulate(folder, verilog, bench)
    assert "done" in said
    return set(re.findall(r"differs (\S+)", said))


@pytest.mark.parametrize(
    "words", [*SEEDED, "cdt-binary sigma=30 prng=chacha20 count=40", "cdt prng=trivium lanes=6 precision=64"]
)
def test_zeroize_leaves_nothing_of_the_seed(tmp_path, words):
    core = exported(words)
    # HQC clears less after a whole call, which for the first ends near cycle 250.
    delays = {"mlkem-cbd": range(1, 110), "falcon": [3, 500], "hqc": [3, 75, 190, *range(245, 256), 470]}.get(
        words, [3, 75, 190]
    )
    assert leftovers(tmp_path, core, core.verilog, delays) == set()


def test_a_ram_that_is_not_cleared_is_noticed(tmp_path):
    core = exported("mldsa-ball")
    verilog = core.verilog.replace("if (write_enable)", "if (write_enable && write_data != 0)")
    left = leftovers(tmp_path, core, verilog.replace("data != 0)", "data !== 0 || $time < 900)"), [100])
    assert any(name.endswith(".words[n]") for name in left)
