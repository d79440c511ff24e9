"""A CPU as a peer: ``cdt.c``, the constant-time sampler of `cdt`'s 64-bit table, on one core."""

import ctypes
import hashlib
import io
import platform
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from Crypto.Cipher import AES
from Crypto.Util import Counter

import pqsample
from pqsample.catalogue.cdt import Cdt, boundary_stream
from pqsample.device.job import Samples
from pqsample_gateware.spec.errors import ToolError

from .store import Notify, Record, Row

BATCHES = 64  # at a time, so that every pass stays in the cache
SECONDS = 0.2
TRIES = 5
TABLE = Cdt(precision=64).gaussian.table
SEED = hashlib.sha3_256(b"pqsample").digest()

# The words in a vector, and the compiler's flags. The last that the CPU can run is timed.
BUILDS: dict[str, tuple[int, Sequence[str]]] = {"portable": (2, ())}
if platform.machine() == "x86_64":
    BUILDS |= {"AVX2": (4, ("-mavx2", "-maes")), "AVX-512": (8, ("-mavx512f", "-maes", "-mvaes"))}


class Kernel:
    """One build of ``cdt.c``. It may draw only if it ``is_supported``."""

    def __init__(self, lanes: int, flags: Sequence[str], table: Sequence[int] = TABLE) -> None:
        self.lanes = lanes
        self._rows = np.array([row for row in table if row < 1 << 63], np.int64)
        with tempfile.TemporaryDirectory(prefix="pqsample-") as folder:
            library, source = Path(folder, "cdt.so"), Path(__file__).with_name("cdt.c")
            options = ["-std=c11", "-O3", "-shared", "-fPIC", f"-DLANES={lanes}", *flags]
            subprocess.run(["cc", *options, source, "-o", library], check=True)
            self._library = ctypes.CDLL(str(library))
        self.is_supported = bool(self._library.is_supported())
        self.sources = [
            each for each in ("bytes", "aes", "shake256") if hasattr(self._library, f"from_{each}")
        ]
        self._out = np.empty(BATCHES * ctypes.c_size_t.in_dll(self._library, "batch_samples").value, np.int32)
        edges = boundary_stream(TABLE, 64)
        self._bytes = edges + hashlib.shake_256(SEED).digest(8 * len(self._out) - len(edges))

    def draw(self, source: str) -> Samples:
        rows, out = self._rows, self._out
        given = self._bytes if source == "bytes" else SEED
        self._library[f"from_{source}"](
            rows.ctypes, ctypes.c_size_t(len(rows)), given, out.ctypes, ctypes.c_size_t(len(out))
        )
        return out

    def check(self, source: str) -> None:
        """The given bytes lie on both sides of every row, and then at random."""
        count = len(self._out)
        if source == "shake256":
            expected = pqsample.model("cdt", SEED, count, precision=64, lanes=self.lanes)
        else:
            cipher = AES.new(
                SEED[:16], AES.MODE_CTR, counter=Counter.new(128, initial_value=0, little_endian=True)
            )
            stream = cipher.encrypt(bytes(8 * count)) if source == "aes" else self._bytes
            expected = pqsample.model("cdt", io.BytesIO(stream), count, precision=64)
        if not np.array_equal(self.draw(source), expected):
            raise ToolError("the C sampler disagrees with the reference model; run the benchmark's tests")

    def rate(self, source: str) -> int:
        """The best of several tries, by this process's CPU time."""
        best = 0.0
        for _ in range(TRIES):
            start, samples = time.process_time(), 0
            while (seconds := time.process_time() - start) < SECONDS:
                samples += len(self.draw(source))
            best = max(best, samples / seconds)
        return round(best)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"^model name\s*: (.+)$", info.read_text() if info.exists() else "", re.MULTILINE)
    return found[1] if found else platform.processor() or platform.machine()


class Software(Row):
    """Samples a second on each source of random bytes."""

    name = "cpu/cdt"

    def origin(self) -> None:
        return None

    def outranks(self, stored: Record, measured: Record) -> bool:
        """The fastest CPU is the peer. A run on a slow one must not turn a loss of ours into a win."""
        return bool(stored.get("aes", 0) > measured.get("aes", 0))

    def measure(self, notify: Notify) -> Record:
        kernels = ((name, Kernel(*build)) for name, build in reversed(BUILDS.items()))
        name, kernel = next(each for each in kernels if each[1].is_supported)
        for source in kernel.sources:
            kernel.check(source)
        compiler = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]
        rates = {source: kernel.rate(source) for source in kernel.sources}
        return {"processor": processor(), "compiler": compiler, "instructions": name, **rates}
