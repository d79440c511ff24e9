"""The serial link."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.cores.uart import RS232PHY, UARTBone
from migen import If

from ..spec.protocol import UART_IDLE_SECONDS

# UARTBone drops a command after this long, by the clock frequency that it is told.
_LITEX_TIMEOUT_SECONDS = 0.1


class UartLink(LiteXModule):
    """LiteX's UARTBone on ``pads`` (``rx``, ``tx``), mastering ``bus``.

    Its timer is made to measure silence, not a whole command. So a host regains step within
    milliseconds of a lost byte, and no baud rate is too slow for a long burst.
    """

    def __init__(self, pads: Any, clock_hz: int, baud: int) -> None:
        phy = RS232PHY(pads, clock_hz, baud)
        self.bone = bone = UARTBone(
            phy, clk_freq=round(clock_hz * UART_IDLE_SECONDS / _LITEX_TIMEOUT_SECONDS)
        )
        bone.comb += If(phy.source.valid | phy.sink.valid, bone.timer.wait.eq(0))
        self.bus = bone.wishbone
