"""Ties and checks the constant pins that choose what a DSP48E1 computes.

Eight of them have no route from the fabric, only a tie inside the tile. Both nextpnrs treat them as routed
and leave them floating, which on silicon gives wrong products (openXC7/nextpnr-xilinx, pull request 159).
That thread records what Vivado writes, and the flow writes the same: the tie, with the pin's inverter off.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pqsample_gateware.spec.errors import ToolError

from .fasm import Setting
from .layout import CONSTANT_NETS, Layout, Place
from .primitives import DSP_CONSTANTS

_WIDTHS = {"INMODE": 5, "ALUMODE": 4, "OPMODE": 7, "CARRYINSEL": 3, "CARRYIN": 1}
_TIED = {*(f"INMODE{index}" for index in range(5)), "ALUMODE2", "ALUMODE3", "OPMODE6", "CARRYINSEL2"}


class _Pin(NamedTuple):
    """A pin, the level that it must have, and the settings that bear on it."""

    name: str
    level: int
    ties: tuple[Setting, Setting]
    inverter_off: Setting | None


def tie_dsps(settings: Sequence[Setting], layout: Layout) -> list[Setting]:
    """``settings``, with each DSP's unroutable pins tied."""
    wanted, unwanted = [], set()
    for place in layout.dsps.values():
        for pin in _pins(place):
            if pin.name in _TIED:
                unwanted.add(pin.ties[1 - pin.level])
                wanted += [pin.ties[pin.level], *([pin.inverter_off] if pin.inverter_off else [])]
    return [setting for setting in settings if setting not in unwanted] + wanted


def check_dsps(settings: Sequence[Setting], layout: Layout) -> None:
    """Raise `ToolError`, naming the cell, unless each constant pin of each DSP is held at its level."""
    on = {
        Setting(setting.tile, setting.feature, index, 1)
        for setting in settings
        if setting.tile.startswith("DSP_")
        for index in setting.indices()
    }
    for name, place in layout.dsps.items():
        for pin in _pins(place):
            inverted = pin.inverter_off is not None and pin.inverter_off not in on
            if pin.name in _TIED:
                # Vivado refuses a tie together with the inverter, so nobody knows what that does.
                right = not inverted and [tie in on for tie in pin.ties] == [not pin.level, bool(pin.level)]
            else:
                net = layout.nets.get((place.tile, f"DSP_{place.site}_{pin.name}"))
                right = net == CONSTANT_NETS[str(pin.level ^ inverted)]
            if not right:
                raise ToolError(
                    f"pin {pin.name} of DSP {name} ({place.tile}) is not tied to {pin.level}, "
                    "so its products would be wrong; use a supported nextpnr"
                )


def _pins(place: Place) -> Iterator[_Pin]:
    dsp, side = f"DSP_{place.site}", place.tile[len("DSP_")]
    for bus, width in _WIDTHS.items():
        for index in range(width):
            name = f"{bus}{index}" if width > 1 else bus
            low, high = (Setting(place.tile, f"{dsp}_{name}.DSP_{to}_{side}", 0, 1) for to in ("GND", "VCC"))
            inverter_off = Setting(place.tile, f"DSP48.{dsp}.ZIS_{bus}_INVERTED", index, 1)
            level = DSP_CONSTANTS[bus] >> index & 1
            yield _Pin(name, level, (low, high), None if bus == "CARRYINSEL" else inverter_off)
