"""The proof for every core in the catalogue, and for the generators."""

from itertools import product

import pytest
from migen import Signal

import pqsample
from pqsample.catalogue import entry, names
from pqsample.exporting import Export
from pqsample.leakage import prove
from pqsample.leakage.engines import EngineCircuit, prove_engine, prove_generator
from pqsample.leakage.exports import prove_export
from pqsample_gateware.engine import make_engine
from pqsample_gateware.spec.cores import Core
from pqsample_gateware.spec.hqc import CALLS, SETS, VERSIONS
from pqsample_gateware.spec.modes import Mode

FALCON_REVEALS = "acceptance", "a trial in doubt", "a tie in BerExp"

pytestmark = pytest.mark.usefixtures("uncompared")


@pytest.mark.parametrize("name", [name for name in names("sampler") if entry(name).takes_stream])
def test_no_secret_reaches_a_handshake(name):
    sampler = pqsample.sampler(name)
    core, generator = prove(sampler)
    assert (core.leaks, generator.leaks) == ((), ())
    assert bool(core.reveals) == (not sampler.fixed_time)
    assert {"source_valid", "source_last", "source_count", "random_ready", "restart", "clearing"} <= {
        *core.checked
    }
    assert {*core.secrets} == {"seed_data", "data_data", "random_data"}
    assert core.memories == (name == "cdt-sort")
    assert core.secret_nets > core.nets / 3
    assert [each.design.endswith("prng=none") for each in core.exports] == [False, True]
    for each in core.exports:
        assert each.holds and each.secret_nets > each.nets / 4
        assert {"m_axis_tvalid", "m_axis_tlast", "m_axis_tkeep"} <= {*each.checked}
        assert bool(each.reveals) == (not sampler.fixed_time or name == "hqc")


@pytest.mark.parametrize(
    ("name", "parameters", "reveals"),
    [
        ("mlkem", {"part": "keygen-noise"}, False),
        ("mlkem", {"part": "encrypt-noise", "set": 512}, False),
        ("mldsa", {"part": "mask"}, False),
        ("mldsa", {"part": "secret"}, True),
        ("mldsa", {"part": "challenge"}, True),
        ("mlkem-cbd", {"shares": 2}, False),
    ],
    ids=str,
)
def test_cores_with_their_own_keccak_reveal_only_their_rejections(name, parameters, reveals):
    [core] = prove(name, **parameters)
    for proof in core, *core.exports:
        assert proof.holds and bool(proof.reveals) == reveals
    assert len(core.exports) == 1


def test_a_leak_in_an_exports_text_fails_the_proof(monkeypatch):
    def leaky(*arguments):
        made = Export(*arguments)
        made.verilog = made.verilog.replace(
            "assign m_axis_tlast =", "assign m_axis_tlast = m_axis_tdata[0] ^"
        )
        return made

    monkeypatch.setattr("pqsample.leakage.exports.Export", leaky)
    core, _ = prove("cdt", sigma=1, precision=32, prng="trivium")
    assert (core.leaks, core.holds) == ((), False)
    assert ["m_axis_tlast" in [leak.reaches for leak in each.leaks] for each in core.exports] == [True] * 2


@pytest.mark.parametrize(("version", "use"), [(VERSIONS[0].name, "keygen"), ("2025-08", "encrypt")])
def test_an_export_of_hqc_that_cannot_reject_reveals_nothing(version, use):
    exported = pqsample.export("hqc", set=SETS[0].name, version=version, use=use, prng="none")
    proof = prove_export(exported, "hqc", fixed_time=True)
    assert (proof.leaks, proof.reveals) == ((), ())


def engine_proof(sampler, **options):
    return prove_engine(sampler, sampler.job(bytes(sampler.seed_size), 1), **options)


@pytest.mark.parametrize(
    "name", [name for name in names("sampler") if not pqsample.sampler(name).fixed_time] + ["hqc"]
)
def test_every_declared_reveal_is_needed(name):
    circuit = EngineCircuit(make_engine(pqsample.sampler(name).core), name)
    assert circuit.reveals
    for what in circuit.reveals:
        proof = circuit.prove(circuit.reveals.keys() - {what})
        assert "source_valid" in [leak.reaches for leak in proof.leaks]


@pytest.mark.parametrize(
    ("version", "use"),
    [(v, use) for v, use in product(VERSIONS, CALLS) if v.encrypts or use == "keygen"],
    ids=lambda each: getattr(each, "name", each),
)
def test_hqc_reveals_rejections_and_otherwise_nothing(version, use):
    for each in SETS:
        proof = engine_proof(pqsample.sampler("hqc", set=each.name, version=version.name, use=use))
        rejects = version.keygen_rejects and use == "keygen"
        assert proof.holds
        assert [reveal.what for reveal in proof.reveals] == ["how many candidates are rejected"] * rejects


def test_hqc_whose_time_depends_on_rejections_and_duplicates_is_caught():
    sampler = pqsample.sampler("hqc", version="2025-08")
    sampler.fixed_time = True
    proof = engine_proof(sampler)
    [leak] = [leak for leak in proof.leaks if leak.reaches == "source_valid"]
    signals = [step.signal for step in leak.path]
    assert signals[0].startswith("random_data")
    assert any("sampler_full" in signal for signal in signals)


def test_falcon_reveals_acceptance_and_ties_and_its_base_sampler_nothing():
    proof, generator = engine_proof(pqsample.sampler("falcon")), prove_generator(Mode.FALCON)
    assert [(each.what, each.bits) for each in proof.reveals] == [(what, 1) for what in FALCON_REVEALS]
    assert (proof.arguments, generator.design) == (None, "Falcon's generator")
    exported = prove_export(pqsample.export("falcon", base=True, prng="none"), "falcon", fixed_time=True)
    for base in engine_proof(pqsample.sampler("falcon", base=True)), exported:
        assert (base.holds, base.reveals) == (True, ())


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("cdt", {"prng": "trivium", "sigma": 20, "precision": 32}),
        ("cdt", {"prng": "trivium", "lanes": 2}),
        ("cdt-binary", {"prng": "trivium", "sigma": 3.33, "precision": 64}),  # a table in gates
        ("cdt-binary", {"prng": "trivium", "sigma": 8.5, "precision": 64}),  # and in a ROM
        ("hqc-pipelined", {"reduction": "dsp"}),
    ],
    ids=str,
)
def test_other_circuits_of_a_core(name, parameters):
    assert all(proof.holds for proof in prove(name, **parameters))


@pytest.mark.parametrize(
    "mode", [Mode.SHAKE128, Mode.TRIVIUM, Mode.CHACHA20, Mode.FALCON], ids=lambda m: m.name
)
def test_a_generator_keeps_its_seed_from_its_handshakes(mode):
    proof = prove_generator(mode)
    assert proof.holds
    assert proof.secret_nets > 288


def test_a_search_in_a_memory_fails_the_claim_that_cdt_sort_makes():
    proof = engine_proof(pqsample.sampler("cdt-binary"), memories=True)
    assert [leak.reaches.rpartition(" ")[0] for leak in proof.leaks] == ["an address of the memory"]


@pytest.mark.parametrize("stream", ["seed", "data"])
def test_the_seed_and_the_data_are_secrets_too(stream):
    engine = make_engine(Core("cdt", {"sigma": "1", "precision": 32, "lanes": 1}))
    seen = Signal()
    engine.sync += seen.eq(getattr(engine, stream).data[63])
    engine.comb += engine.generator.restart.eq(seen)
    [leak] = EngineCircuit(engine, "planted").prove(()).leaks
    assert [step.signal for step in leak.path] == [f"{stream}_data[63]", "restart"]
