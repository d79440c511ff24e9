"""The SoC on a board: clock, reset, pins and links around the controller."""

from types import SimpleNamespace

from litex.gen import LiteXModule
from litex.gen.genlib.misc import WaitTimer
from litex.soc.interconnect import wishbone
from migen import Cat, ClockDomain, ClockDomainsRenamer, If, Instance, Signal
from migen.genlib.cdc import MultiReg

from pqsample_gateware.naming import unguessed
from pqsample_gateware.soc.controller import Controller
from pqsample_gateware.soc.ethernet import MII_CLOCK_HZ, EthernetLink
from pqsample_gateware.soc.uart import UartLink
from pqsample_gateware.spec.cores import VerilogCore
from pqsample_gateware.verilog import emit

from .configuration import Configuration
from .flow.design import Design, Pin, Window
from .pinout import LEDS, Pads, pinout
from .pll import pll_dividers
from .targets import Board

TOP = "pqsample"
RESET_CYCLES = 1024  # also the PHY's reset, which needs a microsecond with its clock running
BLINK_SECONDS = 0.05
PLL_CLOCK = "pll_clk"
SYNCHRONISER_STAGES = 4
# The DP83848J reads these pins as it leaves reset. They give it the address 1 (0 would isolate it), MII,
# automatic crossover and its usual LEDs.
PHY_STRAPS = {
    "eth_col": "up",
    "eth_crs": "up",
    "eth_rx_er": "up",
    "eth_rx_dv": "down",
    "eth_rx_data": "down",
}
# The DP83848J's outputs change 10 to 30 ns after its clock's edge, and its inputs must be stable for the last
# 10 ns before the next. A nanosecond on each side is for the board's traces.
_RECEIVE, _TRANSMIT = Window("eth_rx_clk", 9, 31), Window("eth_tx_clk", 1, 29)
MII_WINDOWS = {
    "eth_rx_dv": _RECEIVE,
    "eth_rx_data": _RECEIVE,
    "eth_tx_en": _TRANSMIT,
    "eth_tx_data": _TRANSMIT,
}


class Ports:
    """The top module's ports. Each is added by its name in the board's pinout."""

    def __init__(self, board: Board) -> None:
        self._pinout = pinout(board)
        sites, iostandard = self._pinout.pop("oscillator")
        for suffix, site in zip(("", "_n"), sites, strict=False):
            self._pinout[board.clock_port + suffix] = Pads((site,), iostandard)
        self.inputs: dict[str, Signal] = {}
        self.outputs: dict[str, Signal] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._pinout

    def input(self, name: str) -> Signal:
        return self.inputs.setdefault(name, Signal(len(self._pinout[name].sites), name=name))

    def output(self, name: str) -> Signal:
        """If the board has no pin for it, it leads nowhere."""
        if name not in self:
            return Signal(name=name)
        return self.outputs.setdefault(name, Signal(len(self._pinout[name].sites), name=name))

    def pins(self) -> tuple[Pin, ...]:
        pins = []
        for name in self.inputs | self.outputs:
            sites, standard = self._pinout[name]
            pull, window = PHY_STRAPS.get(name), MII_WINDOWS.get(name)
            pins += [
                Pin(f"{name}[{i}]" if len(sites) > 1 else name, site, standard, pull=pull, window=window)
                for i, site in enumerate(sites)
            ]
        return tuple(pins)


class Soc(LiteXModule):
    """LED 0 beats once a second or so, 1 is lit during a job, and 2 and 3 show UART and Ethernet traffic."""

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        board, clock_hz = configuration.board, configuration.clock_hz
        self.ports = ports = Ports(board)
        self._add_clocks()

        identity = {"board": board.name, "image": configuration.image.name, "clock_hz": clock_hz}
        identity |= {"baud": configuration.baud} | ({"ip": configuration.ip} if board.has_mii else {})
        self.controller = Controller(configuration.image.cores, identity)

        serial = SimpleNamespace(rx=ports.input("uart_rx"), tx=ports.output("uart_tx"))
        self.uart = UartLink(serial, clock_hz, configuration.baud)
        self._link_pins = [~serial.rx, ~serial.tx]  # each is high only while its link is in use
        masters = [self.uart.bus, *([self._add_ethernet()] if board.has_mii else [])]
        self.arbiter = wishbone.Arbiter(masters, self.controller.bus)
        self._add_capture()

        # The LEDs lie far from the logic, so the reset is kept away from theirs.
        beat = Signal(clock_hz.bit_length())
        self.sync.power_on += beat.eq(beat + 1)
        self.comb += Cat(ports.output(f"led{number}") for number in range(LEDS)).eq(
            Cat(beat[-1], self.controller.running, *(self._blink(bus.ack) for bus in masters))
        )

    def _add_clocks(self) -> None:
        board = self.configuration.board
        oscillator = self.ports.input(board.clock_port)
        if (negative := f"{board.clock_port}_n") in self.ports:
            positive, oscillator = oscillator, Signal()
            self.specials += Instance("IBUFDS", i_I=positive, i_IB=self.ports.input(negative), o_O=oscillator)
        self.cd_oscillator = ClockDomain("oscillator", reset_less=True)
        self.cd_power_on = ClockDomain("power_on", reset_less=True)
        self.cd_sys = ClockDomain("sys")
        clock, locked = oscillator, Signal(reset=1)
        self.clocks = {board.clock_port: board.oscillator_hz}
        if self.configuration.clock_hz != board.oscillator_hz:
            clock, locked = self._add_pll(oscillator)
        # Flip-flops leave configuration at slightly different times, so the count waits until all have.
        stable = Signal()
        self.specials += MultiReg(locked, stable, "power_on", n=SYNCHRONISER_STAGES)
        self.power_on = ClockDomainsRenamer("power_on")(WaitTimer(RESET_CYCLES))
        self.cd_sys.rst.reset = 1
        self.sync.power_on += self.cd_sys.rst.eq(~self.power_on.done)
        self.comb += [
            self.cd_oscillator.clk.eq(oscillator),
            self.cd_power_on.clk.eq(clock),
            self.cd_sys.clk.eq(clock),
            self.power_on.wait.eq(stable),
        ]

    def _add_pll(self, oscillator: Signal) -> tuple[Signal, Signal]:
        """The new clock, and a signal that says that it is stable."""
        oscillator_hz = self.configuration.board.oscillator_hz
        dividers = pll_dividers(oscillator_hz, self.configuration.clock_hz)
        clock = Signal(name_override=PLL_CLOCK)
        feedback, locked = Signal(), Signal()
        self.specials += Instance(
            "PLLE2_ADV",
            p_CLKIN1_PERIOD=1e9 / oscillator_hz,
            p_DIVCLK_DIVIDE=dividers.before,
            p_CLKFBOUT_MULT=dividers.feedback,
            p_CLKOUT0_DIVIDE=dividers.after,
            i_CLKIN1=oscillator,
            i_CLKFBIN=feedback,
            i_RST=0,
            i_PWRDWN=0,
            o_CLKFBOUT=feedback,
            o_CLKOUT0=clock,
            o_LOCKED=locked,
        )
        self.clocks = {PLL_CLOCK: self.configuration.clock_hz, **self.clocks}
        return clock, locked

    def _add_ethernet(self) -> wishbone.Interface:
        ports = self.ports
        pads = SimpleNamespace(
            **{name: ports.input(f"eth_{name}") for name in ("rx_clk", "tx_clk", "rx_dv", "rx_data")},
            **{name: ports.output(f"eth_{name}") for name in ("tx_en", "tx_data", "rst_n")},
        )
        for strap in filter(ports.__contains__, PHY_STRAPS):
            ports.input(strap)
        self.clocks |= {"eth_rx_clk": MII_CLOCK_HZ, "eth_tx_clk": MII_CLOCK_HZ}
        if "eth_ref_clk" in ports:  # for a PHY that has no crystal
            divider = Signal(max=self.configuration.board.oscillator_hz // MII_CLOCK_HZ)
            self.sync.oscillator += divider.eq(divider + 1)
            self.comb += ports.output("eth_ref_clk").eq(divider[-1])
        self.comb += pads.rst_n.eq(~self.cd_sys.rst)
        self._link_pins += [pads.rx_dv, pads.tx_en]
        self.ethernet = EthernetLink(pads, self.configuration.ip, self.configuration.mac_number)
        return self.ethernet.bus

    def _add_capture(self) -> None:
        busy = Signal(len(self._link_pins))
        self.specials += MultiReg(Cat(self._link_pins), busy)
        self.comb += [
            self.controller.traffic.eq(busy != 0),
            self.ports.output("capture_trigger").eq(self.controller.trigger),
            self.ports.output("capture_clock").eq(self.controller.divided_clock),
        ]

    def _blink(self, event: Signal) -> Signal:
        """``event``, made long enough to see."""
        timer = ClockDomainsRenamer("power_on")(WaitTimer(round(BLINK_SECONDS * self.configuration.clock_hz)))
        self.submodules += timer
        lit = Signal()
        self.comb += timer.wait.eq(lit)
        self.sync.power_on += If(timer.done, lit.eq(0)).Elif(event, lit.eq(1))
        return lit


def elaborate(configuration: Configuration) -> Design:
    """The one Verilog text that both the simulated board and the bitstream are made from."""
    with unguessed():
        soc = Soc(configuration)
    verilog = emit(soc, TOP, soc.ports.inputs, soc.ports.outputs)
    verilog += "".join(module.verilog() for module in soc.controller.datapath.foreign)
    phy_clocks = tuple(name for name in soc.clocks if name.startswith("eth_"))
    own = tuple(core for core in configuration.image.cores if isinstance(core, VerilogCore))
    verilog += "".join(core.verilog for core in own)
    return Design(TOP, verilog, configuration.board.part, soc.ports.pins(), soc.clocks, phy_clocks, own)
