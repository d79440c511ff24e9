"""The constants of Falcon's SamplerZ (round 3), and how a job drives the core."""

from .chacha import FALCON_BUFFER_BYTES
from .layout import Layout

SIGMA_MAX = 1.8205
SIGMA_MIN = {512: 1.2778336969128337, 1024: 1.298280334344292}

# The reference's binary64 values.
INV_2SIGMA_MAX_SQ = 0.15086504887537272
LN2 = 0.6931471805599453
INV_LN2 = 1.4426950408889634

# RCDT[i] is 2^72 times the chance that the base sampler gives more than i.
BASE_BITS = 72
RCDT = (
    0xA3F7F42ED3AC391802,
    0x54D32B181F3F7DDB82,
    0x227DCDD0934829C1FF,
    0x0AD1754377C7994AE4,
    0x0295846CAEF33F1F6F,
    0x00774AC754ED74BD5F,
    0x001024DD542B776AE4,
    0x0001A1FFDC65AD63DA,
    0x00001F80D88A7B6428,
    0x000001C3FDB2040C69,
    0x00000012CF24D031FB,
    0x00000000949F8B091F,
    0x0000000003665DA998,
    0x00000000000EBF6EBB,
    0x0000000000002F5D7E,
    0x000000000000007098,
    0x0000000000000000C6,
    0x000000000000000001,
)

# ApproxExp's polynomial, from the highest power down, in units of 2^-63.
EXP_COEFFICIENTS = (
    0x00000004741183A3,
    0x00000036548CFC06,
    0x0000024FDCBF140A,
    0x0000171D939DE045,
    0x0000D00CF58F6F84,
    0x000680681CF796E3,
    0x002D82D8305B0FEA,
    0x011111110E066FD0,
    0x0555555555070F00,
    0x155555555581FF00,
    0x400000000002B400,
    0x7FFFFFFFFFFF4800,
    0x8000000000000000,
)

TRIAL_BYTES = BASE_BITS // 8 + 2  # then a byte for the sign, and BerExp's first

# A trial that would start this far into a buffer, or further, starts in the next.
REFILL_AT = FALCON_BUFFER_BYTES - 9

MU_BITS = 30  # |mu| is below 2^MU_BITS, so that a sample fits 32 bits

# A job's data is mu, then 1/sigma, for each call, as little-endian binary64. Its arguments:
#   large     use the sigma_min of n = 1024
#   refill    the random bytes come in the reference generator's buffers, so REFILL_AT applies
#   repeat    make the first call again and again, and read no other
#   tabulate  the same, but work out every candidate's threshold once, beforehand
#   base      accept every trial, and give floor(mu) + 1 + z0
ARGUMENTS = Layout(large=1, refill=1, repeat=1, tabulate=1, base=1)
