"""Boards, images, the build flow and the simulated board."""
