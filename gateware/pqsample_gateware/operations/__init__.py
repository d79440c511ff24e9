"""Engines that compute with samples: multipliers, and whole steps of a scheme."""
