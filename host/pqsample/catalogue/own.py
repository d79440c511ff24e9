"""A user's own sampler, given as Verilog."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from pqsample_gateware.spec.cores import OWN, VerilogCore
from pqsample_gateware.spec.errors import InputError

from ..distribution import Distribution
from ..job import ByteSource, Job, KnownAnswer, Samples
from .base import Sampler
from .prng import Prng, prng_parameters


class OwnCore(Sampler):
    """The module ``top`` of ``files``, behind the generator that ``prng`` names. ``name`` is ``top``.

    Other parameters set the module's own parameters, or tie its other inputs, which are otherwise 0.

    ``core.verilog`` is one self-contained SystemVerilog text, with includes, parameters and tied inputs
    settled. Its top module, ``module``, always has ``aclk``, ``aresetn``, ``zeroize``,
    ``s_axis_rand_t{data,valid,ready}`` and ``m_axis_t{data,keep,last,valid,ready}``.
    A beat has ``slots`` samples of ``width`` bits.
    """

    name = OWN
    summary = "your own sampler, from --verilog and --top"
    parameters: ClassVar = prng_parameters()
    has_model = False

    core: VerilogCore
    module: str
    width: int
    slots: int

    def __init__(
        self, files: str | Path | Iterable[str | Path], top: str, unsigned: bool = False, **given: object
    ) -> None:
        super().__init__(**{p.name: given.pop(p.name) for p in self.parameters if p.name in given})
        self.files = tuple(map(Path, [files] if isinstance(files, str | Path) else files))
        self.top, self.unsigned = top, unsigned
        self.name = top  # type: ignore[misc]
        self.prng = Prng(self.values["prng"], self.values["nonce"])
        self.seed_size = self.prng.seed_size

    def job(self, randomness: bytes | ByteSource, count: int) -> Job:
        return self.prng.job(self.core, randomness, count)

    def model(self, randomness: bytes | ByteSource, count: int) -> Iterator[Samples]:
        raise InputError(f"there is no reference model of {self.top}; drop --model")

    def distribution(self) -> Distribution:
        raise InputError(f"only you know what {self.top} should give; name a distribution with --against")

    def known_answers(self) -> Iterator[KnownAnswer]:
        return iter(())
