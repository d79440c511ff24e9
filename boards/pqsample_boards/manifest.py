"""The shipped bitstreams, and the record of how each was built."""

import hashlib
import json
import lzma
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from pqsample_gateware.spec.errors import InputError, ToolError

from .cache import cache_folder

_PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a checkout at its top.
SHIPPED = (
    _PACKAGE / "bitstreams" if (_PACKAGE / "bitstreams").is_dir() else _PACKAGE.parents[1] / "bitstreams"
)


@dataclass(frozen=True)
class Entry:
    """``sha256`` is of the ``.bit`` itself.

    ``clocks`` has each clock's highest frequency at the slow corner, and ``fmax_hz`` the system clock's.
    A file that was never signed off has none. The ``nextpnr_`` fields are the router's own estimates.
    ``equivalent`` says that the bits were proved equal to Yosys's netlist, and ``selftest_checks`` how many
    checks of the self-test they ran and passed.
    """

    file: str
    board: str
    image: str
    sha256: str
    clock_hz: int
    fmax_hz: int | None
    clocks: dict[str, int]
    resources: dict[str, int]
    toolchain: str
    tools: dict[str, str]
    seed: int
    verilog_sha256: str
    hold_slack_ns: float | None = None
    nextpnr_fmax_hz: int | None = None
    nextpnr_clocks: dict[str, int] = field(default_factory=dict)
    equivalent: bool = False
    selftest_checks: int = 0

    @property
    def name(self) -> str:
        return f"{self.board}-{self.image}"


def _migrated(fields: dict[str, Any]) -> dict[str, Any]:
    """An entry with no ``nextpnr_fmax_hz`` has nextpnr's estimates in place of the slow corner's figures."""
    if "nextpnr_fmax_hz" in fields:
        return fields
    estimates = {"nextpnr_fmax_hz": fields["fmax_hz"], "nextpnr_clocks": fields["clocks"]}
    return fields | estimates | {"fmax_hz": None, "clocks": {}}


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Manifest:
    """A folder of ``.bit.xz`` files with its ``manifest.json``."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or SHIPPED
        self._path = self.folder / "manifest.json"

    def entries(self) -> list[Entry]:
        try:
            return [Entry(**_migrated(fields)) for fields in json.loads(self._path.read_bytes())]
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise ToolError(f"cannot read {self._path} ({error}); install pqsample again") from None

    def find(self, board: str, image: str) -> Entry | None:
        return next((entry for entry in self.entries() if (entry.board, entry.image) == (board, image)), None)

    def require(self, board: str, image: str) -> Entry:
        if entry := self.find(board, image):
            return entry
        raise InputError(
            f"no {image} image is shipped for {board};"
            f" make one with `pqsample build --board {board} --image {image}`"
        )

    def read(self, entry: Entry) -> bytes:
        """The ``.bit``, if it is the one that the manifest describes."""
        path = self.folder / entry.file
        try:
            bit = lzma.decompress(path.read_bytes())
        except (OSError, lzma.LZMAError):
            raise ToolError(f"{path} is missing or damaged; install pqsample again") from None
        if sha256(bit) != entry.sha256:
            raise ToolError(f"{path} does not have the manifest's hash; install pqsample again")
        return bit

    def add(self, entry: Entry, bit: bytes) -> None:
        """Ship ``bit``, in place of any earlier one of its board and image."""
        cache_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_folder() / "manifest.lock"):
            entries = sorted(
                [*(old for old in self.entries() if old.name != entry.name), entry], key=lambda e: e.name
            )
            (self.folder / entry.file).write_bytes(lzma.compress(bit))
            self._path.write_text(json.dumps([asdict(each) for each in entries], indent=2) + "\n")
