"""Samplers: random words in, samples out."""
