"""The buffers between the host and the engines. Each holds zeros wherever it holds no live word."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Mux, Signal

from ..blocks import Ram, moves
from ..engine import WORD
from ..spec.protocol import POINTER_BITS


class Ring(LiteXModule):
    """Words live from ``tail`` up to ``head``. Those behind the tail are zeroed before they are reused.

    ``store`` (in) writes ``word`` at ``cursor``, which runs ahead of the head. A reset zeroes the whole
    memory, and ``wiping`` (out) is high until nothing is left to zero.
    """

    def __init__(self, width: int, depth: int) -> None:
        self.depth = depth
        self.store = Signal()
        self.word = Signal(width)
        self.cursor = Signal(POINTER_BITS)
        self.head = Signal(POINTER_BITS)
        self.tail = Signal(POINTER_BITS)
        self.wiped = Signal(POINTER_BITS, reset=(1 << POINTER_BITS) - depth)
        self.wiping = Signal()

        self.ram = Ram(width, depth)
        write = self.ram.write
        self.comb += self.wiping.eq(self.wiped != self.tail)
        self.sync += [
            write.we.eq(self.store | self.wiping),
            write.adr.eq(Mux(self.store, self.cursor, self.wiped)),
            write.dat_w.eq(Mux(self.store, self.word, 0)),
            If(self.store, self.cursor.eq(self.cursor + 1)).Elif(self.wiping, self.wiped.eq(self.wiped + 1)),
        ]


class InputRing(Ring):
    """Takes a command's words on trust, and lets them out at ``source`` only after ``commit``.

    ``rewind`` (in) drops what was stored since the last commit. ``room`` (out) is the number of words
    that a command may bring.
    """

    def __init__(self, depth: int) -> None:
        super().__init__(64, depth)
        self.commit = Signal()
        self.rewind = Signal()
        self.room = Signal(POINTER_BITS)
        self.source = source = stream.Endpoint(WORD)

        read = self.ram.read
        waiting = self.tail != self.head
        self.comb += [
            # Reading on while empty replaces the last word in the memory's output register.
            read.re.eq(~source.valid | source.ready),
            read.adr.eq(self.tail),
            source.data.eq(read.dat_r),
        ]
        self.sync += [
            If(self.commit, self.head.eq(self.cursor)),
            If(self.rewind, self.cursor.eq(self.head)),
            If(read.re, source.valid.eq(waiting), If(waiting, self.tail.eq(self.tail + 1))),
            self.room.eq(self.wiped + depth - self.head),
        ]


class OutputRing(Ring):
    """Keeps the words of ``sink`` until ``acknowledged`` (in) passes them; ``position`` reads any word.

    ``data`` (out) follows ``position`` (in) after 1 cycle.
    """

    def __init__(self, depth: int) -> None:
        super().__init__(32, depth)
        self.sink = sink = stream.Endpoint([("data", 32)])
        self.acknowledged = Signal(POINTER_BITS)
        self.position = self.ram.read.adr
        self.data = self.ram.read.dat_r

        used = Signal(POINTER_BITS, reset=depth)
        self.comb += [self.store.eq(moves(sink)), self.word.eq(sink.data), self.ram.read.re.eq(1)]
        self.sync += [
            used.eq(self.cursor - self.wiped),
            sink.ready.eq(used < depth - 2),  # two words can arrive while these two registers catch up
            self.head.eq(self.cursor),
            self.tail.eq(self.acknowledged),
        ]
