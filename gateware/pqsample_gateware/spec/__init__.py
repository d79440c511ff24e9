"""What gateware and host must agree on. Plain Python: nothing here imports Migen."""
