"""Jobs as the input ring holds them, and samples as the output ring does."""

import numpy as np

from pqsample_gateware.spec.modes import Mode
from pqsample_gateware.spec.protocol import JOB, Destination

from .job import Job, Samples


def whole_words(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def encode_job(job: Job, engine: int, destination: Destination) -> bytes:
    seed, data = whole_words(job.seed) or bytes(8), whole_words(job.data)
    header = JOB.encode(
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
        self._weights = 1 << np.arange(width, dtype=np.int64)
        if signed:
            self._weights[-1] *= -1
        self._spare = np.zeros(0, dtype=np.uint8)

    def feed(self, data: bytes) -> Samples:
        bits = np.concatenate([self._spare, np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")])
        width = len(self._weights)
        count = min(len(bits) // width, self._left)
        self._left -= count
        self._spare = bits[count * width :]
        return (bits[: count * width].reshape(count, width) @ self._weights).astype(np.int32)
