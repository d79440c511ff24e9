"""Cores as stand-alone Verilog: an AXI4-Stream wrapper, and a printer whose output passes lint."""
