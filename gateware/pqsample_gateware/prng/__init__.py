"""Generators of random words."""
