"""HQC's multiplier and key generation, through the links."""

from random import Random

import pytest

import pqsample
from pqsample.selftest import check_answer
from support.hqc_keys import digest, keygen_cases, with_h


@pytest.mark.parametrize("name", ["hqc-mul", "hqc-keygen"])
def test_known_answers_and_a_seeded_input(device, on_device, name):
    chosen = on_device(pqsample.operation(name))
    answers = list(chosen.known_answers())
    assert answers
    for answer in answers:
        check_answer(device.connection(chosen.core), answer)
    fields = chosen.example(Random(name))
    result = device.run(name, fields)
    assert result.outputs == chosen.model(fields)
    assert result.compute_cycles == {"hqc-mul": 2580, "hqc-keygen": 3577}[name] < result.cycles


def test_a_reference_product(device, on_device):
    case = with_h(keygen_cases("2023", "128")[0], "2023", "128")
    on_device(pqsample.operation("hqc-mul"))
    assert digest(device.run("hqc-mul", case)["s"]) == case["s_sha3_256"]


@pytest.mark.parametrize("version", ["2023", "2025-08"])
def test_a_reference_key(device, on_device, version):
    case = keygen_cases(version, "128")[0]
    on_device(pqsample.operation("hqc-keygen"))
    keys = device.run("hqc-keygen", case, version=version)
    assert [digest(keys[key]) for key in ("pk", "sk")] == [case["pk_sha3_256"], case["sk_sha3_256"]]
