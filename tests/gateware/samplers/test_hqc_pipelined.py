import io
import random
from functools import cache

import pytest

from pqsample.catalogue.hqc import words_for
from pqsample.catalogue.hqc_pipelined import HqcPipelined
from pqsample.models.hqc import expander_stream
from pqsample_gateware.samplers.hqc_pipelined import engine
from support.engines import EngineBench
from support.hqc import SET_NAMES, reference_cases, tangled_choices


@cache
def bench():
    return EngineBench(engine())


def run(entry, seed=b"", **others):
    """A job that only the engine's ``last`` ends."""
    return bench().run(1000, seed, arguments=entry.arguments, **others)


def model(entry, randomness):
    return next(entry.model(randomness, entry.weight)).tolist()


@pytest.mark.parametrize("name", SET_NAMES)
def test_reference_vectors_with_their_words_reversed(name):
    for tag, _, randomness, supports in reference_cases("2023", name):
        entry = HqcPipelined(set=name, weight=len(supports[0]))
        is_stream = isinstance(randomness, bytearray)
        source = io.BytesIO(randomness) if is_stream else expander_stream(entry.version, randomness)
        for support in supports:
            words = [source.read(4) for _ in support]
            source.read(4 * (len(support) % 2))
            assert run(entry, stream=b"".join(reversed(words))).samples == support[::-1], tag


@pytest.mark.parametrize("name", SET_NAMES)
@pytest.mark.parametrize("weight", [1, 2, 66, 149, 256])
def test_seeds_take_the_weight_and_46_cycles(name, weight):
    entry = HqcPipelined(set=name, weight=weight)
    seed = random.Random(weight).randbytes(40)
    outcome = run(entry, seed)
    assert outcome.samples == model(entry, seed)
    assert outcome.beat_cycles == list(range(46, 46 + weight))
    assert bench().clearing_cycles == 901
    assert run(entry, seed, stall=0.5).samples == outcome.samples


@pytest.mark.parametrize("stall", [0, 0.3, 0.7])
def test_hazards_are_forwarded_in_fixed_time(stall):
    entry = HqcPipelined(weight=256)
    chance = random.Random(stall)
    streams = [bytes(1024), b"\xff" * 1024, chance.randbytes(1024), entry.awkward_stream()]
    for _ in range(6):
        choices = list(enumerate(tangled_choices(chance, entry.weight)))
        streams.append(words_for(reversed(choices), entry.set.n, scales=False))
    timings = set()
    for stream in streams:
        outcome = run(entry, stream=stream, stall=stall)
        assert outcome.samples == model(entry, io.BytesIO(stream))
        timings.add(tuple(outcome.beat_cycles))
    assert len(timings) == 1


def test_self_test():
    for answer in HqcPipelined().known_answers():
        job = answer.job
        stream = job.stream and job.stream.read(10_000)
        got = bench().run(job.count, job.seed, arguments=job.arguments, stream=stream)
        assert got.samples == answer.expected.tolist(), answer.name
