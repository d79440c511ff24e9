"""An image's generators, behind the one port that its engines take turns on."""

from collections.abc import Collection
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Signal

from ..blocks import WipedBy, any_of, one_hot_mux, skid_buffer
from ..engine import MESSAGE, WORD, GeneratorPort
from ..spec.modes import MODE_BITS, SPONGES, Mode
from .keccak import Keccak
from .trivium import Trivium


class Generators(LiteXModule):
    """The generators that ``modes`` need, and the host's stream in place of one.

    Ports:   ``port``: the far end of a ``GeneratorPort``; only Trivium fills more than the first lane.
             ``host`` (in): the words of ``Mode.STREAM``. ``wipe`` (in): forgets everything.
    Latency: 1 cycle in each direction, on top of the generator's.
    """

    def __init__(self, modes: Collection[Mode], lanes: int = 1) -> None:
        self.port = port = GeneratorPort(lanes)
        self.host = stream.Endpoint(WORD)
        self.wipe = Signal()

        # Settings are delayed like the message, so that they reach the generator with it.
        mode = Signal(MODE_BITS)
        domain = Signal(16)
        streaming = Signal()
        forget = Signal()
        self.sync += [
            mode.eq(port.mode),
            domain.eq(port.domain),
            streaming.eq(port.mode == Mode.STREAM.value),
            forget.eq(self.wipe | port.restart & ~streaming),
        ]

        generators: list[tuple[Any, Collection[Mode]]] = []
        if not SPONGES.keys().isdisjoint(modes):
            self.keccak = WipedBy(forget)(Keccak())
            self.comb += [self.keccak.mode.eq(mode), self.keccak.domain.eq(domain)]
            generators.append((self.keccak, SPONGES))
        if Mode.TRIVIUM in modes:
            self.trivium = WipedBy(forget)(Trivium(lanes))
            generators.append((self.trivium, [Mode.TRIVIUM]))
        self.modes = sorted([Mode.STREAM, *(mode for _, served in generators for mode in served)])

        self.inward = inward = WipedBy(self.wipe)(skid_buffer(MESSAGE))
        self.outward = outward = WipedBy(forget)(skid_buffer(port.random.description))
        self.comb += [
            port.message.connect(inward.sink),
            outward.source.connect(port.random, omit={"valid"}),
            port.random.valid.eq(outward.source.valid & ~forget),
        ]

        sources, takers = [(streaming, self.host)], [streaming]
        for generator, served in generators:
            chosen = Signal()
            self.sync += chosen.eq(any_of(port.mode == mode.value for mode in served))
            self.comb += [
                inward.source.connect(generator.sink, omit={"valid", "ready"}),
                generator.sink.valid.eq(inward.source.valid & chosen),
            ]
            takers.append(chosen & generator.sink.ready)
            sources.append((chosen, generator.source))
        self.comb += [
            inward.source.ready.eq(any_of(takers)),
            outward.sink.valid.eq(one_hot_mux((chosen, source.valid) for chosen, source in sources)),
            outward.sink.data.eq(one_hot_mux((chosen, source.data) for chosen, source in sources)),
            # An idle generator has nothing to lose, so only the host's stream needs to be chosen.
            *(generator.source.ready.eq(outward.sink.ready) for generator, _ in generators),
            self.host.ready.eq(outward.sink.ready & streaming),
        ]
