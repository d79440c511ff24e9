"""Bit fields, described once for the gateware and the host."""

from typing import Any


class Layout:
    """Unsigned fields, named with their widths and packed upwards from bit 0."""

    def __init__(self, **widths: int) -> None:
        self.fields: dict[str, range] = {}
        self.bits = 0
        for name, width in widths.items():
            self.fields[name] = range(self.bits, self.bits + width)
            self.bits += width

    @property
    def size(self) -> int:
        """Length in bytes."""
        return -(-self.bits // 8)

    def pack(self, **values: int) -> int:
        """Join the given fields; the others are zero."""
        packed = 0
        for name, value in values.items():
            bits = self.fields[name]
            if not 0 <= value < 1 << len(bits):
                raise ValueError(f"{name} must fit {len(bits)} bits, got {value}")
            packed |= value << bits.start
        return packed

    def encode(self, **values: int) -> bytes:
        return self.pack(**values).to_bytes(self.size, "little")

    def decode(self, data: bytes) -> dict[str, int]:
        """The fields at the front of ``data``."""
        packed = int.from_bytes(data[: self.size], "little")
        return {name: (packed >> bits.start) % (1 << len(bits)) for name, bits in self.fields.items()}

    def slices(self, signal: Any) -> dict[str, Any]:
        """Each field as a slice of a Migen signal."""
        return {name: signal[bits.start : bits.stop] for name, bits in self.fields.items()}
