from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from pqsample_gateware.soc.packer import Packer
from support.rtl import Rtl

FIELDS = st.integers(1, 32).flatmap(lambda width: st.tuples(st.just(width), st.integers(0, 2**width - 1)))


@cache
def bench():
    core = Packer()
    return core, Rtl(core, sinks=[core.sink], sources=[core.source])


@given(st.lists(st.none() | FIELDS, max_size=40), st.sampled_from([0, 0.5]))
def test_fields_are_joined_and_none_aligns(fields, stall):
    core, rtl = bench()
    packed = bits = 0
    for field in [*fields, None]:
        width, value = field or (-bits % 32, 0)
        packed |= value << bits
        bits += width
    rtl.reset()
    fed = [{"width": field[0], "data": field[1]} if field else {"align": 1} for field in [*fields, None]]
    got = rtl.run([(core.sink, fed)], core.source, lambda _: rtl.cycle > 300, stall=stall)
    assert [beat["data"] for beat in got] == [packed >> start & 0xFFFFFFFF for start in range(0, bits, 32)]
