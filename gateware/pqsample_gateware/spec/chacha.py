"""ChaCha20's constants, and the shape of the generator that Falcon builds on it."""

CONSTANTS = (0x61707865, 0x3320646E, 0x79622D32, 0x6B206574)
ROTATIONS = (16, 12, 8, 7)
ROUNDS = 20
KEY_BYTES = 32

FALCON_STATE_BYTES = 56  # twelve words, then a 64-bit counter
FALCON_BLOCKS = 8  # interleaved word by word in a buffer
FALCON_BUFFER_BYTES = 64 * FALCON_BLOCKS
