"""The parts of the samplers that draw a fixed number of distinct positions, as HQC does."""
