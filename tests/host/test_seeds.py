import time
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqsample import InputError, sampler
from pqsample.seeds import LONGEST_SEED, derive_seeds, parse_seed, read_seeds, without_blocking
from pqsample.work import jobs_for

SEEDS = [bytes.fromhex("00ab"), bytes.fromhex("deadbeef")]


def read(tmp_path, data, check=lambda seed: None):
    path = tmp_path / "seeds.txt"
    path.write_bytes(data)
    return list(read_seeds(path, check))


@given(
    st.binary(min_size=1), st.sampled_from(["", " ", ":", "_"]), st.sampled_from(["", "0x"]), st.booleans()
)
def test_any_spelling_gives_the_bytes(seed, separator, prefix, upper):
    text = prefix + separator.join(f"{byte:02x}" for byte in seed)
    assert parse_seed(f" {text.upper() if upper else text}\r\n") == seed


@given(st.text())
def test_any_text_is_a_seed_or_a_one_line_refusal(text):
    try:
        assert parse_seed(text).hex() == "".join(c for c in text.lower().replace("0x", "") if c.isalnum())
    except InputError as error:
        assert "\n" not in str(error) and len(str(error)) < 700


@pytest.mark.parametrize(
    ("seed", "cause"),
    [("abc", "odd number"), ("0g", "'g'"), ("a b", "odd"), (7, "int"), (bytes(LONGEST_SEED + 1), "at most")],
    ids=range(5),
)
def test_bad_seeds(seed, cause):
    with pytest.raises(InputError, match=cause):
        parse_seed(seed)


@pytest.mark.parametrize(
    "data",
    [
        b"00ab\ndeadbeef",
        b"\xef\xbb\xbf0X00AB\r\n\r\n0xDEADBEEF\r\n",
        b"# seeds by Andr\xe9\n  00ab  # first\n// and\n\tde ad be ef\n\n",
        b"00ab\rdeadbeef\r",
        b'Seed,\n"00ab",\n"deadbeef",\n,\n',
        "00ab\r\ndeadbeef\r\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    assert read(tmp_path, data) == SEEDS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"00\n\nxyz\n", "line 3: .*'x'"),
        (b"00,11\n", "line 1: .*','"),
        (b"0x\n", "line 1: .*no hex digits"),
        (b"1.2E+30\n", "line 1"),
        (b"# nothing\n", "no seeds"),
        (b"0" * 2**21, "line 1: over the limit"),
    ],
    ids=range(6),
)
def test_bad_files_name_the_line(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, data)


def test_derived_seeds_start_with_the_seed_and_differ():
    seeds = list(islice(derive_seeds(b"0123456789", 10), 100))
    assert (seeds[0], len(set(seeds)), set(map(len, seeds))) == (b"0123456789", 100, {10})


def test_a_slow_source_gives_none_meanwhile_and_its_error_at_the_end():
    def slow():
        yield 1
        time.sleep(0.1)
        raise InputError("late")

    got = []
    with pytest.raises(InputError, match="late"):
        got.extend(without_blocking(slow()))
    assert [item for item in got if item] == [1] and None in got


def test_jobs_from_a_short_seed_do_not_repeat():
    jobs = list(jobs_for(sampler("falcon").with_calls([(0.0, 0.6)]), b"\0", 1000))
    assert len({job.seed for job in jobs}) == 1000
