"""The checksum of commands and frames."""

from liteeth.mac.crc import LiteEthMACCRC32, LiteEthMACCRCEngine
from litex.gen import LiteXModule
from migen import If, Signal


class Crc32(LiteXModule):
    """``value`` (out) is zlib's CRC-32 of the little-endian words since ``restart``, 1 cycle after each.

    ``add`` (in) takes ``word`` (in); ``restart`` (in) wins over it.
    """

    def __init__(self) -> None:
        self.restart = Signal()
        self.add = Signal()
        self.word = Signal(32)
        self.value = Signal(32)

        register = Signal(32, reset=LiteEthMACCRC32.init)
        self.step = step = LiteEthMACCRCEngine(data_width=32, width=32, polynom=LiteEthMACCRC32.polynom)
        self.comb += [step.data.eq(self.word), step.crc_prev.eq(register), self.value.eq(~register[::-1])]
        self.sync += If(self.restart, register.eq(register.reset)).Elif(self.add, register.eq(step.crc_next))
