"""Known answers for HQC's multiplier and key generation."""

import hashlib

from pqsample_gateware.spec.hqc import SETS, VERSIONS
from support.hqc import SET_NAMES, VERSION_NAMES
from support.vectors import vectors


def keygen_cases(version, name):
    if version == "2023":
        return vectors("hqc-2023.json")["sets"][f"hqc-{name}"]["keygen"]
    variant = vectors("hqc-2025.json")["variants"][version.replace("liboqs-0.16", "next-release")]
    return variant["sets"][f"hqc-{2 * SET_NAMES.index(name) + 1}"]["keygen"]


def with_h(case, version, name):
    """A case gives only the hash of h."""
    n, domain = SETS[SET_NAMES.index(name)].n, VERSIONS[VERSION_NAMES.index(version)].domain
    h = bytearray(hashlib.shake_256(bytes.fromhex(case["pk_seed"]) + bytes([domain])).digest(n // 8 + 1))
    h[-1] %= 1 << n % 8
    assert digest(h) == case["h_sha3_256"]
    return case | {"h": h.hex()}


def digest(data):
    return hashlib.sha3_256(data).hexdigest()
