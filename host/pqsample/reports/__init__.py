"""A test's report as a web page, or as figures for a paper (docs/reports.md)."""

from .page import write_report
from .sheet import PLOT_SUFFIXES, write_plot

__all__ = ["PLOT_SUFFIXES", "write_plot", "write_report"]
