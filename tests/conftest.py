import gc

import pytest
from hypothesis import settings
from migen.fhdl import tracer

import pqsample
from pqsample_boards.flow.tools import find_toolchain
from pqsample_boards.targets import DEFAULT_BOARD
from pqsample_gateware.spec.errors import ToolError
from support.boards import serve

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# A design or a netlist is millions of lasting objects, which the collector would search again and again.
gc.set_threshold(200_000)


def pytest_addoption(parser):
    parser.addoption("--device", default="sim", help="where tests/device runs; as for pqsample")
    parser.addoption("--board", default=DEFAULT_BOARD, help="the board to simulate, or to load")
    parser.addoption(
        "--load-images", action="store_true", help="run tests/device on each shipped image in turn"
    )


@pytest.fixture(autouse=True)
def _forget_designs():
    """Migen keeps every object that ever made a signal, and searches them all for each new one."""
    yield
    tracer.classname_to_objs.clear()


@pytest.fixture(scope="session")
def _served():
    with serve() as served:
        yield served


@pytest.fixture(scope="module")
def board(_served):
    """A simulated Arty with `cdt` alone, served as `pqsample sim` does."""
    yield _served
    # This ends any job of a program that was cut off, which would keep a core busy for the rest of the run.
    with pqsample.connect(_served.udp_url) as device:
        device.sample("cdt", "00", 1)


@pytest.fixture(scope="session")
def toolchain():
    try:
        return find_toolchain()
    except ToolError as error:
        pytest.skip(str(error))


@pytest.fixture
def uncompared(monkeypatch):
    """Each comparison of a netlist with its source compiles a simulation. The command's tests make some."""
    monkeypatch.setattr("pqsample.leakage.reading.Reading.check_against_source", lambda _: None)
