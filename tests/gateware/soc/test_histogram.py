import random
from collections import Counter

import pytest

from pqsample_gateware.soc.histogram import Histogram
from pqsample_gateware.spec.protocol import BIN, COUNT_BITS
from support.rtl import Rtl


@pytest.fixture(scope="module")
def bench():
    core = Histogram(slots=2)
    return core, Rtl(
        core, inputs=[core.count, *core.bins, core.position, core.ones], outputs=[core.word, core.filling]
    )


def fill(core, rtl, ones):
    rtl.reset()
    rtl[core.ones] = ones
    while rtl[core.filling]:
        rtl.tick()
    rtl.tick()


def read(core, rtl, bank, number):
    halves = []
    for half in 0, 1:
        rtl[core.position] = BIN.pack(half=half, bin=number, bank=bank)
        rtl.tick(4)
        halves.append(rtl[core.word])
    return halves[0] | halves[1] << 32


@pytest.mark.parametrize("ones", [0, 1])
@pytest.mark.parametrize(("bins", "rate"), [([5], 1), ([0, 1023], 1), ([1, 2, 3], 0.7), (range(1024), 1)])
def test_counts_every_sample_however_close_its_twins(bench, bins, rate, ones):
    core, rtl = bench
    fill(core, rtl, ones)
    chance = random.Random(len(bins))
    expected = Counter()
    for _ in range(3000):
        taken = [chance.random() < rate for _ in core.bins]
        rtl[core.count] = taken[0] | taken[1] << 1
        for bank, port in enumerate(core.bins):
            rtl[port] = number = chance.choice(bins)
            expected[bank, number] += taken[bank]
        rtl.tick()
    rtl[core.count] = 0
    rtl.tick(4)
    for bank, number in [*expected, (0, 77), (1, 77)]:
        assert read(core, rtl, bank, number) == (expected[bank, number] - ones) % 2**COUNT_BITS


def test_a_bin_holds_more_than_2_to_the_40(bench):
    core, rtl = bench
    fill(core, rtl, ones=1)
    assert read(core, rtl, 1, 1023) == 2**44 - 1
