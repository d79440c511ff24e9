"""The simulated board: the SoC under Verilator, behind a pseudo-terminal and a UDP socket."""
