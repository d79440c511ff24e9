"""The generator of Falcon's reference code: ChaCha20 blocks, interleaved eight at a time."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Array, Cat, If, Mux, Signal

from ..blocks import Ram, moves
from ..engine import WORD
from ..spec.chacha import FALCON_BLOCKS, FALCON_STATE_BYTES
from .chacha_rounds import ChaChaRounds, words_of

BANKS = 4  # word v of a block goes to bank v mod 4
DEPTH = 2 * FALCON_BLOCKS * 16 // BANKS  # one buffer fills while the other drains


class FalconChaCha(LiteXModule):
    """Load a state, then give one 512-byte buffer after another. Reset it for the next state.

    Whoever reads the bytes must drop the end of a buffer where the reference does.

    Ports:      ``sink.data`` (in): the 56-byte state in 7 words; after an early ``last`` the rest is zero.
                ``source.data`` (out): 64 bits.
    Latency:    217 cycles from the state's last word to ``source.valid``.
    Throughput: a buffer in 192 cycles; a word in 2 while one is in stock.
    Leakage:    none. The 64 cycles after a reset clear the buffers, and a state may come in meanwhile.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(WORD)

        *key, mask = state = [Signal(64, name=f"key{word}") for word in range(FALCON_STATE_BYTES // 8 - 1)]
        counter = Signal(64)
        self.rounds = rounds = ChaChaRounds(lambda count: Cat(key, mask ^ count), counter, BANKS)

        word_due = Signal(len(state) + 1, reset=1)  # one-hot
        self.comb += sink.ready.eq(~rounds.keyed)
        self.sync += [
            If(rounds.advance, counter.eq(counter + 1)),
            If(
                moves(sink),
                word_due.eq(word_due << 1),
                rounds.keyed.eq(sink.last | word_due[-1]),
                *(If(word_due[index], word.eq(sink.data)) for index, word in enumerate([*state, counter])),
            ),
        ]

        self.banks = [Ram(32, DEPTH) for _ in range(BANKS)]
        self.submodules += self.banks
        self.pairs = pairs = stream.Converter(32, 64)
        self.source = pairs.source

        # The top two bits of each pointer count buffers.
        written = Signal(7)
        read = Signal(9)
        block, bank, row, buffers_read = read[:3], read[3:5], read[5:7], read[7:]
        clearing = Signal(reset=1)
        fetch = Signal()
        fetched_bank = Signal(2)
        in_stock = ~clearing & (written[5:] != buffers_read)
        self.comb += [
            rounds.source.ready.eq(written[5:] != buffers_read ^ 2),
            fetch.eq(~pairs.sink.valid | pairs.sink.ready),
            pairs.sink.data.eq(Array(ram.read.dat_r for ram in self.banks)[fetched_bank]),
        ]
        for ram, word in zip(self.banks, words_of(rounds.source.data), strict=True):
            self.comb += [
                ram.write.adr.eq(written),
                ram.write.dat_w.eq(Mux(clearing, 0, word)),
                ram.write.we.eq(clearing | moves(rounds.source)),
                ram.read.adr.eq(Cat(row, block, buffers_read[0])),
                ram.read.re.eq(fetch),
            ]
        self.sync += [
            If(clearing | moves(rounds.source), written.eq(written + 1)),
            If(clearing & (written == DEPTH - 1), clearing.eq(0), written.eq(0)),
            If(fetch, pairs.sink.valid.eq(in_stock), fetched_bank.eq(bank), If(in_stock, read.eq(read + 1))),
        ]
