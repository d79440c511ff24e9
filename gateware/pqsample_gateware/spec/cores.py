"""How the host, an image and the gateware name a built core."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Core:
    """A core's name and the parameters that are fixed when it is built, each in one canonical spelling."""

    name: str
    parameters: Mapping[str, str | int] = field(default_factory=dict)

    def __str__(self) -> str:
        listed = ", ".join(f"{name}={value}" for name, value in self.parameters.items())
        return f"{self.name} ({listed})" if listed else self.name


# Every image has it: it returns the job's data or, with these arguments, the generator's words.
LOOPBACK = Core("loopback")
FROM_GENERATOR = 1
