"""From a user's Verilog files to one text with known ports, which simulation and synthesis both read."""
