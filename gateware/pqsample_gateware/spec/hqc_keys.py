"""The sizes in HQC's keys, and how a job of ``hqc-mul`` or ``hqc-keygen`` names its parameters."""

from .hqc import SETS, VERSIONS, ParameterSet, Version
from .layout import Layout

MUL_ARGUMENTS = Layout(set=2)
KEYGEN_ARGUMENTS = Layout(set=2, version=2)

# Ends the message whose SHA3-512 is the secret and the public seed.
SPLIT_DOMAIN = 2


def vector_size(parameters: ParameterSet) -> int:
    """Bytes of a vector of n bits."""
    return -(-parameters.n // 8)


def sigma_size(parameters: ParameterSet) -> int:
    return (16, 24, 32)[SETS.index(parameters)]


def derives_seeds(version: Version) -> bool:
    """Whether a key pair comes from one seed. Such a version also draws y before x, and puts pk first."""
    return version != VERSIONS[0]
