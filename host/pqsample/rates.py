"""How fast samples reach a file: each link in the simulated board's time, and the host in its own."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .api import Device, connect
from .benchmark.replay_link import ReplayLink
from .benchmark.throughput import LinkRate, link_rate, queue_rate
from .catalogue import sampler
from .device.connection import Connection
from .files.output import write_samples

HOST_BYTES = 1 << 22
TRIES = 5
# Bits a sample, and samples a seed if there are many seeds. `cdt` comes first.
HOST_CASES = ((6, None), (1, None), (32, None), (6, 1024), (6, 64))


@dataclass(frozen=True)
class HostRate:
    """Packed bytes and samples that the host takes from Etherbone frames to a ``.npy`` file.

    ``row`` is the number of samples a seed in a run of many seeds. ``cpu_`` figures are in the
    process's own time, which other programs disturb less than they do the wall clock.
    """

    width: int
    row: int | None
    bytes_per_second: float
    samples_per_second: float
    cpu_bytes_per_second: float
    cpu_samples_per_second: float


@dataclass(frozen=True)
class HostRates:
    """``npy`` has a rate for each of ``HOST_CASES``. Every figure is the best of five tries."""

    npy: tuple[HostRate, ...]
    help_seconds: float
    help_cpu_seconds: float


def link_rates(image: str | None = None) -> list[LinkRate]:
    """The simulated UART's and then Etherbone's, with their delays modelled, for samples of ``cdt``."""
    core, rates = sampler("cdt").core, []
    for name in "sim:uart", "sim:udp":
        with connect(name, image=image) as device:
            connection = device.connection(core)
            rates.append(link_rate(connection, connection.description.engine(core).width))
    return rates


def etherbone_row_rates() -> dict[int, LinkRate]:
    """The simulated Etherbone's rate in a run of many seeds, for each length of row in ``HOST_CASES``."""
    chosen = sampler("cdt")
    with connect("sim:udp") as device:
        connection = device.connection(chosen.core)
        return {row: queue_rate(connection, chosen.job(bytes(32), row)) for _, row in HOST_CASES if row}


def host_rates() -> HostRates:
    walls, cpus = zip(*(_time_help() for _ in range(TRIES)), strict=True)
    npy = (
        max((host_rate(*case) for _ in range(TRIES)), key=lambda rate: rate.cpu_bytes_per_second)
        for case in HOST_CASES
    )
    return HostRates(tuple(npy), min(walls), min(cpus))


def host_rate(width: int, row: int | None = None, size: int = HOST_BYTES) -> HostRate:
    """On about ``size`` recorded bytes. The time that serving them takes is left out."""
    chosen, seed = sampler("cdt"), bytes(32)
    count = row or 8 * size // width
    rows = max(1, 8 * size // width // count)
    link = ReplayLink(chosen.job(seed, count), rows, width)

    def clocks() -> tuple[float, float]:
        return time.perf_counter() - link.serving, time.process_time() - link.serving_cpu

    with Device(Connection(link)) as device, tempfile.TemporaryDirectory(prefix="pqsample-") as folder:
        wall, cpu = clocks()
        write_samples(device.stream_each(chosen, [seed] * rows, count), Path(folder, "samples.npy"), row)
        wall, cpu = (now - then for now, then in zip(clocks(), (wall, cpu), strict=True))
    samples = rows * count
    packed = samples * width / 8
    return HostRate(width, row, packed / wall, samples / wall, packed / cpu, samples / cpu)


def _time_help() -> tuple[float, float]:
    started, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, "-m", "pqsample", "--help"], stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - started, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system
