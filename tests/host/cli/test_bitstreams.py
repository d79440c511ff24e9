"""``build`` and ``load``. A script stands in for openFPGALoader, and a simulated board for what it loads."""

import hashlib
import json
import lzma
import os
import shutil

import pytest

from pqsample_boards.flow.bitfile import Header
from pqsample_boards.manifest import Manifest
from support.boards import assert_refused, run


def bit_for(part):
    data = bytes.fromhex("ffffffff aa995566")
    return Header("mine", part, "", "", len(data)).to_bytes() + data


@pytest.fixture
def load(tmp_path, board):
    """Runs ``pqsample load``, and adds what the loader was given, or None if it never ran."""
    script, record = tmp_path / "openFPGALoader", tmp_path / "record"
    script.write_text(
        f'#!/bin/sh\necho "$@" >{record}\nfor last; do :; done\ncp "$last" {tmp_path}/loaded\n'
        '[ -z "$UNPLUGGED" ] || { echo "unable to open ftdi device" >&2; exit 1; }\n'
    )
    script.chmod(0o755)

    def run_load(*arguments, **variables):
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PQSAMPLE_DEVICE": board.udp_url, **variables}
        result = run("load", *arguments, env=env)
        result.options = record.read_text().split()[:-1] if record.exists() else None
        return result

    return run_load


def test_a_users_file_is_flashed_and_then_self_tested(load, tmp_path):
    path = tmp_path / "my $(design); v2.bit.xz"
    path.write_bytes(lzma.compress(bit_for("7a100tcsg324")))
    result = load(path, "--flash")
    assert (result.returncode, result.options) == (0, ["-b", "arty_a7_100t", "--write-flash", "--verify"])
    assert (tmp_path / "loaded").read_bytes() == bit_for("7a100tcsg324")
    assert "PASS" in result.stdout


def test_the_shipped_file_is_loaded_and_another_boards_answer_is_not_taken_for_it(load, tmp_path):
    result = load("--board", "basys3")
    assert result.options == ["-b", "basys3"]
    assert (
        hashlib.sha256((tmp_path / "loaded").read_bytes()).hexdigest()
        == Manifest().require("basys3", "default").sha256
    )
    assert_refused(result, 3, "holds arty-a7-100t-custom")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bit_for("xc7a35tcsg324-1"), "is for the xc7a35t"),
        (b"module top;", "not a Xilinx"),
        (bit_for("7a100tcsg324")[:-1], "cut short"),
    ],
    ids=range(3),
)
def test_a_wrong_file_never_reaches_the_board(load, tmp_path, content, cause):
    (tmp_path / "mine.bit").write_bytes(content)
    result = load(tmp_path / "mine.bit")
    assert_refused(result, 2, cause)
    assert result.options is None


def test_load_refusals(load, tmp_path):
    assert_refused(
        load("--board", "basys3", "--image", "falcon"), 2, "pqsample build --board basys3 --image falcon"
    )
    assert_refused(load("--device", "sim"), 2, "needs no loading")
    mistyped = load("--flash", "--device", "ttyUSB1")
    assert_refused(mistyped, 2, "names no device")
    assert mistyped.options is None
    assert_refused(load(UNPLUGGED="1"), 3, "unable to open ftdi device", "udev")
    assert_refused(load(PATH=str(tmp_path / "nowhere")), 3, "openFPGALoader is not installed")


@pytest.mark.skipif(not shutil.which("openFPGALoader"), reason="openFPGALoader is not installed")
def test_openfpgaloader_knows_our_boards_and_options():
    from subprocess import check_output

    from pqsample_boards.targets import board_names, find_board

    assert {find_board(name).loader for name in board_names()} <= set(
        check_output(["openFPGALoader", "--list-boards"], text=True).split()
    )
    assert {"--write-flash", "--verify", "--ftdi-serial"} <= set(
        check_output(["openFPGALoader", "--help"], text=True).split()
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--image", "nope"], "choose from default"),
        (["--core", "cdt", "nope"], "no sampler 'nope'"),
        (["--core", "cdt", "--image", "hqc"], "keep one"),
        (["--core", "cdt", "-p", "k=3"], "parameter 'k'"),
        (["-p", "sigma=4"], "--core NAME"),
        (["--clock", "fast"], "such as 80"),
        (["--toolchain", "vivado"], "mainline or openxc7"),
        (["--ship", "--baud", "115200"], "default links"),
        (["--check", "--board", "basys3", "--image", "hqc"], "no shipped file"),
    ],
)
def test_build_refusals(tmp_path, arguments, cause):
    assert_refused(run("build", *arguments, cwd=tmp_path), 2, cause)
    assert list(tmp_path.iterdir()) == []


def test_build_without_tools_says_how_to_get_them(tmp_path):
    assert_refused(
        run("build", env={"PATH": "", "PQSAMPLE_CACHE": str(tmp_path)}, cwd=tmp_path), 3, "make toolchain"
    )


def test_the_manifest_is_a_list_with_the_documented_fields():
    entries = json.loads((Manifest().folder / "manifest.json").read_text())
    fields = {
        "file",
        "board",
        "image",
        "sha256",
        "clock_hz",
        "fmax_hz",
        "resources",
        "tools",
        "seed",
        "verilog_sha256",
    }
    assert entries and all(fields <= entry.keys() for entry in entries)
