"""Drive pqsample's hardware samplers, on a board or in simulation.

with pqsample.connect() as device:
    samples = device.sample("cdt", seed="00ff", count=1024, sigma=3.33)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pqsample_gateware.spec.errors import DeviceError, InputError, PqsampleError, ToolError

if TYPE_CHECKING:
    from .catalogue import sampler
    from .device import Device
    from .opening import connect
    from .work import model

__all__ = ["Device", "DeviceError", "InputError", "PqsampleError", "ToolError", "connect", "model", "sampler"]

# Imported on first use, so that `pqsample --help` does not wait for NumPy.
_HOMES = {"Device": "device", "connect": "opening", "model": "work", "sampler": "catalogue"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
