"""``pqsample bench`` and ``selftest``."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from pqsample_boards.targets import DEFAULT_BOARD

from . import options
from .terminal import origin, progress_bar, show, show_json

if TYPE_CHECKING:
    from ..device import Device


def bench(
    words: options.Words = None,
    seed: options.Seed = None,
    count_text: options.Count = None,
    parameters: options.Parameters = None,
    inputs: options.Inputs = None,
    verilog: options.Verilog = None,
    top: options.Top = None,
    unsigned: options.Unsigned = False,
    as_json: options.Json = False,
    device: options.Device = None,
    board: options.Board = DEFAULT_BOARD,
    image: options.Image = None,
    vcd: options.Vcd = None,
) -> None:
    """Measure a core's throughput, and the link's.

    Takes 10^6 samples, or one seed's where the scheme fixes their number.
    """
    from ..work import bench_count
    from .reports import show_benchmark

    chosen = options.choose_core(words, parameters, inputs, verilog, top, unsigned)
    count = bench_count(chosen, options.parse_count(count_text))
    start = options.choose_seed(seed, chosen)
    with options.open_device(device, board, image, vcd) as opened, progress_bar("Timing", count) as progress:
        result, description = opened.bench(chosen, start, count, progress), opened.info
    if as_json:
        rates = {
            "cycles_per_sample": result.cycles_per_sample,
            "samples_per_second": result.samples_per_second,
        }
        show_json({"sampler": chosen.name, "seed": start.hex(), **rates, **asdict(result)})
    else:
        show_benchmark(result, f"{chosen.name} on the {origin(description)}")


def selftest(
    as_json: options.Json = False,
    device: options.Device = None,
    board: options.Board = DEFAULT_BOARD,
    image: options.Image = None,
    vcd: options.Vcd = None,
) -> None:
    """Check a device's memories and every core's known answers."""
    with options.open_device(device, board, image, vcd) as opened:
        run_selftest(opened, as_json)


def run_selftest(opened: "Device", as_json: bool = False) -> None:
    """Ends the program, with status 1 if a check fails."""
    with progress_bar("Checking", None) as progress:
        checks = opened.selftest(progress)
    passed = sum(check.passed for check in checks)
    verdict = "pass" if passed == len(checks) else "fail"
    if as_json:
        listed = [asdict(check) | {"passed": check.passed} for check in checks]
        show_json({"verdict": verdict, "simulated": opened.info.simulated, "checks": listed})
    else:
        show(*(f"ok    {c.name}" if c.passed else f"FAIL  {c.name}: {c.fault}" for c in checks))
        show(f"{verdict.upper()}: {passed} of {len(checks)} checks hold on the {origin(opened.info)}")
    sys.exit(0 if verdict == "pass" else 1)
