"""Checks each LUT's bits in the FASM against the function that Yosys gave it.

nextpnr permutes a LUT's inputs as it routes, and rewrites the table to match from its own record of the
permutation (the X_ORIG_PORT attributes), which can be wrong. This check ignores that record, and goes by
the net on each physical pin.

A signal here is a 64-bit integer: its value in each row of the physical table.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations

from pqsample_gateware.spec.errors import ToolError

from .fasm import Setting
from .layout import CONSTANT_NETS, Layout, Place, PlacedLut
from .netlist import Netlist

_ALL_ROWS = (1 << 64) - 1
_PINS = [sum(1 << row for row in range(64) if row >> pin & 1) for pin in range(6)]
_WIRE_PREFIXES = {"CLBLL": ("CLBLL_LL", "CLBLL_L"), "CLBLM": ("CLBLM_M", "CLBLM_L")}
_INIT = re.compile(r"SLICE[LM]_X([01])\.([A-D])LUT\.INIT")


class _Site:
    """One of a slice's four LUTs: the table that it is given, and the nets that reach it."""

    def __init__(self, place: Place, table: int, layout: Layout) -> None:
        wire = f"{_WIRE_PREFIXES[place.tile[:5]][place.site]}_{place.bel[0]}"
        self.output = layout.nets.get((place.tile, wire))
        # The second output, O5, reads the lower half of the table whatever is on the sixth pin.
        self._table = table if place.bel[1] == "6" else (table & 0xFFFF_FFFF) * 0x1_0000_0001
        self.signals = {CONSTANT_NETS["0"]: 0, CONSTANT_NETS["1"]: _ALL_ROWS}
        # The rows that can occur: pins on one net agree. A pin with no net may be at either level.
        self._possible = _ALL_ROWS
        for pin, rows in enumerate(_PINS):
            if net := layout.nets.get((place.tile, f"{wire}{pin + 1}")):
                self._possible &= ~(self.signals.setdefault(net, rows) ^ rows)

    def computes(self, table: int, inputs: Sequence[str]) -> bool:
        if not all(net in self.signals for net in inputs):
            return False
        values = [_ALL_ROWS * (table >> row & 1) for row in range(1 << len(inputs))]
        for net in inputs:
            select = self.signals[net]
            values = [
                low & ~select | high & select for low, high in zip(values[::2], values[1::2], strict=True)
            ]
        return (values[0] ^ self._table) & self._possible == 0


def check_luts(netlist: Netlist, layout: Layout, settings: Iterable[Setting]) -> None:
    """Raise `ToolError`, naming the cell, unless every LUT is right for every input that can occur."""
    tables: dict[Place, int] = {}
    for setting in settings:
        if match := _INIT.fullmatch(setting.feature):
            place = Place(setting.tile, int(match[1]), f"{match[2]}6LUT")
            tables[place] = tables.get(place, 0) | setting.value << setting.low

    def whole(place: Place) -> Place:
        return place._replace(bel=f"{place.bel[0]}6LUT")

    def site(place: Place) -> _Site:
        return _Site(place, tables.get(whole(place), 0), layout)

    added = dict(layout.luts)
    for cell in netlist.cells:
        if cell.is_lut:
            placed = added.pop(cell.name, None)
            if placed is None or placed.output != netlist.name(cell.outputs["O"][0]):
                raise ToolError(f"nextpnr lost LUT {cell.name} or its output; use a supported nextpnr")
            inputs = [CONSTANT_NETS[b] if isinstance(b, str) else netlist.name(b) for b in cell.lut_inputs()]
            if not site(placed.place).computes(cell.number("INIT"), inputs):
                raise _wrong(f"LUT {cell.name}", placed.place)

    for name, placed in added.items():
        if not _added_lut_is_right(placed, site(placed.place)):
            raise _wrong(f"LUT {name}, which nextpnr added,", placed.place)

    # The router may also take a net in at a pin of a free LUT, and out at its output.
    occupied = {lut.place for lut in layout.luts.values()}
    for place in sorted(tables.keys() - occupied):
        free = site(place)
        if free.output is not None and not free.computes(0b10, [free.output]):
            raise _wrong(f"the LUT that passes {free.output} through", place)


def _added_lut_is_right(lut: PlacedLut, site: _Site) -> bool:
    # Nearly all pass one net on to a carry chain or a wide multiplexer, and are named after that net.
    if match := re.fullmatch(r"(.+)\$legal\$?\d+", lut.output or ""):
        return site.computes(0b10, [match[1]])
    # Yosys never saw the others, so all that can be asked is nextpnr's function on some order of the pins.
    table = int(lut.table, 2)
    return any(
        site.computes(table, inputs)
        for count in range(max(1, (table.bit_length() - 1).bit_length()), 7)
        for inputs in permutations(site.signals, count)
    )


def _wrong(what: str, place: Place) -> ToolError:
    return ToolError(
        f"{what} has the wrong truth table in the bitstream ({place.tile}, slice {place.site}, {place.bel}); "
        "this is a fault of nextpnr, so try another seed"
    )
