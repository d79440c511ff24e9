"""The repository's benchmark: its pages, its data file, and what it measures again."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pqsample
from pqsample import catalogue
from pqsample.benchmark import alone
from pqsample_gateware.spec.errors import InputError, ToolError

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))  # the benchmark is not installed

from benchmarks import pages, plots, rows, running, software, targets  # noqa: E402
from benchmarks.__main__ import main  # noqa: E402
from benchmarks.headlines import with_headlines  # noqa: E402
from benchmarks.markdown import number  # noqa: E402
from benchmarks.papers import PAPERS, tian  # noqa: E402
from benchmarks.store import Figures, Row, Store  # noqa: E402


@dataclass
class Counted(Row):
    name: str = "route/a"
    verilog: str = "first"
    error: BaseException | None = None
    runs: int = 0

    def origin(self):
        return {"verilog": self.verilog}

    def measure(self, notify):
        if self.error:
            raise self.error
        self.runs += 1
        return {"luts": self.runs}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "data.json")


def measure(store, *chosen, force=False):
    return running.measure(chosen, store, force, lambda _: None)


def routed(luts, mhz):
    area = {"luts": luts, "flip_flops": 1, "slices": 1, "block_rams": 0, "dsps": 0, "fmax_hz": mhz * 10**6}
    return area | {"part": "part", "origin": {"tools": {"yosys": "0.1"}}}


def line(text, start):
    return next(each for each in text.splitlines() if each.startswith(start))


def test_the_committed_pages_are_what_the_data_renders():
    for name, text in pages.texts(Store(pages.DATA).read()).items():
        assert (pages.DOCS / name).read_text(encoding="utf-8") == text, "run `python -m benchmarks --render`"


def test_the_readmes_headlines_are_the_datas_and_mark_each_loss():
    readme = pages.README.read_text(encoding="utf-8")
    assert with_headlines(readme, Figures(Store(pages.DATA).read())) == readme
    for cycles, theirs in (6491, "6,492"), (6493, "**6,492**"):
        records = {"board/hqc-keygen": {"cycles": cycles, "samples": 0, "jobs": 1}}
        text = with_headlines(readme, Figures(records))
        assert f"| {cycles:,} | {theirs} |" in line(text, "| HQC-128")
        assert "| not measured | 61 |" in line(text, "| Gaussian samples")


def test_the_data_has_no_row_that_no_page_shows():
    assert Store(pages.DATA).read().keys() <= pages.rows().keys()


def test_every_sampler_is_routed_with_and_without_its_generator():
    wanted = {f"route/{name}" for name in catalogue.names("sampler")}
    wanted |= {f"{row},prng=none" for row in wanted - {"route/mlkem", "route/mldsa"}}
    assert wanted <= pages.rows().keys()


def test_without_data_nothing_is_guessed():
    text = pages.texts({})["performance.md"]
    assert "| `cdt` | not measured | not routed |  |" in text
    assert "| met" not in text and "missed" not in text and "nothing |" not in text


@pytest.mark.parametrize(("luts", "verdict"), [(400, "met"), (460, "**missed**")])
def test_verdicts_and_losses_come_from_the_data(luts, verdict, monkeypatch):
    monkeypatch.setitem(targets.REASONS, "hqc-pipelined area", "Our reason.")
    records = {
        "route/hqc-pipelined": routed(5000, 124),
        "route/hqc-pipelined,prng=none,set=128,weight=66": routed(luts, 133),
        "export/hqc-pipelined,set=128,weight=66": {"cycles": 115, "samples": 66, "jobs": 1},
    }
    text = pages.texts(records)["performance.md"]
    share = number(luts / 453)  # the paper has the same cycles and clock
    assert line(text, "| `hqc-pipelined`").endswith(f"| 124 | **missed** | {share} | {verdict} | 11.8 |")
    losses = "nothing" if verdict == "met" else "LUTs, **LUT·µs**"
    assert line(text, "| Their new algorithm").endswith(f"| 392 | {losses} |")
    assert ("Our reason." in text) == (verdict != "met")


def test_a_near_miss_is_not_rounded_to_its_target():
    assert targets.Target("", "", 249.7, 250).result("") == "249.7"


def test_a_plot_is_the_same_every_time():
    figures = Figures({"route/cdt": routed(1, 100), "board/cdt": {"cycles": 4, "samples": 2, "jobs": 1}})
    first = plots.draw("rates", figures)
    assert first == plots.draw("rates", figures) != plots.draw("rates", Figures({}))
    assert b"dc:date" not in first


def test_the_papers_rows_have_the_papers_precision():
    designs = [match.design for paper in PAPERS.values() for match in paper.MATCHES]
    designs += [point.design for sweep in ("Batch", "Rows") for point in tian.SWEEPS[sweep]]
    gaussians = [design for design in designs if design.core.startswith(("cdt", "bliss"))]
    assert {design.parameters.get("precision") for design in gaussians} == {64}


def test_each_depth_of_the_sweep_has_the_papers_rows():
    for point in tian.SWEEPS["Rows"]:
        assert pqsample.sampler("cdt-sort", **point.design.parameters).gaussian.bound == point.value


@given(st.floats(1e-4, 1e9))
def test_a_number_keeps_three_digits(value):
    assert float(number(value).replace(",", "")) == pytest.approx(value, rel=0.0051)


@pytest.mark.parametrize(
    ("rate", "force", "stands"), [(200, False, 500), (900, False, 900), (200, True, 200)]
)
def test_a_slower_cpu_replaces_a_faster_one_only_if_forced(rate, force, stands, store, monkeypatch):
    for each, forced in (500, False), (rate, force):
        monkeypatch.setattr(software.Software, "measure", lambda *_, each=each: {"aes": each})
        assert not measure(store, software.Software(), force=forced)
    assert store.read()["cpu/cdt"]["aes"] == stands


def test_a_row_is_measured_again_only_if_stale_or_forced(store):
    row = Counted()
    measure(store, row, row)
    assert row.runs == 1
    row.verilog = "second"
    measure(store, row)
    measure(store, row, force=True)
    assert store.read() == {"route/a": {"luts": 3, "origin": {"verilog": "second"}}}


@pytest.mark.parametrize(
    ("origin", "complaint"),
    [
        ({"verilog": "first"}, None),
        ({"verilog": "first", "tools": "newer"}, None),
        (None, None),
        ({"verilog": "second", "tools": "newer"}, "changed: verilog"),
    ],
)
def test_the_check_fails_on_a_row_of_other_source(origin, complaint, store, monkeypatch, capsys):
    row = Counted()
    monkeypatch.setattr(pages, "rows", lambda paper: {row.name: row})
    check = ["--check", "--data", str(store.path)]
    assert main(check) == 1 and capsys.readouterr().out == "route/a  (not measured)\n"
    measure(store, row)
    monkeypatch.setattr(row, "origin", lambda: origin)
    assert main(check) == bool(complaint)
    assert capsys.readouterr().out == (f"route/a  ({complaint})\n" if complaint else "")


def test_a_route_depends_on_its_seed(monkeypatch, toolchain):
    row = rows.Routed(rows.Design("mlkem-cbd").bare)
    record = {"origin": row.origin()}
    assert running.why_stale(row.origin(), record) is None
    monkeypatch.setitem(rows.PLACER_SEEDS, row.name, (77, "a test"))
    assert running.why_stale(row.origin(), record) == "changed: seed"


def test_neither_a_failure_nor_an_interruption_loses_a_row(store):
    broken = Counted("route/b", error=ToolError("it does not fit"))
    assert measure(store, broken, Counted()) == {"route/b": "it does not fit"}
    with pytest.raises(KeyboardInterrupt):
        measure(store, Counted("route/c"), Counted("route/d", error=KeyboardInterrupt()))
    assert list(store.read()) == ["route/a", "route/c"]


def test_runs_side_by_side_keep_each_others_rows(store):
    chosen = [Counted(f"route/{index}") for index in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: measure(Store(store.path), *chosen), range(4))) == 4 * [{}]
    assert [row.runs for row in chosen] == 12 * [1] and len(store.read()) == 12


@pytest.mark.parametrize("text", ["{", "[]", '{"route/a": 1}'])
def test_a_damaged_file_is_refused_and_kept(store, text):
    store.path.write_text(text)
    with pytest.raises(InputError, match="restore it"):
        measure(store, Counted())
    assert store.path.read_text() == text


def test_rows_are_chosen_by_part_name_and_paper(capsys):
    assert main(["--rows", "cpu", "route/mlkem-*", "--skip", "*none", "--skip", "*shares=2"]) == 0
    assert capsys.readouterr().out.split() == ["cpu/cdt", "route/mlkem-ntt", "route/mlkem-cbd"]
    assert main(["--rows", "--paper", "Dang"]) == 0
    assert capsys.readouterr().out.split() == ["board/falcon,dependent=true", "route/falcon"]
    assert main(["--rows", "routes"]) == 2
    assert "no row matches 'routes'" in capsys.readouterr().err


def test_make_takes_the_papers_name_as_text(tmp_path):
    name = "$(shell touch a)`touch b`';\""
    command = ["make", "-f", ROOT / "Makefile", "-o", "toolchain", "bench", f"PAPER={name}"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command.append(f"BIN={Path(sys.executable).parent}")
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert f"there is no paper {name!r}; choose from {', '.join(sorted(PAPERS))}" in result.stderr
    assert result.returncode and not list(tmp_path.iterdir())


# Last comes the widest form in the narrower instructions, for a CPU without AVX-512.
@pytest.mark.parametrize("build", [*software.BUILDS.values(), (8, software.BUILDS.get("AVX2", (0, ()))[1])])
def test_the_software_sampler_is_checked_against_the_model(build):
    kernel = software.Kernel(*build)
    if not kernel.is_supported:
        pytest.skip("this CPU lacks the instructions")
    assert {"bytes", "shake256"} <= set(kernel.sources)
    for source in kernel.sources:
        kernel.check(source)


def test_a_wrong_software_sampler_is_not_timed():
    table = [software.TABLE[0] + 1, *software.TABLE[1:]]
    with pytest.raises(ToolError, match="disagrees"):
        software.Kernel(*software.BUILDS["portable"], table).check("bytes")


def test_an_exports_cycles_are_counted_and_its_output_checked(monkeypatch):
    parameters = {"sigma": "3.33", "prng": "none"}
    short, long = (alone.time_export("cdt-binary", parameters, b"", count) for count in (10, 110))
    assert long["cycles"] - short["cycles"] == 500
    wrong = lambda self, randomness, count: iter([np.zeros(count, np.int32)])  # noqa: E731
    monkeypatch.setattr(catalogue.cdt.GaussianSampler, "model_samples", wrong)
    with pytest.raises(ToolError, match="reference model"):
        alone.time_export("cdt-binary", parameters, b"", 10)


def test_the_peers_file_names_a_commit_for_each():
    peers = json.loads((ROOT / "benchmarks" / "peers.json").read_bytes())
    text = pages.texts({})["performance.md"]
    assert peers and all(f"{peer['repository']}/tree/{peer['commit']}" in text for peer in peers)
