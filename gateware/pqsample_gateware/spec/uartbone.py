"""UARTBone's requests. Addresses count words; data is given as little-endian words, and sent big-endian."""

import struct
from array import array

_WRITE, _READ = 1, 2


def swap_words(data: bytes) -> bytes:
    """Reverse the bytes of each 32-bit word."""
    words = array("I", data)
    words.byteswap()
    return words.tobytes()


def write_request(address: int, data: bytes) -> bytes:
    return struct.pack(">BBI", _WRITE, len(data) // 4, address) + swap_words(data)


def read_request(address: int, words: int) -> bytes:
    return struct.pack(">BBI", _READ, words, address)
