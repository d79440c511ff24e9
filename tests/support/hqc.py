"""Inputs for the tests of HQC's samplers."""

from support.vectors import vectors

SET_NAMES = ["128", "192", "256"]
VERSION_NAMES = ["2023", "2025-08", "liboqs-0.16"]


def reference_cases(version, name):
    """Every known answer with a support: its tag, use, seed (or stream, as a bytearray) and supports."""
    if version == "2023":
        cases = vectors("hqc-2023.json")["sets"][f"hqc-{name}"]
    else:
        variant = vectors("hqc-2025.json")["variants"][version.replace("liboqs-0.16", "next-release")]
        cases = variant["sets"][f"hqc-{2 * SET_NAMES.index(name) + 1}"]
    for case in cases["fixed_weight"] + cases["forced_stream"]:
        randomness = bytes.fromhex(case["seed"]) if "seed" in case else bytearray.fromhex(case["stream"])
        yield case["tag"], case["use"], randomness, [call["support"] for call in case["calls"]]
    for case in cases["keygen"]:
        supports = [case[f"{word}_support"] for word in ("xy" if version == "2023" else "yx")]
        yield case["tag"], "keygen", bytes.fromhex(case["sk_seed"]), supports


def tangled_choices(chance, weight):
    """First choices so close to their slots, and to each other, that about half collide."""
    return [
        chance.choice([slot + chance.randrange(6), slot + chance.randrange(40), 256 + chance.randrange(300)])
        for slot in range(weight)
    ]
