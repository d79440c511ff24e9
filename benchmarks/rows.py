"""The rows that describe one core: routed, timed on the simulated board, and timed as an export."""

from dataclasses import asdict, dataclass
from typing import Any

import pqsample
from pqsample import catalogue
from pqsample.benchmark.all_cores import time_core
from pqsample.benchmark.alone import time_export
from pqsample.catalogue.base import Entry
from pqsample_boards.flow.tools import find_toolchain
from pqsample_boards.manifest import Manifest
from pqsample_boards.targets import DEFAULT_BOARD

from . import boards, digests
from .store import Notify, Record, Row

SEED = b"pqsample"

# The placer's seed for a routed row, by its name, where that is not 1, and the reason that the page gives.
PLACER_SEEDS = {"route/mldsa-mask": (2, "seed 1 routes badly and gives 99.7 MHz")}


class Design:
    """A core with the parameters of ``-p``."""

    def __init__(self, core: str, /, **parameters: object) -> None:
        self.core = core
        self.parameters: dict[str, Any] = dict(sorted(parameters.items()))

    def __str__(self) -> str:
        return ",".join([self.core, *(f"{name}={value}" for name, value in self.parameters.items())])

    def having(self, **parameters: object) -> "Design":
        return Design(self.core, **self.parameters | parameters)

    @property
    def bare(self) -> "Design":
        return self.having(prng="none")

    @property
    def label(self) -> str:
        """As on the command line, in Markdown."""
        return f"`{' -p '.join(str(self).split(','))}`"

    def digest(self) -> str:
        return digests.of_verilog(str(self), lambda: pqsample.export(self.core, **self.parameters).verilog)


@dataclass(frozen=True)
class Routed(Row):
    """``pqsample synth``."""

    design: Design

    @property
    def name(self) -> str:
        return f"route/{self.design}"

    @property
    def seed(self) -> int:
        return PLACER_SEEDS[self.name][0] if self.name in PLACER_SEEDS else 1

    def origin(self) -> Record:
        return {"verilog": self.design.digest(), "tools": find_toolchain().versions(), "seed": self.seed}

    def measure(self, notify: Notify) -> Record:
        area = pqsample.synth(self.design.core, seed=self.seed, notify=notify, **self.design.parameters)
        return {name: value for name, value in asdict(area).items() if name not in ("tools", "seed")}


@dataclass(frozen=True)
class OnBoard(Row):
    """A line of ``pqsample bench --all`` on the simulated board."""

    design: Design
    count: int | None = None

    @property
    def name(self) -> str:
        return f"board/{self.design}" + (f",count={self.count}" if self.count else "")

    def _chosen(self) -> Entry:
        core, parameters = self.design.core, self.design.parameters
        return catalogue.entry(core)(**parameters)

    def origin(self) -> Record:
        return {"verilog": boards.digest(self._chosen().core)}

    def measure(self, notify: Notify) -> Record:
        chosen = self._chosen()
        with boards.device_with(chosen.core) as device:
            speed = time_core(device.connection, chosen, SEED, self.count)
        return {"cycles": speed.cycles, "samples": speed.samples, "jobs": speed.jobs}


@dataclass(frozen=True)
class Exported(Row):
    """An export by itself under Verilator. ``count`` is for a sampler whose scheme fixes none."""

    design: Design
    count: int | None = None

    @property
    def name(self) -> str:
        return f"export/{self.design}" + (f",count={self.count}" if self.count else "")

    def origin(self) -> Record:
        return {"verilog": self.design.digest()}

    def measure(self, notify: Notify) -> Record:
        return time_export(self.design.core, self.design.parameters, SEED, self.count)


@dataclass(frozen=True)
class Shipped(Row):
    """The clock of a shipped image, from the manifest."""

    image: str

    @property
    def name(self) -> str:
        return f"image/{self.image}"

    def origin(self) -> Record:
        return {"bitstream": Manifest().require(DEFAULT_BOARD, self.image).sha256}

    def measure(self, notify: Notify) -> Record:
        entry = Manifest().require(DEFAULT_BOARD, self.image)
        return {"clock_hz": entry.clock_hz, "fmax_hz": entry.fmax_hz, **entry.resources}
