"""What the flow does to steer nextpnr. `test_implement` runs it all on a real design."""

import json
import random
import struct
from collections import Counter
from itertools import product

import pytest

from pqsample_boards.flow.nextpnr import annealing, chipdb, delays, full_tiles, place_route
from pqsample_boards.flow.nextpnr.estimate import Estimate
from pqsample_boards.flow.nextpnr.placement import CARRY, FLIP_FLOP, LUT, Placement
from pqsample_boards.flow.nextpnr.refine import refine
from pqsample_boards.flow.nextpnr.slices import QUARTERS, SITES, Slices
from pqsample_boards.flow.tools import find_toolchain
from pqsample_gateware.spec.errors import ToolError

CLOCK, VCC = 2, 3
TILES = set(product(range(2, 30, 2), range(1, 13)))
ARCS = {CARRY: {("S0", "CO3"): 500, ("CIN", "O0"): 220}}


@pytest.fixture(scope="module")
def mainline():
    try:
        toolchain = find_toolchain("mainline")
    except ToolError as error:
        pytest.skip(str(error))
    return toolchain.chipdb("xc7a35tcpg236-1"), toolchain.database


def test_the_routers_copy_has_true_delays_and_lacks_the_unproven_switches(mainline):
    path = delays.for_router(*mainline)
    chip, data = chipdb.ChipDatabase(path), path.read_bytes()
    pips = {(pip.source, pip.sink): pip for tile in chip.tile_types for pip in tile}

    def delay(source, sink):
        return chip._classes[struct.unpack_from("<i", data, pips[source, sink].address + 16)[0]][3]

    assert delay("CLBLM_M_A1", "SLICE_X0Y0.A3") == 531
    assert delay("CLBLM_M_A6", "SLICE_X0Y0.A6") == 16
    assert delay("SLICE_X1Y0.A5LUT_O5", "SLICE_X1Y0.AMUX") == 202
    assert delay("CLK_HROW_CK_MUX_OUT_L0", "CLK_HROW_CK_HCLK_OUT_L0") == 20_000
    barred = [pip for ends, pip in pips.items() if "BRAM_CASC" in "".join(ends)]
    barred.append(pips["CLK_BUFG_BUFGCTRL0_I0", "CLK_BUFG_BUFGCTRL0_O"])
    assert len(barred) > 100
    assert {pip.kind for pip in barred} == {chipdb.THROUGH_LUT}
    carry, dsp = chip.bels["SLICE_X0Y0.CARRY4"], chip.bels["DSP48_X0Y0.DSP48E1"]
    assert chip.cells[carry.type][carry.pins["CARRY4_CO3"]].arcs[carry.pins["ACY0_OUT"]] == 456
    assert chip.cells[dsp.type][dsp.pins["P7"]].clocked[0].to_output == 2305


def test_a_damaged_copy_in_the_cache_is_written_again(mainline, tmp_path, monkeypatch):
    monkeypatch.setenv("PQSAMPLE_CACHE", str(tmp_path))
    path = delays.for_placer(*mainline, discount_ps=0)
    whole = path.read_bytes()
    path.write_bytes(whole[:1000])
    assert delays.for_placer(*mainline, discount_ps=0).read_bytes() == whole


@pytest.mark.parametrize("fault", ["empty", "version", "cut short", "wider switches"])
def test_a_database_of_another_layout_is_refused(mainline, tmp_path, monkeypatch, fault):
    data = bytearray(mainline[0].read_bytes())
    (chip,) = struct.unpack_from("<i", data)
    if fault == "version":
        data[chip + 4] += 1
    elif fault == "wider switches":
        monkeypatch.setattr(chipdb, "_PIPS", (20, 28))
    else:
        del data[0 if fault == "empty" else chip + 100 :]
    (tmp_path / "chipdb.bin").write_bytes(data)
    with pytest.raises(ToolError, match=r"does not know the layout of \S+chipdb.bin"):
        chipdb.ChipDatabase(tmp_path / "chipdb.bin")


def placed(kind, bel, inputs, outputs):
    roles = {f"X_ORIG_PORT_{pin}": f"I{index}" for index, pin in enumerate(inputs)} if kind == LUT else {}
    return {
        "type": kind,
        "attributes": {"NEXTPNR_BEL": bel} | roles,
        "port_directions": dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output"),
        "connections": {pin: [net] for pin, net in (inputs | outputs).items()},
    }


def as_json(cells):
    nets = {f"net{net}": net for cell in cells.values() for (net,) in cell["connections"].values()}
    nets |= {"clock": CLOCK, "$PACKER_VCC_NET": VCC}
    module = {"settings": {}, "cells": cells, "netnames": {name: {"bits": [nets[name]]} for name in nets}}
    return json.dumps({"modules": {"top": module}})


def scattered(seed):
    """Layers of LUTs and a carry chain between registers that have two enables, placed anyhow."""
    chance = random.Random(seed)
    slices = [f"X{x}Y{y}/SLICE_X{site}Y0." for x, y in sorted(TILES) if x > 2 for site in (0, 1)]
    chance.shuffle(slices)
    cells, states = {}, list(range(100, 124))
    layer = states
    for first in 200, 300, 400:
        for net in range(first, first + 24, 2):
            site, shared = slices.pop() + chance.choice("ABCD"), chance.sample(layer, 4)
            for output, bel, pin in (net, "6LUT", "O6"), (net + 1, "5LUT", "O5"):
                inputs = dict(zip(["A1", "A2", "A3"], chance.sample(shared, 3), strict=True))
                cells[f"lut{output}"] = placed(LUT, site + bel, inputs, {pin: output})
        layer = list(range(first, first + 24))
    cells["select"] = placed(LUT, "X2Y12/SLICE_X0Y0.A6LUT", {"A1": layer[0]}, {"O6": 500})
    cells["low"] = placed(CARRY, "X2Y12/SLICE_X0Y0.CARRY4", {"S0": 500}, {"CO3": 501})
    cells["high"] = placed(CARRY, "X2Y11/SLICE_X0Y0.CARRY4", {"CIN": 501}, {"O0": 502})
    for state, data in zip(states, [502, *layer[1:]], strict=True):
        bel = slices.pop() + chance.choice(["AFF", "C5FF"])
        inputs = {"CK": CLOCK, "CE": 4 + state % 2, "D": data}
        cells[f"ff{state}"] = placed(FLIP_FLOP, bel, inputs, {"Q": state})
    return as_json(cells)


def refined(text):
    placement = Placement(text)
    longest = refine(Estimate(placement, ARCS, {"clock": 10_000}), TILES)
    return longest, placement.to_json({})


@pytest.mark.parametrize("seed", range(2))
def test_refining_shortens_the_longest_path_and_keeps_the_circuit(seed):
    before = Placement(scattered(seed))
    estimate = Estimate(before, ARCS, {"clock": 10_000})
    estimate.rank_lut_inputs()
    longest, text = refined(scattered(seed))
    assert longest < 0.75 * estimate.rank_lut_inputs()

    after = Placement(text).cells
    assert [(c.name, c.inputs, c.outputs) for c in after] == [
        (c.name, c.inputs, c.outputs) for c in before.cells
    ]
    places = {cell.name: cell.place for cell in after}
    assert len(set(places.values())) == len(places)
    assert {place[:2] for place in places.values()} <= TILES
    assert places["high"] == places["low"]._replace(y=places["low"].y - 1)
    assert places["select"] == places["low"]._replace(bel="A6LUT")
    enables = {(cell.place[:3], cell.inputs["CE"]) for cell in after if cell.type == FLIP_FLOP}
    assert max(Counter(where for where, _ in enables).values()) == 1


def test_a_luts_latest_input_gets_its_fastest_pin():
    cells = {
        "early": placed(FLIP_FLOP, "X2Y1/SLICE_X0Y0.AFF", {"CK": CLOCK, "D": 12}, {"Q": 10}),
        "delay": placed(LUT, "X2Y1/SLICE_X0Y0.B6LUT", {"A1": 10}, {"O6": 11}),
        "gate": placed(LUT, "X2Y1/SLICE_X0Y0.A5LUT", {"A1": 11, "A2": 10}, {"O5": 12}),
        "filler$0": placed(LUT, "X2Y1/SLICE_X0Y0.C6LUT", {"A1": 10}, {"O6": 13}),
    }
    written = json.loads(refined(as_json(cells))[1])["modules"]["top"]["cells"]
    assert written.keys() == {"early", "delay", "gate"}
    gate = written["gate"]
    assert gate["connections"] == {"A6": [11], "A5": [10], "O6": [12]}
    assert [gate["attributes"][f"X_ORIG_PORT_{pin}"] for pin in ("A6", "A5", "O6")] == ["I0", "I1", "O"]


@pytest.mark.parametrize(
    ("estimate_ps", "fastest", "periods"),
    [
        (7000, False, [9259]),
        (9000, False, [9259, 9720, 10_000]),
        (4000, True, [4000, 4320, 4640]),
    ],
)
def test_the_router_aims_above_each_clock_or_else_near_the_estimate(estimate_ps, fastest, periods):
    aims = place_route.aims({"clock": 10_000, "phy": 40_000}, estimate_ps, fastest)
    assert aims == [{"phy": 37_037, "clock": period} for period in periods]


def test_a_system_clock_that_is_slower_than_the_oscillator_is_the_one_to_give_way():
    aims = place_route.aims({"pll": 13_333, "oscillator": 10_000}, 9500, False)
    assert aims == [{"pll": period, "oscillator": 9259} for period in (12_833, 13_333)]


@pytest.mark.parametrize("stopped", [True, False])
def test_a_run_past_the_limit_is_dropped_whether_or_not_it_was_stopped_in_time(
    tmp_path, monkeypatch, stopped
):
    def router(command, log, *, seconds, hopeless=None):
        aim = (tmp_path / "aim.sdc").read_text()
        passes = 1500 if "--tmg-ripup" in command and "-period 9.0" in aim else 30
        log.write_text(aim + "".join(f" iter={number} wires=1\n" for number in range(passes)))
        if stopped and any(sign in log.read_text() for sign in hopeless or ()):
            raise ToolError("stopped")
        return log.read_text()

    monkeypatch.setattr(place_route, "run_tool", router)
    assert "-period 9.5 " in place_route._route([], tmp_path, [{"clock": 9000}, {"clock": 9500}])
    assert "iter=30 " not in place_route._route([], tmp_path, [{"clock": 9000}])


@pytest.mark.parametrize(("number", "late", "dropped"), [(3, 104, False), (20, 99, False), (20, 131, True)])
def test_any_aim_but_the_last_is_dropped_early_if_many_connections_stay_late(tmp_path, number, late, dropped):
    router = ["sh", "-c", f"echo ' iter={number} wires=200 overused=9 overuse=9 tmgfail={late} archfail=NA'"]
    place_route._route(router, tmp_path, [{"clock": 9000}, {"clock": 9500}])
    assert [log.name for log in tmp_path.glob("*missed*")] == ["nextpnr-missed-1.log"] * dropped


def test_a_design_that_never_routes_is_refused(tmp_path):
    endless = ["sh", "-c", "echo ' iter=150 wires=1'; echo ' iter=600 wires=1'; sleep 60"]
    with pytest.raises(ToolError, match="runs out of wires; try another --seed"):
        place_route._route(endless, tmp_path, [])


@pytest.mark.parametrize(("few", "parted"), [(0, True), (1, False)])
def test_two_slices_with_too_many_inputs_leave_their_tile_unless_such_tiles_are_few(monkeypatch, few, parted):
    monkeypatch.setattr(full_tiles, "_FEW_TILES", few)
    cells = {
        f"ff{n}": placed(
            FLIP_FLOP, f"X{2 + n // 4 * 2}Y{1 + n % 4}/SLICE_X0Y0.AFF", {"CK": CLOCK}, {"Q": 10 + n}
        )
        for n in range(48)
    }
    for n, (site, quarter) in enumerate(product(SITES, QUARTERS)):
        pins = {f"A{pin + 1}": 10 + 6 * n + pin for pin in range(6)}
        cells[f"lut{n}"] = placed(LUT, f"X8Y9/{site}.{quarter}6LUT", pins, {"O6": 60 + n})
    placement = Placement(as_json(cells))
    estimate = Estimate(placement, ARCS, {"clock": 10_000})
    full_tiles.relieve_full_tiles(estimate, Slices(estimate, TILES))
    tiles = Counter(cell.place[:2] for cell in placement.cells if cell.type == LUT)
    assert tiles == ({(8, 9): 4, (6, 9): 4} if parted else {(8, 9): 8})


def wire_length(estimate):
    ends = ((each.driver.place, each.load.place) for each in estimate.connections)
    return sum(abs(one.x - other.x) + abs(one.y - other.y) for one, other in ends)


def test_annealing_shortens_the_wires_and_keeps_each_slice_and_chain_whole(monkeypatch):
    monkeypatch.setattr(annealing, "CROWDED", 0)
    monkeypatch.setattr(annealing, "_STEPS", 300)
    placement = Placement(scattered(1))
    estimate = Estimate(placement, ARCS, {"clock": 10_000})
    before, homes = wire_length(estimate), {cell.name: cell.place for cell in placement.cells}
    annealing.anneal(estimate, TILES)
    assert wire_length(estimate) < 0.6 * before
    places = {cell.name: cell.place for cell in placement.cells}
    moves = {(homes[name][:3], place[:3]) for name, place in places.items()}
    assert len(moves) == len(dict(moves)) == len({target for _, target in moves})
    assert places["high"] == places["low"]._replace(y=places["low"].y - 1) != homes["high"]


def test_luts_with_time_to_spare_share_a_site_if_five_pins_serve_both():
    cells = {
        f"ff{net}": placed(FLIP_FLOP, f"X{2 * net - 18}Y1/SLICE_X0Y0.AFF", {"CK": CLOCK, "D": 39}, {"Q": net})
        for net in range(10, 18)
    }
    for net in range(30, 40):  # the longest path
        cells[f"slow{net}"] = placed(
            LUT, f"X{2 * net - 58}Y12/SLICE_X0Y0.A6LUT", {"A1": net - 1 - 19 * (net == 30)}, {"O6": net}
        )
    for row, (name, nets) in enumerate(
        {"one": (10, 11, 12), "other": (11, 12, 13, 14), "wide": (14, 15, 16, 17)}.items(), 3
    ):
        pins = {f"A{pin}": net for pin, net in enumerate(nets, 1)}
        cells[name] = placed(LUT, f"X8Y{row}/SLICE_X0Y0.A6LUT", pins, {"O6": 20 + row})
    placement = Placement(as_json(cells))
    refine(Estimate(placement, ARCS, {"clock": 10_000}), TILES, pair=True)
    sites = {
        cell.name: (*cell.place[:3], cell.place.bel[0]) for cell in Placement(placement.to_json({})).cells
    }
    assert sites["one"] == sites["other"] != sites["wide"]
