"""The parts that the samplers of ML-KEM, ML-DSA and FrodoKEM share."""
