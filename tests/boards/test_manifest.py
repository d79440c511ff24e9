import json
import lzma
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from pqsample.cli import app
from pqsample_boards import build
from pqsample_boards.flow.bitfile import read_header
from pqsample_boards.images import IMAGES, custom_image
from pqsample_boards.manifest import Entry, Manifest, sha256
from pqsample_boards.soc import elaborate
from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.errors import ToolError

SHIPPED = Manifest().entries()
BOARDS = ["arty-a7-100t", "arty-a7-35t", "basys3", "nexys-a7-100t"]
TOOLS = SimpleNamespace(versions=lambda: {"yosys": "0.66"})


def test_the_images_are_shipped_for_the_arty_and_the_default_for_four_boards():
    wanted = {(DEFAULT_BOARD, image) for image in IMAGES} | {(board, "default") for board in BOARDS}
    assert {(entry.board, entry.image) for entry in SHIPPED} == wanted


@pytest.mark.parametrize("entry", SHIPPED, ids=lambda entry: entry.name)
def test_a_shipped_file_has_its_hash_and_part_and_passed_every_check(entry):
    assert read_header(Manifest().read(entry)).is_for(find_board(entry.board).part)
    assert (entry.toolchain, entry.clock_hz) == ("mainline", IMAGES[entry.image].clock_hz)
    assert entry.fmax_hz >= entry.clock_hz and entry.hold_slack_ns >= 0
    assert entry.equivalent and entry.selftest_checks
    assert entry.image != "default" or entry.resources["dsps"] == 0


@pytest.mark.parametrize("board", BOARDS)
def test_the_default_image_has_a_twentieth_to_spare(board):
    assert Manifest().require(board, "default").fmax_hz >= 105e6


def test_a_manifest_with_only_nextpnrs_clocks_opens_whole_and_claims_no_true_one(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "host/stored/manifest.json", tmp_path)
    [stored], [entry] = json.loads((tmp_path / "manifest.json").read_text()), Manifest(tmp_path).entries()
    assert (entry.nextpnr_fmax_hz, entry.nextpnr_clocks) == (stored.pop("fmax_hz"), stored.pop("clocks"))
    assert (entry.fmax_hz, entry.clocks) == (None, {})
    assert stored.items() <= vars(entry).items()


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A folder with one made-up file, of an image that is quick to elaborate."""
    monkeypatch.setitem(IMAGES, "custom", custom_image())
    (tmp_path / "manifest.json").write_text("[]")
    entry = Entry(
        "a.bit.xz", "basys3", "custom", sha256(b"bits"), 10**8, 0, {}, {}, "mainline", TOOLS.versions(), 1, ""
    )
    entry = replace(entry, verilog_sha256=sha256(elaborate(build.configuration_of(entry)).verilog.encode()))
    manifest = Manifest(tmp_path)
    manifest.add(replace(entry, seed=9), b"older")
    manifest.add(entry, b"bits")
    assert manifest.entries() == [entry]
    return manifest, entry


def test_staleness(shipped):
    manifest, entry = shipped
    assert build.staleness(manifest, entry) is None
    assert build.staleness(manifest, replace(entry, clock_hz=8 * 10**7)) == "the gateware has changed"
    (manifest.folder / entry.file).write_bytes(lzma.compress(b"bitz"))
    assert "hash" in build.staleness(manifest, entry)
    (manifest.folder / entry.file).write_bytes(b"junk")
    assert "damaged" in build.staleness(manifest, entry)


def test_verify_compares_the_bits_and_names_a_tool_that_differs(shipped, monkeypatch):
    manifest, entry = shipped
    for bit, same in (b"bits", True), (b"bitz", False):
        monkeypatch.setattr(build, "build", lambda *_, bit=bit: (replace(entry, sha256=sha256(bit)), bit))
        assert (build.verify(manifest, entry, manifest.folder, TOOLS, print) is None) == same
    with pytest.raises(ToolError, match=r"yosys 0.65 \(here: 0.66\)"):
        build.verify(manifest, replace(entry, tools={"yosys": "0.65"}), manifest.folder, TOOLS, print)


@pytest.mark.parametrize("reason", ["other bits", None])
def test_verify_keeps_the_tools_files_only_if_the_bits_differ(reason, tmp_path, monkeypatch):
    def verify(manifest, entry, folder, *_):
        (folder / "design.bit").write_bytes(b"bits")
        return reason

    monkeypatch.setattr(build, "verify", verify)
    monkeypatch.setattr("pqsample_boards.flow.tools.find_toolchain", lambda name: TOOLS)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    result = CliRunner().invoke(app, ["build", "--verify", "--board", "basys3"])
    kept = list(tmp_path.glob("*/design.bit"))
    assert result.exit_code == len(kept) == bool(reason)
    assert (str(kept[0].parent) if kept else "identical") in result.stdout


@pytest.mark.parametrize(("reason", "state"), [(None, "up to date"), ("the gateware has changed", "stale")])
def test_the_check_fails_on_a_stale_file_in_words_and_in_json(reason, state, monkeypatch):
    monkeypatch.setattr(build, "staleness", lambda *_: reason)
    check, file = ["build", "--check", "--board", "basys3"], "basys3-default.bit.xz"
    words, fields = (CliRunner().invoke(app, check + more) for more in ([], ["--json"]))
    assert words.exit_code == fields.exit_code == bool(reason)
    assert words.stdout == ": ".join(filter(None, [file, state, reason])) + "\n"
    assert json.loads(fields.stdout)["files"] == [{"file": file, "state": state, "reason": reason}]
