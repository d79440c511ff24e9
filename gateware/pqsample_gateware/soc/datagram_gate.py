"""Keep from Etherbone the datagrams that would hang it."""

from liteeth.common import eth_udp_user_description
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, If, NextState, NextValue, ResetInserter, Signal

from ..spec.protocol import MAX_BURST

# Packet header (2), record header and base address. A probe is the packet header and one word.
RECORD_OVERHEAD_WORDS = 4
PROBE_WORDS = 3
PROBE_FLAG_BIT = 16


class DatagramGate(LiteXModule):
    """Hold one datagram until it is whole, and pass it on only if it is one well-formed request.

    LiteEth trusts a record's counts, and waits for ever if the words do not match them. It also cannot
    pause the wire: stalled, it loses bytes, and the ARP reply that it may be waiting for. So ``sink``
    is always ready, and a datagram that finds the gate occupied is dropped.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(eth_udp_user_description(32))
        self.source = source = stream.Endpoint(eth_udp_user_description(32))

        self.fifo = fifo = ResetInserter()(
            stream.SyncFIFO([("data", 32), ("last_be", 4)], 512, buffered=True)
        )
        index = Signal(max=MAX_BURST + RECORD_OVERHEAD_WORDS + 2)
        too_long = index == MAX_BURST + RECORD_OVERHEAD_WORDS + 1
        self.comb += [
            sink.ready.eq(1),
            sink.connect(fifo.sink, keep={"data", "last"}),
            fifo.sink.last_be.eq(sink.last << 3),
            fifo.source.connect(source, omit={"valid", "ready"}),
        ]
        self.sync += If(sink.valid, If(sink.last, index.eq(0)).Elif(~too_long, index.eq(index + 1)))

        is_probe = Signal()
        writes, reads = Signal(8), Signal(8)
        words = Signal.like(index)
        one_way = (writes == 0) != (reads == 0)
        is_record = one_way & (words == (writes | reads) + RECORD_OVERHEAD_WORDS)

        self.fsm = fsm = FSM()
        fsm.act(
            "EMPTY",
            If(
                sink.valid & (index == 0) & ~sink.last,
                fifo.sink.valid.eq(1),
                NextValue(is_probe, sink.data[PROBE_FLAG_BIT]),
                NextValue(source.ip_address, sink.ip_address),
                NextState("FILL"),
            ),
        )
        fsm.act(
            "FILL",
            fifo.sink.valid.eq(sink.valid),
            If(
                sink.valid & (index == 2),
                NextValue(writes, sink.data[16:24]),
                NextValue(reads, sink.data[24:]),
            ),
            NextValue(words, index + 1),
            If(sink.valid & sink.last, NextState("JUDGE")),
        )
        fsm.act(
            "JUDGE",
            NextValue(source.length, words << 2),
            If(is_probe & (words == PROBE_WORDS) | ~is_probe & is_record, NextState("PASS")).Else(
                NextState("DROP")
            ),
        )
        fsm.act("DROP", fifo.reset.eq(1), NextState("EMPTY"))
        fsm.act(
            "PASS",
            fifo.source.connect(source, keep={"valid", "ready"}),
            If(source.valid & source.ready & source.last, NextState("EMPTY")),
        )
