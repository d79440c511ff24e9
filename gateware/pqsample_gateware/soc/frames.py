"""Answer the host's reads with frames that it can check."""

from collections.abc import Mapping
from typing import Any

from litex.gen import LiteXModule
from migen import FSM, Case, Cat, If, NextState, NextValue, Signal

from ..spec.protocol import ADDRESS, STATUS, Region
from .crc import Crc32

MEMORY_LATENCY = 4


class Frames(LiteXModule):
    """A burst of reads gives the status, then words of a memory, then at offset 255 a CRC.

    The CRC covers the burst's first address too, so a frame cannot pass for another. Any read that
    does not follow the one before starts a frame.

    Ports: ``read`` (in): a strobe for ``address``, which stays steady until the strobe ``done`` (out)
           gives ``word``. ``hold`` (in) delays a frame's start. Each of ``memories`` must give the
           word at ``position`` (out) within ``MEMORY_LATENCY`` cycles.
    """

    def __init__(self, status: Mapping[str, Any], memories: Mapping[Region, Any]) -> None:
        self.read = Signal()
        self.address = Signal(ADDRESS.bits)
        self.hold = Signal()
        self.done = Signal()
        self.word = Signal(32)
        self.position = Signal(len(ADDRESS.fields["position"]))

        field = ADDRESS.slices(self.address)
        current = Signal(STATUS.bits)
        self.comb += [STATUS.slices(current)[name].eq(value) for name, value in status.items()]
        snapshot = Signal(STATUS.bits)
        status_left = Signal(max=STATUS.size // 4 + 1)
        expected = Signal(ADDRESS.bits)
        fetching = Signal(MEMORY_LATENCY)
        self.crc = crc = Crc32()
        self.comb += crc.word.eq(self.word)
        self.sync += [fetching.eq(fetching << 1), self.done.eq(0), crc.add.eq(0)]

        self.fsm = fsm = FSM()
        fsm.act(
            "IDLE", If(self.read, If(self.address == expected, NextState("WORD")).Else(NextState("WAIT")))
        )
        fsm.act("WAIT", If(~self.hold, NextState("START")))
        fsm.act(
            "START",
            crc.restart.eq(1),
            NextValue(crc.add, 1),
            NextValue(self.word, self.address),
            NextValue(snapshot, current),
            NextValue(status_left, STATUS.size // 4),
            NextValue(self.position, field["position"]),
            NextState("WORD"),
        )
        fsm.act(
            "WORD",
            If(
                fetching == 0,
                If(field["offset"] == 255, NextValue(self.word, crc.value))
                .Elif(
                    status_left,
                    NextValue(self.word, snapshot[:32]),
                    NextValue(snapshot, Cat(snapshot[32:])),
                    NextValue(status_left, status_left - 1),
                )
                .Else(
                    NextValue(self.word, 0),
                    Case(
                        field["region"], {r.value: NextValue(self.word, data) for r, data in memories.items()}
                    ),
                    NextValue(self.position, self.position + 1),
                    NextValue(fetching, 1),
                ),
                NextValue(expected, self.address + 1),
                NextValue(crc.add, 1),
                NextValue(self.done, 1),
                NextState("IDLE"),
            ),
        )
