"""The parts of HQC's multiplier and key generation."""
