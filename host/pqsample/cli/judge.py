"""``pqsample test``."""

import sys
from dataclasses import asdict

from pqsample_boards.targets import DEFAULT_BOARD

from . import options
from .terminal import origin, progress_bar, show_json


def test(
    name: options.Name,
    seed: options.Seed = None,
    count_text: options.Count = None,
    parameters: options.Parameters = None,
    as_json: options.Json = False,
    device: options.Device = None,
    board: options.Board = DEFAULT_BOARD,
    image: options.Image = None,
    vcd: options.Vcd = None,
) -> None:
    """Test 10^6 samples against the exact distribution."""
    from ..work import TEST_COUNT
    from .reports import show_report

    chosen = options.choose_sampler(name, parameters)
    asked = options.parse_count(count_text)
    count = TEST_COUNT if asked is None else asked
    start = options.choose_seed(seed, chosen)
    with (
        options.open_device(device, board, image, vcd) as opened,
        progress_bar("Counting", count) as progress,
    ):
        report, description = opened.test(chosen, start, count, progress), opened.info
    if as_json:
        show_json(
            {
                "sampler": chosen.name,
                "seed": start.hex(),
                "verdict": report.verdict,
                "samples": report.histogram.total,
                "simulated": description.simulated,
                "tests": [asdict(each) | {"passed": each.passed} for each in report.tests],
            }
        )
    else:
        show_report(report, f"{chosen.name}: {count:,} samples from the {origin(description)}")
    sys.exit(0 if report.verdict == "pass" else 1)
