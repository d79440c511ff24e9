"""Sampler cores, generators and the SoC around them, as LiteX stream modules."""
