"""Anyone's samples and histograms, from files as people have them (docs/sample-files.md)."""

from .binary import RAW_WIDTHS
from .histograms import write_histogram
from .piece import WIDEST_RANGE, Form, Piece
from .reader import read_sample_file

__all__ = ["RAW_WIDTHS", "WIDEST_RANGE", "Form", "Piece", "read_sample_file", "write_histogram"]
