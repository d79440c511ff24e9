import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pqsample_boards.flow.bitfile import Header, read_header
from pqsample_gateware.spec.errors import InputError

DATA = b"\xff" * 32 + bytes.fromhex("aa995566 20000000")
# Laid out by hand, as Vivado writes it.
FILE = (
    bytes.fromhex("00090ff00ff00ff00ff0000001")
    + b"a\0\x16top;UserID=0XFFFFFFFF\0b\0\x0c7a35tcsg324\0c\0\x0b2024/01/02\0d\0\x0903:04:05\0e\0\0\0\x28"
    + DATA
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def test_a_header_from_vivado():
    header = read_header(FILE)
    assert header == Header("top;UserID=0XFFFFFFFF", "7a35tcsg324", "2024/01/02", "03:04:05", len(DATA))
    assert header.to_bytes() + DATA == FILE
    assert header.is_for("xc7a35tcsg324-1")
    assert not header.is_for("xc7a35tcpg236-1")
    assert not header.is_for("xc7a100tcsg324-1")


def test_a_file_cut_anywhere_is_refused():
    for length in range(1, len(FILE)):
        with pytest.raises(InputError, match="cut short"):
            read_header(FILE[:length])


@pytest.mark.parametrize(
    ("bit", "complaint"),
    [
        (b"", "not a Xilinx bitstream"),
        (DATA, "not a Xilinx bitstream"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not a Xilinx bitstream"),
        (FILE + b"\n", "longer than its header says"),
        (FILE.replace(b"\0c\0", b"\0x\0"), "out of order"),
        (FILE.replace(b"7a35t", b"7a\n5t"), "names no part"),
        (FILE.replace(b"\xaa\x99", b"\0\0"), "no sync word"),
    ],
)
def test_other_files_are_refused(bit, complaint):
    with pytest.raises(InputError, match=complaint):
        read_header(bit)


@seeded
@given(st.text(st.characters(min_codepoint=1, codec="utf-8")), st.from_regex(r"[a-z0-9-]+", fullmatch=True))
def test_what_is_written_is_read(design, part):
    header = Header(design, part, "1970/01/01", "00:00:00", len(DATA))
    assert read_header(header.to_bytes() + DATA) == header


@seeded
@given(st.integers(0, len(FILE)), st.integers(0, 4), st.binary(max_size=4))
def test_damage_ends_in_a_header_or_an_input_error(start, removed, inserted):
    bit = FILE[:start] + inserted + FILE[start + removed :]
    with contextlib.suppress(InputError):
        assert bytes.fromhex("aa995566") in bit[-read_header(bit).length :]
