"""The constants of ML-KEM's samplers (FIPS 203), and the jobs that run them."""

from .layout import Layout

N = 256
Q = 3329
SEED_BYTES = 32
ETAS = (2, 3)

NTT_ARGUMENTS = Layout(row=8, col=8)

# `eta` is a place in ETAS.
CBD_ARGUMENTS = Layout(nonce=8, eta=1)
