"""The open Artix-7 flow: Verilog in, a checked bitstream out."""
