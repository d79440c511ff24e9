"""Where nextpnr put each cell, and which net it routed to each pin of a LUT or DSP."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from pqsample_gateware.spec.errors import ToolError

from .database import Database

CONSTANT_NETS = {"0": "$PACKER_GND_NET", "1": "$PACKER_VCC_NET"}

# A net's ROUTING lists its wires, each followed by a switch and a strength.
_PIN_WIRE = re.compile(r"(\w+)/(CLBL[LM]_(?:LL|L|M)_[A-D][1-6]?|DSP_[01]_\w+)")


class Place(NamedTuple):
    """``bel`` (such as A6LUT) in a tile's first (0) or second (1) slice or DSP."""

    tile: str
    site: int
    bel: str


@dataclass(frozen=True)
class PlacedLut:
    """``table`` is the function of its logical inputs, as nextpnr's own netlist has it: top row first."""

    place: Place
    output: str | None
    table: str


@dataclass(frozen=True)
class Layout:
    """``luts`` and ``dsps`` are by the cell's name; ``nets`` is by tile and wire."""

    luts: dict[str, PlacedLut]
    dsps: dict[str, Place]
    nets: dict[tuple[str, str], str]


def read_layout(routed: str, database: Database) -> Layout:
    """Read the JSON that either nextpnr writes after routing."""
    (module,) = json.loads(routed)["modules"].values()
    # The mainline nextpnr names a tile by its coordinates, and numbers sites within it. openXC7's uses the
    # database's names, in which the parity of a site's number tells the two of a tile apart.
    tiles = {f"X{tile['grid_x']}Y{tile['grid_y']}": name for name, tile in database.tiles.items()}
    tile_of_site = {site: name for name, tile in database.tiles.items() for site in tile["sites"]}

    def place(name: str, bel: str) -> Place:
        match = re.fullmatch(r"(?:(X\d+Y\d+)/)?((SLICE|DSP48)_X(\d+)Y(\d+))[./](\w+)", bel)
        if match is None:
            raise ToolError(f"cell {name} is at {bel!r}, which the flow cannot read; use a supported nextpnr")
        tile, site, kind, x, y, bel = match.groups()
        return Place(tiles[tile] if tile else tile_of_site[site], int(x if kind == "SLICE" else y) % 2, bel)

    nets, names = {}, {}
    for name, net in module["netnames"].items():
        names.update(dict.fromkeys(net["bits"], name))
        for wire in net["attributes"].get("ROUTING", "").split(";")[::3]:
            if match := _PIN_WIRE.fullmatch(wire):
                nets[tiles.get(match[1], match[1]), match[2]] = name

    luts, dsps = {}, {}
    for name, cell in module["cells"].items():
        bel = cell["attributes"].get("NEXTPNR_BEL", "")
        if cell["type"] == "SLICE_LUTX":
            at = place(name, bel)
            output = cell["connections"].get(f"O{at.bel[1]}")
            luts[name] = PlacedLut(at, names[output[0]] if output else None, cell["parameters"]["INIT"])
        elif cell["type"].startswith("DSP48E1"):
            dsps[name] = place(name, bel)
    return Layout(luts, dsps, nets)
