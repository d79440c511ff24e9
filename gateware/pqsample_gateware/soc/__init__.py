"""Job control, rings, histogram and links: all that joins a core to the host."""
