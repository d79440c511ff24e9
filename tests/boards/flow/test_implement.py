"""One real build, and then its own bits doctored to trip each check of the sign-off.

These share a file because they share the build.
"""

import json
import lzma
import random
import re
import subprocess
from dataclasses import replace

import pytest

from pqsample_boards.flow import implement as flow
from pqsample_boards.flow import parts
from pqsample_boards.flow.bitfile import read_header
from pqsample_boards.flow.design import Window
from pqsample_boards.flow.nextpnr import hold_repair
from pqsample_boards.flow.passes.luts import merge_lut_inputs
from pqsample_boards.flow.signoff import build_checks
from pqsample_boards.flow.signoff import timing as sign_off
from pqsample_boards.flow.signoff.clocks import parting
from pqsample_boards.flow.signoff.delay import SLOW_EARLY, SLOW_LATE
from pqsample_boards.flow.signoff.equivalence import Equivalence
from pqsample_boards.flow.signoff.graph import Graph
from pqsample_boards.flow.signoff.inspection import inspect_circuit
from pqsample_boards.flow.signoff.timing import Constraints, Timing
from pqsample_boards.flow.synthesis import Synthesis
from pqsample_boards.flow.xray.decode import decode, decode_frames
from pqsample_boards.flow.xray.fasm import Setting
from pqsample_boards.flow.xray.frames import read_frames
from pqsample_boards.sim.interpreter import interpreter_sources
from pqsample_boards.sim.verilator import compile_model
from pqsample_gateware.spec.errors import InputError, ToolError
from support.boards import assert_refused, run
from support.netlists import BENCH, HARNESS, first_difference


@pytest.fixture
def replay(build, trial, tmp_path, monkeypatch):
    """Runs the flow again on the build's own netlist and routes, with some of nextpnr's outputs replaced."""

    def synthesized(*_, **__):
        (tmp_path / "yosys.json").write_bytes((build.folder / "yosys.json").read_bytes())
        merge_lut_inputs(netlist := flow.yosys_netlist(trial, tmp_path))
        return Synthesis(netlist, {})

    def again(design=trial, **doctored):
        (tmp_path / "design.bit").write_bytes(b"from an earlier build")
        monkeypatch.setattr(flow, "synthesize", synthesized)
        monkeypatch.setattr(flow, "place_and_route", lambda *_: replace(build.routed, **doctored))
        monkeypatch.setattr(flow, "repair_hold", lambda design, routed, *_: routed)
        return flow.implement(design, tmp_path, build.toolchain)

    return again


def one(build, pattern, index=0):
    """One bit of the first setting whose tile and feature match."""
    found = next(each for each in build.settings if re.search(pattern, f"{each.tile}.{each.feature}"))
    return found._replace(low=found.low + index, value=1)


def beside(setting, feature, index=0):
    """Another feature of the same slice, RAM or pin."""
    return Setting(setting.tile, f"{setting.feature.partition('.')[0]}.{feature}", index, 1)


def unequal(build, circuit):
    return "\n".join(Equivalence(build.reference, build.trial.pins, circuit, build.routed.netlist).faults)


def inspected(build, circuit=None, pins=None, **clocks):
    constraints = Constraints(pins or build.trial.pins, build.trial.clocks | clocks)
    return inspect_circuit(circuit or build.circuit, constraints)


def test_the_result_describes_the_build(build, trial):
    result = build.result
    assert read_header(result.bit).is_for(trial.part)
    assert (build.folder / "design.bit").read_bytes() == result.bit
    assert all(result.fmax_hz[clock] >= hertz for clock, hertz in trial.clocks.items())
    assert result.nextpnr_fmax_hz.keys() == trial.clocks.keys() and result.hold_slack_ns >= 0
    assert (result.resources["dsps"], result.resources["block_rams"]) == (1, 3)
    assert result.resources["flip_flops"] == len(re.findall(r"FFMUX\.", build.routed.fasm))
    assert 0 < result.resources["luts"] <= 4 * result.resources["slices"]
    assert result.tools.keys() == {"yosys", build.toolchain.nextpnr.name, "prjxray-db"}
    assert build.steps == ["Synthesizing", "Placing and routing", "Assembling", "Signing off"]
    assert re.search(
        r"To (folded|result|noise|count)\[\d+\]\.D", (build.folder / "critical-paths.txt").read_text()
    )


def test_another_folder_and_time_give_the_same_file(build, trial, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    assert flow.implement(trial, tmp_path / "a folder" / "with spaces", build.toolchain) == build.result


def test_a_cell_on_an_undeclared_clock_is_named(replay, trial):
    with pytest.raises(ToolError, match=r"cell \S+ is clocked by \S+, which has no constraint"):
        replay(replace(trial, clocks={"clk": 100_000_000}, phy_clocks=()))


def test_a_design_that_does_not_fit_is_refused_before_placement(replay, trial, monkeypatch):
    small = parts.DEVICES["xc7a35t"].capacity | {"block_rams": 2}
    monkeypatch.setitem(parts.DEVICES, "xc7a35t", replace(parts.DEVICES["xc7a35t"], capacity=small))
    with pytest.raises(InputError, match="does not fit the xc7a35tcsg324-1: it needs 3 block RAMs of 2;"):
        replay(fasm="nextpnr must not be consulted")


# The file


def test_no_damaged_file_is_taken_for_a_good_one(build):
    bit, chance = build.result.bit, random.Random(1)
    first = len(bit) - read_header(bit).length
    assert build.frames.has_crc
    commands = [*range(first, first + 240), *range(len(bit) - 2200, len(bit))]
    # The many no-operations would crowd out the rest.
    busy = [at for at in commands if bit[at] not in (0, 0x20)]
    for at in [
        *chance.sample(busy, 12),
        *chance.sample(commands, 8),
        *chance.sample(range(first, len(bit)), 3),
    ]:
        damaged = bytearray(bit)
        damaged[at] ^= 1 << chance.randrange(8)
        try:
            outcome = "sound" if read_frames(bytes(damaged), build.database).has_crc else "no CRC"
        except InputError as error:
            outcome = str(error)
        assert outcome == "no CRC" or "damaged" in outcome


def test_a_file_with_no_crc_fails_and_its_frames_are_still_checked(build):
    checks = re.compile(rb"\x30\x00\x00\x01....(?=(\x20\x00\x00\x00){2}\x30\x00\x80\x01)", re.DOTALL)
    bare, count = checks.subn(bytes.fromhex("3000800100000007"), build.result.bit)
    assert count == 2
    frames = read_frames(bare, build.database)
    assert (frames.words == build.frames.words).all()
    assert "no CRC" in inspected(build, replace(build.circuit, has_crc=frames.has_crc)).faults[0]
    with pytest.raises(InputError, match="check bits of frame"):
        read_frames(bare[:100_000] + bytes([bare[100_000] ^ 4]) + bare[100_001:], build.database)


def test_a_compressed_file_gives_the_same_frames(build):
    """Each frame is given once, and then copied to every address that has the same contents."""
    bit, addresses = build.result.bit, {}
    start = bit.index(bytes.fromhex("30004000"))
    data = bit[start + 8 :][: 404 * len(build.database.frame_order)]
    for row, address in enumerate(build.database.frame_order):
        if address is not None:
            addresses.setdefault(data[404 * row : 404 * row + 404], []).append(address)
    packets = b"".join(
        bytes.fromhex(f"30002001 {listed[0]:08x} 30004065")
        + frame
        + b"".join(bytes.fromhex(f"30002001 {address:08x} 30014004") + bytes(16) for address in listed)
        for frame, listed in addresses.items()
    )
    header = read_header(bit)
    body = (
        bit[-header.length : start]
        + packets
        + bytes.fromhex("30008001 0000000a 30008001 00000005 30008001 0000000d")
    )
    compressed = replace(header, length=len(body)).to_bytes() + body
    assert len(compressed) < len(bit) / 3
    assert (read_frames(compressed, build.database).words == build.frames.words).all()
    cut = body.replace(bytes.fromhex("30002001 00000001 30014004") + bytes(16), b"")
    with pytest.raises(InputError, match="leaves out 1 of"):
        read_frames(replace(header, length=len(cut)).to_bytes() + cut, build.database)


# Structure


def test_a_bit_of_no_feature_is_reported(build):
    words = build.frames.words.copy()
    words[build.database.frame_order.index(0x0000_0104), 50] ^= 1 << 31
    words[build.database.frame_order.index(0x0000_011E), 50] ^= 1 << 31
    found = inspected(build, decode_frames(replace(build.frames, words=words), build.database))
    assert (found.verdict, found.unexplained_bits) == ("FAIL", 2)
    assert "belong to no known feature" in found.faults[0]


def test_an_input_whose_route_is_cut_is_reported(build):
    assert "is not driven" in build.flipped(one(build, r"^INT_.*\.NN2BEG")).faults[0]


def test_a_wire_with_two_drivers_is_reported(build):
    """A long line can be driven from either end."""
    tiles = [tile for tile, entry in build.database.tiles.items() if entry["type"] == "INT_R"]
    assert {"INT_R_X41Y3", "INT_R_X41Y21"} <= set(tiles)
    ends = Setting("INT_R_X41Y3", "LV0.SR1BEG_S0", 0, 1), Setting("INT_R_X41Y21", "LV18.SR1BEG_S0", 0, 1)
    assert "is driven twice" in build.flipped(*ends).faults[0]


@pytest.mark.parametrize(
    ("feature", "finding"),
    [
        (r"ENABLE_BUFFER", r"dead: ENABLE_BUFFER\S+ is off"),
        (r"CLK_HROW_R_CK_GCLK\d+_ACTIVE", r"dead: \S+_ACTIVE is off"),
        (r"BUFHCE_X\dY\d+\.IN_USE", r"BUFHCE\S+, as it is set up is not modelled"),
        (r"BUFGCTRL_X0Y\d+\.IN_USE", "clock buffer .* is off"),
        (r"RAMB18_Y\d\.IN_USE", "that RAM is off"),
    ],
)
def test_a_buffer_that_is_off_never_passes(build, feature, finding):
    found = inspected(build, build.flipped(one(build, feature)))
    assert found.verdict != "PASS" and re.search(finding, "\n".join(found.faults + found.doubts))


@pytest.mark.parametrize(("command", "other"), [(1, 0), (10, 0), (3, 15)], ids=["WCFG", "GRESTORE", "IPROG"])
def test_a_file_with_other_commands_is_refused(build, monkeypatch, command, other):
    monkeypatch.setattr("pqsample_boards.flow.xray.frames._check_crc", lambda _: True)
    bit = build.result.bit.replace(*(bytes.fromhex(f"30008001{each:08x}") for each in (command, other)))
    with pytest.raises(InputError, match="commands"):
        read_frames(bit, build.database)


def test_the_address_cascade_of_an_unused_ram_is_unproven(build):
    used = {site.tile for site in build.circuit.sites.values()}
    tile = next(t for t in ("BRAM_L_X30Y5", "BRAM_L_X30Y30") if not {t, f"{t[:-1]}10"} & used)
    circuit = build.flipped(Setting(tile, "BRAM_ADDRARDADDRL3.BRAM_CASCINBOT_ADDRARDADDRU3", 0, 1))
    assert "address cascade of an unused block RAM" in circuit.unproven[0]


def test_a_latch_is_a_doubt_and_not_a_pass(build):
    found = inspected(build, build.flipped(beside(one(build, r"AFFMUX\."), "LATCH")))
    assert found.verdict == "INCONCLUSIVE" and "LATCH is not modelled" in found.doubts[0]


def test_each_pin_has_its_state(build):
    pins = build.circuit.pins
    assert len(pins) == 210
    assert (pins["E3"], pins["J5"], pins["T10"], pins["D17"]) == (
        ("input", "none"),
        ("output", "none"),
        ("output", "up"),
        ("unused", "down"),
    )


# Equivalence


def test_the_decoded_bits_behave_as_the_source(build, trial):
    inputs = [pin for pin in trial.pins if not pin.port.startswith(("led", "phy_out"))]
    sources = interpreter_sources(
        build.circuit, "trial", inputs, [pin for pin in trial.pins if pin not in inputs]
    )
    sources |= {"source.v": trial.verilog.replace("module trial", "module source"), "bench.v": BENCH}
    program = compile_model("bench", sources | {"main.cpp": HARNESS}, optimize="-O0")
    assert (
        first_difference(
            subprocess.run([program], capture_output=True, text=True, check=True, timeout=60).stdout
        )
        is None
    )


def test_a_wrong_row_of_a_lut_is_caught_if_it_can_occur(build):
    chance, caught = random.Random(1), 0
    luts = [cell for cell in build.circuit.netlist.cells if cell.is_lut and cell.name.endswith("6LUT")]
    full = [cell for cell in luts if cell.type == "LUT6"]
    # A smaller one may share its pins with a constant 0, and then half of its rows cannot occur.
    luts = [cell for cell in luts if cell.type in ("LUT4", "LUT5")]
    for cell in chance.sample(full, 4) + chance.sample(luts, 6):
        site = build.circuit.sites[cell.name]
        # A pin with no route is high, so the last row can always occur.
        row = chance.randrange(64) if cell.type == "LUT6" else 63
        table = Setting(site.tile, f"{site.type}_X{site.x}.{cell.name[-5]}LUT.INIT", row, 1)
        caught += bool(re.search(r"is wrong, from SLICE_", unequal(build, build.flipped(table))))
    assert (unequal(build, build.circuit), caught) == ("", 10)


@pytest.mark.parametrize(
    ("feature", "other", "fault"),
    [
        (r"FF\.ZINI", None, "has INIT 0x1, not 0x0"),
        (r"CEUSEDMUX", None, "the input CE of .* is wrong"),
        (r"SRUSEDMUX", "FFSYNC", "is a FD[CP]E, not a FD[RS]E"),
        (r"FFMUX\.", "CLKINV", "the input C of .* is wrong"),
        (r"PRECYINIT\.CIN", None, "the input D of .* is wrong"),
        (r"RAMB18_Y\d\.IN_USE", "INIT_3F", "has INIT_3F"),
        (r"RAMB18_Y\d\.IN_USE", "INITP_00", "has INITP_00"),
        (r"RAMB18_Y\d\.IN_USE", "DOB_REG", "has DOB_REG"),
        (r"WRITE_MODE_._READ_FIRST", None, "has WRITE_MODE_. WRITE_FIRST, not READ_FIRST"),
        (r"READ_WIDTH_._18", None, "has READ_WIDTH_. 0x1, not 0x12"),
        (r"ZINV_ENARDEN", None, "the input ENARDEN of .* is wrong"),
        (r"DSP48\.DSP_.\.ZPREG", None, "has PREG 0x1, not 0x0"),
        (r"ZIS_OPMODE_INVERTED", None, r"the input OPMODE\[\d\] of .* is wrong"),
        (r"\.IN_ONLY", "IN_TERM.UNTUNED_SPLIT_40", "is not set up as LVCMOS33"),
        (r"PULLTYPE\.PULLUP", None, "is output with pull down, not output with pull up"),
    ],
)
def test_a_wrong_setting_is_caught(build, feature, other, fault):
    setting = one(build, feature)
    assert re.search(fault, unequal(build, build.flipped(beside(setting, other) if other else setting)))


def test_a_wrong_record_of_the_placement_cannot_pass(build):
    (module,) = (routed := json.loads(build.routed.netlist))["modules"].values()
    a, b = (module["cells"][f"noise[{index}]$fdre"]["attributes"] for index in (5, 6))
    a["NEXTPNR_BEL"], b["NEXTPNR_BEL"] = b["NEXTPNR_BEL"], a["NEXTPNR_BEL"]
    del module["cells"]["phy_out$fdre" if "phy_out$fdre" in module["cells"] else "phy_count[0]$fdre"]
    faults = "\n".join(
        Equivalence(build.reference, build.trial.pins, build.circuit, json.dumps(routed)).faults
    )
    assert all(each in faults for each in ("is wrong", "is not in the bitstream", "that the design has not"))


def test_a_doctored_fasm_fails_the_build_and_leaves_no_bitstream(replay, build, tmp_path):
    with pytest.raises(ToolError, match=r"the bitstream is not the design: .* is wrong"):
        replay(fasm=re.sub(r"(LUT\.INIT\[63:0\] = 64'b)[01]+", r"\g<1>0", build.routed.fasm))
    assert not (tmp_path / "design.bit").exists()


def test_a_build_whose_dsp_is_left_untied_fails(replay, monkeypatch):
    monkeypatch.setattr(build_checks, "tie_dsps", lambda settings: settings)
    with pytest.raises(ToolError, match=r"the input \w+MODE\d of DSP48_\S+ is not driven"):
        replay()


def test_data_through_a_clock_buffer_is_refused(build):
    assert not list(build_checks.data_on_clock_wires(build.circuit))
    name = next(cell.name for cell in build.circuit.netlist.cells if cell.is_flip_flop)
    leads = build.circuit.leads | {name: {"D": build.circuit.leads[name]["C"]}}
    (fault,) = build_checks.data_on_clock_wires(replace(build.circuit, leads=leads))
    assert fault == f"the input D of {name} comes through a clock buffer"


# Timing


def test_a_clock_passes_up_to_its_fmax_and_no_further(build):
    fmax = build.result.fmax_hz["clk"]
    assert inspected(build, clk=fmax).verdict == "PASS"
    assert "clock clk reaches" in inspected(build, clk=fmax + 1000).faults[0]


def test_a_missed_clock_fails_the_build_and_names_its_path(replay, trial, tmp_path):
    with pytest.raises(ToolError, match=r"clk reaches \S+ MHz of 400 MHz, from \S+ to [a-z]\S+"):
        replay(replace(trial, clocks=trial.clocks | {"clk": 400_000_000}))
    assert "slack -" in (tmp_path / "critical-paths.txt").read_text()
    assert not (tmp_path / "design.bit").exists()


def test_the_search_finds_what_trying_every_path_does(build):
    graph = Graph(build.circuit)

    def paths(bit):
        if bit in graph.launches:
            point, delay = graph.launches[bit]
            yield point, point.arrival[SLOW_LATE] + delay[SLOW_LATE]
        for source, delay in graph.feeds.get(bit, ()):
            yield from ((point, time + delay[SLOW_LATE]) for point, time in paths(source))

    longest = {}
    for end in graph.endpoints:
        for point, time in (each for each in paths(end.bit) if each[0].clock == end.point.clock):
            shared = parting(point, end.point).arrival
            time += end.delay[SLOW_LATE] + end.check.setup[1] - end.point.arrival[SLOW_EARLY]
            time += sign_off.JITTER_NS + sign_off.SETUP_MARGIN_NS - shared[SLOW_LATE] + shared[SLOW_EARLY]
            longest[point.clock] = max(longest.get(point.clock, 0), time)
    groups = Timing(build.circuit, Constraints()).groups
    found = {group.clock: group.worst[0].needs for group in groups if group.check == sign_off.SETUP}
    assert len(found) == 2 and found == pytest.approx(longest)


def test_the_delays_are_the_vendors(build):
    """As Vivado reports them for speed grade -1: a flip-flop's, a block RAM's, and a DSP's from its data."""
    graph, names = Graph(build.circuit), build.circuit.netlist.names
    launches = {
        round(each.delay[SLOW_LATE], 3) for bit, each in graph.launches.items() if "PCOUT" not in names[bit]
    }
    assert {0.456, 2.454, 2.305} <= launches <= {0.419, 0.456, 0.478, 0.518, 2.305, 2.454}
    setups = {(end.pin.partition("[")[0], round(end.check.setup[1], 3)) for end in graph.endpoints}
    assert {("ADDRARDADDR", 0.566), ("A", 1.928), ("B", 1.743)} <= setups


def test_a_path_that_is_too_short_fails(build, monkeypatch):
    monkeypatch.setattr(
        sign_off, "HOLD_MARGIN_NS", sign_off.HOLD_MARGIN_NS + build.result.hold_slack_ns + 0.002
    )
    assert re.match(r"hold of \w+ is missed by 0.00", inspected(build).faults[0])


@pytest.mark.parametrize(("excesses", "mended"), [((0.0,), False), ((0.0, 0.8), True)])
def test_such_a_path_gets_a_detour_if_one_is_within_a_limit(
    build, trial, excesses, mended, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        sign_off, "HOLD_MARGIN_NS", sign_off.HOLD_MARGIN_NS + build.result.hold_slack_ns + 0.002
    )
    monkeypatch.setattr(hold_repair, "_EXCESSES", excesses)
    routed = hold_repair.repair_hold(trial, build.routed, tmp_path, build.toolchain)
    bit = build_checks.assemble_bitstream(trial, routed, tmp_path, build.toolchain)
    circuit = decode(bit, build.toolchain.database)
    assert (not inspected(build, circuit).faults, unequal(build, circuit)) == (mended, "")


@pytest.mark.parametrize(
    ("port", "window", "fault"),
    [
        ("key", Window("clk", 6, 6.5), None),
        ("key", Window("clk", 6, 15), "set-up at a pin of clk"),
        ("key", Window("clk", -5, 1), "hold at a pin of clk"),
        ("phy_out", Window("phy_clk", 1, 29), None),
        ("phy_out", Window("phy_clk", 1, 5), "set-up at a pin of phy_clk"),
        ("phy_out", Window("phy_clk", 15, 29), "hold at a pin of phy_clk"),
    ],
)
def test_a_pin_is_held_to_its_window(build, trial, port, window, fault):
    pins = tuple(replace(pin, window=window) if pin.port.startswith(port) else pin for pin in trial.pins)
    found = inspected(build, pins=pins, clk=50_000_000 if fault is None else 100_000_000)
    assert [each.partition(" is missed")[0] for each in found.faults] == ([fault] if fault else [])


def test_a_pin_with_no_clock_has_a_limit_too(build, monkeypatch):
    monkeypatch.setattr(sign_off, "ASYNCHRONOUS_PIN_NS", 2)
    assert "asynchronous pin is missed" in inspected(build).faults[0]
    unknown = inspected(build, pins=build.trial.pins[:2])
    assert (unknown.verdict, unknown.doubts[0][:26]) == ("INCONCLUSIVE", "asynchronous pin is missed")


def test_a_combinational_loop_is_a_fault(build):
    lut = next(cell for cell in build.circuit.netlist.cells if cell.is_lut)
    leads = build.circuit.leads[lut.name]
    looped = leads | {"I0": [leads["I0"][0]._replace(bit=lut.outputs["O"][0])]}
    circuit = replace(build.circuit, leads=build.circuit.leads | {lut.name: looped})
    assert "a combinational loop" in inspected(build, circuit).faults[0]


# The command


def test_inspect_judges_by_the_boards_oscillator_and_doubts_an_unknown_clock(build, tmp_path):
    path = tmp_path / "trial.bit.xz"
    path.write_bytes(lzma.compress(build.result.bit, preset=0))
    unsure = run("inspect", path)
    assert (
        unsure.returncode == 1
        and "clock F15 is not known" in unsure.stdout
        and "INCONCLUSIVE" in unsure.stdout
    )
    done = run("inspect", path, "--clock", "f15=25", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"], found["part"]) == (0, "PASS", build.trial.part)
    assert found["fmax_hz"] == {"clk100": build.result.fmax_hz["clk"], "F15": build.result.fmax_hz["phy_clk"]}
    assert (found["cells"]["DSP48E1"], found["unexplained_bits"], found["faults"]) == (1, 0, [])
    assert found["pins"]["T10"] == {"direction": "output", "pull": "up"}


def test_inspect_and_sim_refuse_what_they_cannot_use(build, tmp_path):
    path = build.folder / "design.bit"
    (cut := tmp_path / "cut.bit").write_bytes(build.result.bit[:-9])
    assert_refused(run("inspect", cut), 2, "cut short")
    assert_refused(run("inspect", path, "--board", "basys3"), 2, "is for the xc7a35tcsg324")
    assert_refused(run("inspect", path, "--clock", "100"), 2, "E3=100")
    assert_refused(run("inspect", path, "--clock", "W5=100"), 2, "E3, ")
    assert_refused(run("sim", "--bitstream", path, "--image", "hqc"), 2, "drop --image")
    assert_refused(run("sim", "--bitstream", path), 2, "not those of pqsample's SoC")
