"""The constants of ML-DSA's samplers (FIPS 204), and the jobs that run them."""

from .layout import Layout

N = 256
Q = 8380417
RHO_BYTES = 32
SECRET_SEED_BYTES = 64
ETAS = (2, 4)
GAMMA1S = (1 << 17, 1 << 19)
TAUS = (39, 49, 60)
CHALLENGE_BYTES = (32, 48, 64)  # of the seed, for each of TAUS
SIGN_BYTES = 8  # at the front of SampleInBall's stream

NTT_ARGUMENTS = Layout(row=8, col=8)

# `eta`, `gamma1` and `tau` are places in ETAS, GAMMA1S and TAUS.
BOUNDED_ARGUMENTS = Layout(nonce=16, eta=1)
MASK_ARGUMENTS = Layout(nonce=16, gamma1=1)
BALL_ARGUMENTS = Layout(tau=2)
