"""Falcon's SamplerZ."""

from ...engine import Engine
from .sampler import FalconEngine


def engine() -> Engine:
    return FalconEngine()
