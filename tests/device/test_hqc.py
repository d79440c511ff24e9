import io

import pytest

import pqsample
from support.hqc import SET_NAMES, VERSION_NAMES, reference_cases


@pytest.mark.parametrize("version", VERSION_NAMES)
@pytest.mark.parametrize("name", SET_NAMES)
def test_reference_vectors(device, sampler_on_device, version, name):
    for tag, use, randomness, supports in reference_cases(version, name):
        sampler = sampler_on_device("hqc", set=name, version=version, use=use, calls=len(supports))
        source = io.BytesIO(randomness) if isinstance(randomness, bytearray) else randomness
        assert device.sample(sampler, source).reshape(len(supports), -1).tolist() == supports, tag


@pytest.mark.parametrize(
    ("name", "parameters", "cycles"), [("hqc", {"calls": 1}, 248), ("hqc-pipelined", {}, 113)]
)
def test_cycles_for_weight_66(device, sampler_on_device, name, parameters, cycles):
    result = device.bench(sampler_on_device(name, **parameters), bytes(40), 10 * 66)
    assert result.cycles == 10 * cycles


@pytest.mark.parametrize("name", ["hqc", "hqc-pipelined"])
def test_a_job_cut_short_leaves_no_position_behind(device, sampler_on_device, name):
    sampler = sampler_on_device(name, set=256)
    seed = bytes(range(40))
    expected = pqsample.model(sampler, seed).tolist()
    assert device.sample_each(sampler, [seed, seed], 70).tolist() == [expected[:70]] * 2
    assert device.sample(sampler, seed).tolist() == expected
