"""Jobs as the input ring holds them, and samples as the output ring does."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pqsample_gateware.spec.modes import Mode
from pqsample_gateware.spec.protocol import JOB, Destination

from .job import Job, Samples
from .shares import as_sent

# The jobs of a run of many seeds have the same header, and packing it is most of a short job's cost.
_header = lru_cache(maxsize=16)(JOB.encode)
_WINDOWS = {
    (signed, wide): np.dtype(f"<{'i' if signed else 'u'}{8 if wide else 4}")
    for signed in (False, True)
    for wide in (False, True)
}


def whole_words(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def encode_job(job: Job, engine: int, destination: Destination) -> bytes:
    job = as_sent(job)
    seed, data = whole_words(job.seed) or bytes(8), whole_words(job.data)
    header = _header(
        engine=engine,
        destination=destination,
        mode=job.mode if job.stream is None else Mode.STREAM,
        domain=job.domain,
        seed_words=len(seed) // 8,
        last_size=len(job.seed) - (len(seed) - 8),
        count=job.count,
        arguments=job.arguments,
        data_words=len(data) // 8,
        gap=job.gap,
    )
    return header + seed + data


class Unpacker:
    """Turns one job's packed bytes, in pieces of any size, into its ``count`` samples.

    An unsigned 32-bit sample keeps its bits, so that it may come out negative.
    """

    def __init__(self, count: int, width: int, signed: bool) -> None:
        self.words = -(-count * width // 32)
        self._left = count
        self.width = width
        # Wide enough for a sample that starts at any bit of a byte.
        self._window = _WINDOWS[signed, width > 25]
        # Every eighth sample starts on a byte. These are the bytes from the last such, and its samples given.
        self._spare, self._given = b"", 0

    def feed(self, data: bytes) -> Samples:
        data, width, window = self._spare + data, self.width, self._window
        first = self._given
        end = min(8 * len(data) // width, first + self._left)
        self._left -= end - first
        self._spare, self._given = data[end // 8 * width :], end % 8
        starts, up, down = _places(width, window, 1 << end.bit_length())
        windows = np.ndarray(len(data), window, data + bytes(8), strides=(1,))
        samples = windows.take(starts[first:end])
        samples <<= up[first:end]
        samples >>= down
        return samples.astype(np.int32, copy=False)


@lru_cache(maxsize=64)
def _places(width: int, window: np.dtype[Any], count: int) -> tuple[NDArray[Any], ...]:
    """The byte in which each sample starts, its shift from there to a window's top, and the one back down."""
    bits = width * np.arange(count, dtype=np.intp)
    down = np.array(8 * window.itemsize - width, window)  # NumPy would convert an int again for every job
    return bits // 8, (down - bits % 8).astype(window), down
