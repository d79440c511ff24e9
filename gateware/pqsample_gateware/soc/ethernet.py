"""The Ethernet link: LiteEth's MII, UDP stack and Etherbone."""

from typing import Any

from liteeth.core import LiteEthUDPIPCore
from liteeth.frontend import etherbone
from liteeth.phy.mii import LiteEthPHYMIIRX, LiteEthPHYMIITX
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from litex.soc.interconnect.packet import Arbiter, Dispatcher, PacketFIFO
from migen import ClockDomain, ClockDomainsRenamer, ClockSignal, If, ResetSignal
from migen.genlib.cdc import MultiReg

from ..blocks import skid_buffer
from ..spec.protocol import ETHERBONE_PORT, MAX_BURST
from .datagram_gate import DatagramGate

MII_CLOCK_HZ = 25_000_000


def mend(fifo: PacketFIFO) -> None:
    """LiteX's FIFO queues a packet's parameters again in every cycle in which its last word has to wait."""
    fifo.comb += If(~fifo.payload_fifo.sink.ready, fifo.param_fifo.sink.valid.eq(0))


class MiiPhy(LiteXModule):
    """LiteEth's MII paths on the PHY's two clocks, with resets that need no vendor's primitive."""

    dw = 8

    def __init__(self, pads: Any) -> None:
        self.cd_eth_rx = ClockDomain("eth_rx")
        self.cd_eth_tx = ClockDomain("eth_tx")
        self.comb += [self.cd_eth_rx.clk.eq(pads.rx_clk), self.cd_eth_tx.clk.eq(pads.tx_clk)]
        for domain in self.cd_eth_rx, self.cd_eth_tx:
            self.specials += MultiReg(ResetSignal(), domain.rst, domain.name, reset=1)
        self.rx = ClockDomainsRenamer("eth_rx")(LiteEthPHYMIIRX(pads))
        self.tx = ClockDomainsRenamer("eth_tx")(LiteEthPHYMIITX(pads))
        self.sink, self.source = self.tx.sink, self.rx.source


class EthernetLink(LiteXModule):
    """Etherbone over MII ``pads``, mastering ``bus``. It answers ARP and ping too."""

    def __init__(self, pads: Any, ip_address: str, mac_address: int) -> None:
        self.phy = MiiPhy(pads)
        # The stack runs on the receive clock. Renaming its domain hides `sys`, so that gets a second name.
        self.cd_etherbone = ClockDomain("etherbone")
        self.comb += [self.cd_etherbone.clk.eq(ClockSignal()), self.cd_etherbone.rst.eq(ResetSignal())]
        stack = LiteEthUDPIPCore(self.phy, mac_address, ip_address, MII_CLOCK_HZ, with_ip_broadcast=False)
        self.stack = ClockDomainsRenamer("eth_rx")(stack)
        port = stack.udp.crossbar.get_port(ETHERBONE_PORT, dw=32, cd="etherbone")

        # As LiteEthEtherbone joins them, with the gate in front.
        self.gate = DatagramGate()
        self.rx = rx = etherbone.LiteEthEtherbonePacketRX()
        self.tx = tx = etherbone.LiteEthEtherbonePacketTX(ETHERBONE_PORT)
        self.probe = probe = etherbone.LiteEthEtherboneProbe()
        self.record = record = etherbone.LiteEthEtherboneRecord(buffer_depth=MAX_BURST + 1)
        self.master = master = etherbone.LiteEthEtherboneWishboneMaster()
        # LiteEth chains these combinationally, which would make them the SoC's slowest paths.
        requests, replies = self._buffered(rx.source), stream.Endpoint(tx.sink.description)
        self.dispatcher = Dispatcher(requests, [probe.sink, record.sink])
        self.arbiter = Arbiter([probe.source, record.source], replies)
        self.comb += [
            port.source.connect(self.gate.sink),
            self.gate.source.connect(rx.sink),
            self.dispatcher.sel.eq(~requests.pf),
            self._buffered(record.receiver.source).connect(master.sink),
            self._buffered(master.source).connect(record.sender.sink),
            self._buffered(replies).connect(tx.sink),
            self._buffered(tx.source).connect(port.sink),
        ]
        # Every reply is a record header, a base address and the words read. LiteEth's general sum for
        # its length is as slow.
        record.comb += record.source.length.eq(record.sender.fifo.source.count + 2 << 2)
        for fifo in probe.fifo, record.receiver.fifo, record.sender.fifo, stack.icmp.echo.buffer:
            mend(fifo)
        self.bus = master.bus

    def _buffered(self, source: stream.Endpoint) -> stream.Endpoint:
        buffer = skid_buffer(source.description)
        self.submodules += buffer
        self.comb += source.connect(buffer.sink)
        return buffer.source
