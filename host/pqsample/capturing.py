"""Run fixed and random seeds, one quiet job at a time, for an oscilloscope."""

import random
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pqsample_gateware.spec.errors import InputError
from pqsample_gateware.spec.protocol import RECEIPT, Destination

from .catalogue.base import Sampler
from .description import Description
from .job import Job, Samples
from .quiet import LONGEST_SILENCE
from .seeds import derive_seeds, parse_seed
from .wire import encode_job
from .work import Seed, resolve

if TYPE_CHECKING:
    from .device import Device

FIXED, RANDOM = 0, 1
TRACES = 100
MOST_TRACES = 10**7
JOB_SAMPLES = 64
GAP_SECONDS = 0.0001
LONGEST_GAP_SECONDS = 0.5

# The host cannot ask whether a job has ended without disturbing it, so it waits for longer than one can take.
FIRST_JOB_SECONDS = 0.1
SIMULATED_HZ = 200_000  # of wall time, on a slow machine


@dataclass(frozen=True)
class Trace:
    """One job. ``quiet`` says that the links were silent while the trigger was high for its ``cycles``.

    ``kind`` is ``FIXED`` or ``RANDOM``. ``wave`` is what the ``collect`` hook returned.
    """

    kind: int
    seed: bytes
    samples: Samples
    cycles: int
    quiet: bool
    wave: ArrayLike | None = None


def capture(
    device: "Device",
    name: str | Sampler,
    /,
    seed: Seed | None = None,
    traces: int = TRACES,
    *,
    fixed: Seed | None = None,
    count: int | None = None,
    gap: float = GAP_SECONDS,
    arm: Callable[[int], object] = lambda number: None,
    collect: Callable[[int], ArrayLike | None] = lambda number: None,
    **parameters: object,
) -> Iterator[Trace]:
    """Run ``traces`` jobs of ``count`` samples, half on the ``fixed`` seed and half on random ones.

    ``seed`` decides their order, the random seeds and, if none is given, the fixed one. Each job follows
    ``gap`` seconds of silence on the links. ``arm`` is called with a trace's number before its job is sent,
    and ``collect`` after it has ended.
    """
    chosen = resolve(name, parameters)
    count = chosen.count(count, JOB_SAMPLES)
    if not 2 <= traces <= MOST_TRACES:
        raise InputError(f"the number of traces must be from 2 to {MOST_TRACES:,}, got {traces:,}")
    if not 0 < gap <= LONGEST_GAP_SECONDS:
        raise InputError(
            f"the gap must be over 0 and at most {LONGEST_GAP_SECONDS} s, got {gap:g};"
            " for a longer one, wait in the API's arm hook"
        )
    start = secrets.token_bytes(chosen.seed_size) if seed is None else parse_seed(seed)
    fixed_seed = start if fixed is None else parse_seed(fixed)
    fixed_job = chosen.job(fixed_seed, count)
    # As long as the fixed one, or the length alone would tell the classes apart.
    random_seeds = derive_seeds(start, len(fixed_seed))
    next(random_seeds)
    kinds = [FIXED, RANDOM] * (traces // 2) + [RANDOM] * (traces % 2)
    random.Random(start).shuffle(kinds)

    connection = device.connection(chosen.core)
    description = connection.description
    _check_fit(fixed_job, description)
    gap_cycles = max(1, round(gap * description.clock_hz))
    speed = SIMULATED_HZ if description.simulated else description.clock_hz

    def run() -> Iterator[Trace]:
        longest, margin = 0, 1.5
        for number, kind in enumerate(kinds):
            own = fixed_seed if kind == FIXED else next(random_seeds)
            job = replace(chosen.job(own, count), gap=gap_cycles)
            silence = margin * (gap_cycles + longest) / speed + (0.001 if number else FIRST_JOB_SECONDS)
            arm(number)
            result = connection.run_quietly(job, silence)
            longest = max(longest, result.receipt.cycles)
            if result.disturbed and number and silence < LONGEST_SILENCE / 16:
                margin *= 1.5
            yield Trace(
                kind, own, result.samples, result.receipt.cycles, not result.disturbed, collect(number)
            )

    return run()


def _check_fit(job: Job, description: Description) -> None:
    """A job that outgrew a ring would wait, with the trigger high, for the link."""
    size, room = len(encode_job(job, 0, Destination.OUTPUT)), 8 * description.input_words
    if size > room:
        raise InputError(
            f"a quiet job's input must fit {room:,} bytes, and this has {size:,};"
            " use a shorter seed, a smaller table or fewer inputs"
        )
    spare_words = description.output_words - 2 * RECEIPT.size // 4
    most = 32 * spare_words // description.engine(job.core).width
    if job.count > most:
        raise InputError(f"a quiet job gives at most {most:,} of these samples, not {job.count:,}; lower -n")


def save_traces(file: BinaryIO, traces: Iterable[Trace], **facts: str | int | float) -> None:
    """Write an ``.npz`` with a row for each trace, and ``facts`` as arrays of their own."""
    listed = list(traces)
    arrays: dict[str, NDArray[Any]] = {
        "classes": np.array([trace.kind for trace in listed], np.uint8),
        "inputs": np.array([list(trace.seed) for trace in listed], np.uint8),
        "outputs": np.array([trace.samples for trace in listed], np.int32),
        "cycles": np.array([trace.cycles for trace in listed], np.int64),
        "quiet": np.array([trace.quiet for trace in listed], bool),
    }
    if any(trace.wave is not None for trace in listed):
        waves = [np.asarray(trace.wave) for trace in listed]
        if any(wave.dtype == object or wave.shape != waves[0].shape for wave in waves):
            raise InputError("the collect hook must give an array of the same shape for every trace")
        arrays["waves"] = np.stack(waves)
    np.savez(file, **arrays, **{name: np.asarray(fact) for name, fact in facts.items()})  # type: ignore[arg-type]
