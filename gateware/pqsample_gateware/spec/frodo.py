"""FrodoKEM's error distributions, and the job that samples them."""

from dataclasses import dataclass

from .layout import Layout
from .modes import Mode

DRAW_BITS = 16  # a sample's random bits: the sign, lowest, and the number that is looked up
DOMAINS = (0x5F, 0x96)  # of key generation and of encapsulation

# Both are places, in SETS and DOMAINS.
ARGUMENTS = Layout(set=2, domain=1)


@dataclass(frozen=True)
class FrodoSet:
    """A magnitude is the count of ``rows`` below the number. The standard's last, 32767, never counts."""

    name: str
    mode: Mode
    seed_size: int
    ephemeral_seed_size: int  # in eFrodoKEM, the scheme of round 3
    rows: tuple[int, ...]


SETS = (
    FrodoSet(
        "640",
        Mode.SHAKE128,
        32,
        16,
        (4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766),
    ),
    FrodoSet(
        "976", Mode.SHAKE256, 48, 24, (5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766)
    ),
    FrodoSet("1344", Mode.SHAKE256, 64, 32, (9142, 23462, 30338, 32361, 32725, 32765)),
)
