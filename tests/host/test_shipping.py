"""A simulated board of the RTL stands in for the decoded bits, which .ci/bits and test_released.py run."""

import signal
from dataclasses import replace
from threading import Timer

import pytest

from pqsample import selftest, shipping
from pqsample.device import channel
from pqsample_boards.manifest import Manifest, sha256
from pqsample_boards.sim.model import rtl_model
from pqsample_gateware.spec.errors import ToolError
from support.boards import CDT_ALONE

ENTRY = replace(Manifest().entries()[0], sha256=sha256(b"bits"), selftest_checks=0)


@pytest.fixture
def manifest(tmp_path, monkeypatch):
    monkeypatch.setattr(shipping, "decoded_model", lambda *_: (rtl_model(CDT_ALONE, False, print), CDT_ALONE))
    (tmp_path / "manifest.json").write_text("[]")
    return Manifest(tmp_path)


def test_the_record_counts_the_checks_that_passed(manifest):
    entry = shipping.ship(manifest, ENTRY, b"bits", print)
    assert manifest.entries() == [entry]
    assert manifest.read(entry) == b"bits"
    assert entry.selftest_checks > 7  # those of the memories and Keccak


def test_a_file_that_fails_a_check_is_not_shipped(manifest, monkeypatch):
    monkeypatch.setattr(selftest, "_planned_checks", lambda _: [("a new core", selftest._unknown_core)])
    with pytest.raises(ToolError, match="not shipped: it fails a new core"):
        shipping.ship(manifest, ENTRY, b"bits", print)
    assert manifest.entries() == []


def test_a_simulation_may_be_silent_for_longer_than_a_board(manifest, monkeypatch):
    class Starved(shipping.SimulatedBoard):
        def __enter__(self):
            self.process.send_signal(signal.SIGSTOP)
            Timer(channel.TIMEOUT + 3, self.process.send_signal, [signal.SIGCONT]).start()
            return self

    monkeypatch.setattr(shipping, "SimulatedBoard", Starved)
    monkeypatch.setattr(channel, "SILENT_TRIES", 1)
    assert shipping.ship(manifest, ENTRY, b"bits", print).selftest_checks
