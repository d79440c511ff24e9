"""Project X-Ray's database: where in the configuration frames each feature's bits lie."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from pqsample_gateware.spec.errors import ToolError

from .parts import find_part

_BUS_FILES = {"CLB_IO_CLK": "segbits_{}.db", "BLOCK_RAM": "segbits_{}.block_ram.db"}


class ConfigBit(NamedTuple):
    """Bit ``position`` (32 to a word) of the frame at address ``frame``."""

    frame: int
    position: int


class Database:
    """The tiles of one part. ``folder`` is the database's ``artix7``."""

    def __init__(self, folder: Path, part: str) -> None:
        self._folder = folder
        self.part_file = folder / part / "part.yaml"
        grid = folder / find_part(part).fabric / "tilegrid.json"
        for path in (self.part_file, grid):
            if not path.is_file():
                raise ToolError(f"Project X-Ray's database has no {path}; install the toolchain again")
        self.tiles: dict[str, Any] = json.loads(grid.read_text())
        self._segbits: dict[str, dict[str, tuple[str, str]]] = {}
        self._fixed: dict[str, set[str]] = {}

    def bits(self, tile: str, feature: str, index: int) -> list[tuple[ConfigBit, bool]]:
        """The bits that turn a feature on, each with its value. Raises `KeyError` for an unknown one."""
        entry = self.tiles[tile]
        kind = entry["type"]
        if feature in self._fixed_features(kind):
            return []
        # A half-height tile, such as *_SING, borrows the features of a whole one and has half of its words.
        alias = entry["bits"].get("CLB_IO_CLK", {}).get("alias")
        if alias:
            kind = alias["type"]
            site, dot, rest = feature.partition(".")
            feature = alias["sites"].get(site, site) + dot + rest
            if feature in self._fixed_features(kind):
                return []
        bus, listed = self._features(kind)[f"{feature}[{index}]"]
        place = entry["bits"][bus]
        base = int(place["baseaddr"], 16)
        bits = []
        for text in listed.split():
            frame, _, bit = text.lstrip("!").partition("_")
            position = int(bit) - (32 * alias["start_offset"] if alias else 0)
            value = not text.startswith("!")
            if not alias or 0 <= position < 32 * place["words"]:
                bits.append((ConfigBit(base + int(frame), 32 * place["offset"] + position), value))
            elif value:
                raise KeyError(feature)  # It belongs to the half that this tile lacks.
        return bits

    def _features(self, kind: str) -> dict[str, tuple[str, str]]:
        """For ``FEATURE[index]``, its bus and its bits as the database lists them."""
        if kind not in self._segbits:
            features = self._segbits[kind] = {}
            for bus, pattern in _BUS_FILES.items():
                for name, listed in self._read(pattern.format(kind.lower())):
                    feature, _, index = name.rstrip("]").partition("[")
                    features[f"{feature}[{int(index or 0)}]"] = bus, listed
        return self._segbits[kind]

    def _fixed_features(self, kind: str) -> set[str]:
        """Connections that need no bits."""
        if kind not in self._fixed:
            self._fixed[kind] = {name for name, _ in self._read(f"ppips_{kind.lower()}.db")}
        return self._fixed[kind]

    def _read(self, name: str) -> list[tuple[str, str]]:
        """Each line's feature, without the tile's type, and the rest of the line."""
        path = self._folder / name
        lines = path.read_text().splitlines() if path.is_file() else []
        pairs = (line.partition(".")[2].partition(" ") for line in lines if line)
        return [(feature, rest) for feature, _, rest in pairs]
