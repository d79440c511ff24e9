"""Drive a module's emitted Verilog, under Verilator, a cycle at a time."""

import ctypes
import random
from collections import deque

from migen import ClockDomain, Module, Signal

from pqsample_boards.sim.verilator import compile_model
from pqsample_gateware.verilog import emit

SHIM = """
#include "Vtop.h"
#include "Vtop___024root.h"
extern "C" {
Vtop* create() { return new Vtop(new VerilatedContext); }
void settle(Vtop* top) { top->clk = 0; top->eval(); }
void tick(Vtop* top) { top->clk = 1; top->eval(); }
void* state(Vtop* top) { return top->rootp; }
int state_size() { return sizeof(Vtop___024root); }
void* port(Vtop* top, int index) { void* ports[] = {%s}; return ports[index]; }
}
"""


def fields(endpoint):
    """The signals that travel with ``valid``, by name."""
    layout = endpoint.description.payload_layout + endpoint.description.param_layout
    return {name: getattr(endpoint, name) for name in ["last", *(field[0] for field in layout)]}


def message(data):
    """Bytes as the words of a MESSAGE stream."""
    pieces = [data[start : start + 8] for start in range(0, len(data), 8)] or [b""]
    return [
        {"data": int.from_bytes(piece, "little"), "size": len(piece), "last": number == len(pieces)}
        for number, piece in enumerate(pieces, 1)
    ]


def words(data, size=8):
    """Bytes as little-endian words of a stream, the final one marked last."""
    starts = range(0, len(data), size)
    return [{"data": int.from_bytes(data[i : i + size], "little"), "last": i == starts[-1]} for i in starts]


class Rtl:
    """``rtl[signal]`` reads or sets a port. ``sinks`` are streams into the module, ``sources`` out of it."""

    def __init__(self, module, *, inputs=(), outputs=(), sinks=(), sources=()):
        top = Module()
        top.submodules += module
        top.clock_domains.cd_sys = domain = ClockDomain("sys")
        self.rst = domain.rst
        self.fields = {id(endpoint): fields(endpoint) for endpoint in (*sinks, *sources)}
        inputs, outputs = [self.rst, *inputs], list(outputs)
        for endpoints, forward, back in (sinks, inputs, outputs), (sources, outputs, inputs):
            for endpoint in endpoints:
                forward += [endpoint.valid, *fields(endpoint).values()]
                back.append(endpoint.ready)
        named_inputs = {f"in{index}": signal for index, signal in enumerate(inputs)}
        named_outputs = {f"out{index}": signal for index, signal in enumerate(outputs)}
        verilog = emit(top, "top", {"clk": domain.clk, **named_inputs}, named_outputs)
        shim = SHIM % ", ".join(f"&top->{name}" for name in named_inputs | named_outputs)
        options = ["-CFLAGS", "-fPIC", "-LDFLAGS", "-shared"]
        library = compile_model("top", {"top.v": verilog, "shim.cpp": shim}, options, optimize="-O0")
        self.library = ctypes.CDLL(str(library))
        self.library.create.restype = self.library.port.restype = self.library.state.restype = ctypes.c_void_p
        self.model = ctypes.c_void_p(self.library.create())
        self.memory = {
            signal.duid: (ctypes.c_char * -(-len(signal) // 8)).from_address(
                self.library.port(self.model, index)
            )
            for index, signal in enumerate(inputs + outputs)
        }
        self.inputs = inputs
        self.reset()

    def __getitem__(self, signal: Signal):
        return int.from_bytes(self.memory[signal.duid].raw, "little")

    def __setitem__(self, signal: Signal, value):
        port = self.memory[signal.duid]
        port.raw = (value % (1 << len(signal))).to_bytes(len(port), "little")

    def state(self):
        """Every register, memory and wire, as Verilator holds them."""
        return ctypes.string_at(self.library.state(self.model), self.library.state_size())

    def settle(self):
        self.library.settle(self.model)

    def tick(self, cycles=1):
        for _ in range(cycles):
            self.settle()
            self.library.tick(self.model)
            self.cycle += 1

    def reset(self, cycles=1):
        """Zero every input, pulse the reset, and count cycles from zero."""
        for signal in self.inputs:
            self[signal] = 0
        self.cycle = 0
        self[self.rst] = 1
        self.tick(cycles)
        self[self.rst] = 0
        self.cycle = 0

    def run(self, feed, source, until, *, stall=0.0, seed=0, limit=200_000):
        """Offer ``feed`` (pairs of a sink and its beats) and collect beats until ``until(beats)``.

        Each stream pauses with probability ``stall``. Every beat, fed or collected, gains the ``cycle``
        in which it moved. A beat that the source offers must stand until it is taken.
        """
        chance = random.Random(seed)
        queues = [(sink, deque(beats)) for sink, beats in feed]
        collected, offered = [], None
        for _ in range(limit):
            if until(collected):
                self[source.ready] = 0
                return collected
            for sink, queue in queues:
                if queue and not self[sink.valid] and chance.random() >= stall:
                    self[sink.valid] = 1
                    for name, signal in self.fields[id(sink)].items():
                        self[signal] = queue[0].get(name, 0)
            self[source.ready] = chance.random() >= stall
            self.settle()
            beat = None
            if self[source.valid]:
                beat = {name: self[signal] for name, signal in self.fields[id(source)].items()}
            assert offered in (None, beat), "the source changed a beat that had not been taken"
            offered = beat
            if beat and self[source.ready]:
                collected.append(beat | {"cycle": self.cycle})
                offered = None
            taken = [(sink, queue) for sink, queue in queues if self[sink.valid] and self[sink.ready]]
            self.library.tick(self.model)
            for sink, queue in taken:
                queue.popleft()["cycle"] = self.cycle
                self[sink.valid] = 0
                for signal in self.fields[id(sink)].values():
                    self[signal] = chance.getrandbits(len(signal))  # nothing may read an idle stream
            self.cycle += 1
        raise AssertionError(f"only {len(collected)} beats came in {limit} cycles")
