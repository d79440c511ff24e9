"""HQC's multiplier and key generation in one image, through the links."""

import json
import stat

import pytest

import pqsample
from pqsample_boards.configuration import Configuration
from pqsample_boards.images import custom_image
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.cores import Core
from support.boards import run, serve
from support.hqc_keys import digest, keygen_cases, with_h

CORES = Core("hqc-mul"), Core("hqc-keygen")


@pytest.fixture(scope="module")
def address(request):
    """A real board is taken as it is."""
    if not (name := request.config.getoption("--device")).startswith("sim"):
        with pqsample.connect(name) as device:
            if any(device.info.engine_number(core) is None for core in CORES):
                pytest.skip("the image lacks hqc-mul or hqc-keygen")
        yield name
        return
    with serve(Configuration(find_board(DEFAULT_BOARD), custom_image(*CORES))) as board:
        yield board.udp_url


def test_a_reference_product(address):
    case = with_h(keygen_cases("2023", "128")[0], "2023", "128")
    with pqsample.connect(address) as device:
        result = device.run("hqc-mul", case)
    assert (digest(result["s"]), result.compute_cycles) == (case["s_sha3_256"], 2580)


@pytest.mark.parametrize("version", ["2023", "2025-08"])
def test_the_command_writes_a_reference_key_in_private(address, tmp_path, version):
    case, path = keygen_cases(version, "128")[0], tmp_path / "keys.json"
    options = ["--device", address, "-p", f"version={version}", "-o", path]
    assert run("run", "hqc-keygen", *options, input=json.dumps(case)).returncode == 0
    keys = json.loads(path.read_text())
    for key in "pk", "sk":
        assert digest(bytes.fromhex(keys[key])) == case[f"{key}_sha3_256"]
    assert keys["compute_cycles"] <= 4000 < keys["cycles"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_self_test_covers_them(address):
    with pqsample.connect(address) as device:
        checks = device.selftest()
    assert [check for check in checks if not check.passed] == []
    assert {check.name.split(":")[0] for check in checks} >= {core.name for core in CORES}
