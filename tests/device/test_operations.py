"""qTESLA's accelerators in one image, through the links."""

import json
from random import Random

import pytest

import pqsample
from pqsample_boards.configuration import Configuration
from pqsample_boards.images import custom_image
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from support.boards import assert_refused, run, serve

RING = {"n": 256, "q": 7681, "butterflies": 1}
OPERATIONS = {"poly-mul": RING, "sparse-mul": {}, "hmax-sum": {}}


@pytest.fixture(scope="module")
def address(request):
    """Of one simulated board with all three, or None where the tests run on a real one."""
    if not request.config.getoption("--device").startswith("sim"):
        yield None
        return
    cores = (pqsample.operation(name, **parameters).core for name, parameters in OPERATIONS.items())
    with serve(Configuration(find_board(DEFAULT_BOARD), custom_image(*cores))) as board:
        yield board.udp_url


@pytest.fixture
def accelerators(address, device, on_device):
    if address:
        with pqsample.connect(address) as simulated:
            yield simulated
        return
    for name, parameters in OPERATIONS.items():
        on_device(pqsample.operation(name, **parameters))
    yield device


@pytest.mark.parametrize(("name", "cycles"), [("poly-mul", 2327), ("sparse-mul", 6408), ("hmax-sum", 1027)])
def test_the_result_and_its_cycles(accelerators, name, cycles):
    chosen = pqsample.operation(name, **OPERATIONS[name])
    fields = chosen.example(Random(name))
    result = accelerators.run(name, fields, **OPERATIONS[name])
    assert chosen.as_samples(result.outputs).tolist() == chosen.as_samples(chosen.model(fields)).tolist()
    assert result.compute_cycles == cycles < result.cycles


def test_the_self_test_covers_them(accelerators):
    checks = accelerators.selftest()
    assert [check for check in checks if not check.passed] == []
    assert {check.name.split(":")[0] for check in checks} >= OPERATIONS.keys()


def test_measured_time(accelerators):
    timing = pqsample.measure_timing(accelerators, "sparse-mul", "00", jobs=6, n=64, h=5)
    assert (timing.verdict, set(timing.cycles)) == ("pass", {88})


def test_the_command(address, tmp_path):
    if not address:
        pytest.skip("the other tests hold the board's port")
    text = json.dumps({"poly": [3, -9, 4], "h": 2})
    done = run("run", "hmax-sum", "--device", address, "-o", tmp_path / "out.json", input=text)
    answer = json.loads((tmp_path / "out.json").read_text())
    assert (done.returncode, done.stdout, answer["top_h_sum"], answer["compute_cycles"]) == (0, "", 13, 7)
    lacking = run("run", "hmax-sum", "--device", address, "-p", "bits=9", input=text)
    assert_refused(lacking, 3, "--core hmax-sum -p bits=9")
