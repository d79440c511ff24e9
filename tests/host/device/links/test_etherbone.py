import random
import socket
import sys
from threading import Timer

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from litex.tools.remote.etherbone import EtherbonePacket

import pqsample
from pqsample.device import channel
from pqsample.device.links.etherbone import parse_reply, read_datagram, write_datagram
from pqsample_gateware.spec.protocol import ADDRESS, MAGIC, Region
from support.relays import UdpRelay

PROBE = bytes.fromhex("4e6f1144 00000000 00000000")
MAGIC_BYTES = MAGIC.to_bytes(4, "little")
own_address = pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")


@pytest.fixture
def wire(board):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as opened:
        opened.connect(("127.0.0.1", int(board.udp_url.rpartition(":")[2])))
        opened.settimeout(20)
        yield opened


def assert_answers_a_probe(wire):
    """The board drops what it has no room for, so the probe may need repeating."""
    wire.settimeout(0.5)
    for _ in range(40):
        wire.send(PROBE)
        try:
            while wire.recv(2048)[:3] != b"No\x12":
                pass
        except TimeoutError:
            continue
        return
    raise AssertionError("the board is hung")


def test_litex_reads_our_datagrams():
    def record(datagram):
        packet = EtherbonePacket(init=datagram)
        packet.decode()
        return packet.records[0]

    writes, reads = (
        record(write_datagram(5, bytes([1, 0, 0, 0, 0, 0, 0, 2]))).writes,
        record(read_datagram(5, 2, 9)).reads,
    )
    assert (writes.base_addr, writes.get_datas()) == (20, [1, 2 << 24])
    assert reads.get_addrs() == [20, 24]


@given(
    st.integers(0, 2**30 - 1),
    st.lists(st.binary(min_size=4, max_size=4), min_size=1, max_size=255),
    st.data(),
)
def test_a_reply_parses_only_when_whole(tag, words, data):
    datagram = write_datagram(tag, b"".join(words))
    assert parse_reply(datagram) == (4 * tag, b"".join(words))
    assert parse_reply(datagram[: data.draw(st.integers(0, len(datagram) - 1))]) is None


def test_reads_of_any_length_then_a_probe(board, wire):
    with pqsample.connect(board.udp_url) as device:
        channel = device.connection().channel
        whole = channel.read(Region.DESCRIPTION, 0, 10_000)
        assert (len(whole), whole[4:13]) == (40_000, b'{"board":')
        for words in 1, 16, 17, 255, 256:
            assert channel.read(Region.DESCRIPTION, 0, words) == whole[: 4 * words]
    for words in 1, 16, 17, 255:
        wire.send(read_datagram(0, words, words))
        tag, data = parse_reply(wire.recv(2048))
        assert (tag, len(data), data[:4]) == (words, 4 * words, MAGIC_BYTES)
    assert_answers_a_probe(wire)


def test_the_largest_request_twice_back_to_back(wire):
    for tag in 1, 2:
        wire.send(read_datagram(0, 255, tag))
    first, second = (parse_reply(wire.recv(2048)) for _ in range(2))
    assert (first[0], second[0]) == (1, 2)
    for _, data in first, second:
        assert len(data) == 4 * 255 and all(data[at:].startswith(MAGIC_BYTES) for at in range(0, 1020, 128))
    assert_answers_a_probe(wire)


def test_floods_and_malformed_requests_do_not_hang_the_board(board, wire):
    chance = random.Random(1)
    frame = ADDRESS.pack(region=Region.OUTPUT, offset=1)
    long, short = read_datagram(frame, 255, 0), read_datagram(frame, 2, 0)
    mixed = short[:10] + b"\1\1" + bytes(16)
    odd = [
        b"",
        b"N",
        PROBE[:8],
        PROBE + bytes(4),
        short[:-4],
        short[:-1],
        short + bytes(4),
        long[:500],
        mixed,
    ]
    for datagram in [*odd, long + bytes(436), short[:10] + bytes(6), chance.randbytes(100)]:
        wire.send(datagram)
        wire.send(short)
    assert_answers_a_probe(wire)
    for _ in range(60):
        wire.send(chance.choice([long, short, PROBE, write_datagram(frame, bytes(1020))]))
    assert_answers_a_probe(wire)
    with pqsample.connect(board.udp_url) as device:
        assert np.array_equal(device.sample("cdt", "aa"), pqsample.model("cdt", "aa"))


def test_loss_duplication_delay_and_corruption_change_no_sample(board):
    seeds = [bytes([number]) * 32 for number in range(120)]
    with UdpRelay(board.udp_url, rate=0.05, seed=2) as relay, pqsample.connect(relay.name) as device:
        rows = device.sample_each("cdt", seeds, 700)
        assert device.test("cdt", "00", 5000).verdict == "pass"
    assert np.array_equal(rows, [pqsample.model("cdt", seed, 700) for seed in seeds])
    assert len(+relay.faults) >= 7, relay.faults


@own_address
def test_the_host_listens_on_the_boards_port(board):
    with UdpRelay(board.udp_url, like_a_board=True) as relay, pqsample.connect(relay.name) as device:
        assert np.array_equal(device.sample("cdt", "bb"), pqsample.model("cdt", "bb"))
        with pytest.raises(pqsample.DeviceError, match=f"UDP port {relay.port}, .* is in use"):
            pqsample.connect(relay.name)


def test_a_served_simulation_may_be_silent_for_longer_than_a_board(board, monkeypatch):
    monkeypatch.setattr(channel, "SILENT_TRIES", 1)
    with UdpRelay(board.udp_url) as relay, pqsample.connect(relay.name) as device:
        relay.dead = True
        Timer(channel.TIMEOUT + 2, setattr, [relay, "dead", False]).start()
        assert np.array_equal(device.sample("cdt", "cc"), pqsample.model("cdt", "cc"))


def test_a_link_that_dies_ends_in_an_error(board, monkeypatch):
    monkeypatch.setattr(channel, "SIMULATED_TIMEOUT", channel.TIMEOUT)
    with UdpRelay(board.udp_url) as relay, pqsample.connect(relay.name) as device:
        pieces = device.stream("cdt", "cc", 10**9)
        next(pieces)
        relay.dead = True
        with pytest.raises(pqsample.DeviceError, match="stopped answering"):
            list(pieces)
        relay.dead = False
        assert np.array_equal(device.sample("cdt", "cc"), pqsample.model("cdt", "cc"))


def test_a_closed_port_is_an_error(board):
    with UdpRelay(board.udp_url) as relay:
        pass
    with pytest.raises(pqsample.DeviceError, match=f"no device at {relay.name}"):
        pqsample.connect(relay.name)


def test_64_kib_take_about_65_bursts(board, monkeypatch):
    with pqsample.connect(board.udp_url) as device:
        link, exchanges = device.connection().link, []
        exchange = link.exchange
        monkeypatch.setattr(
            link, "exchange", lambda *request: exchanges.append(exchange(*request)) or exchanges[-1]
        )
        device.sample("cdt", "dd", 65536 * 8 // 6)
    assert len([reply for reply in exchanges if reply]) <= 75
