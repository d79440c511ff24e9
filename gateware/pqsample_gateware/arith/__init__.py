"""Arithmetic that the cores share."""

from .multiplier import Multiplier

__all__ = ["Multiplier"]
