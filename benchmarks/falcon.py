"""SamplerZ as a signer uses it, beside the fastest published designs."""

from pqsample.benchmark.all_cores import LANE_SAMPLES

from .markdown import prose
from .rows import Design, Exported
from .scores import Match, Score, match_table
from .store import Figures

_PAIRS = Design("falcon", dependent="pairs").bare
PAIRS = Match(
    "`falcon -p dependent=pairs`",
    _PAIRS,
    Exported(_PAIRS, LANE_SAMPLES),
    2,
    (
        Score("mvojacek/ches-2026-falcon-samplerz", 22.2, 7039, dsps=30, mhz=222, device="UltraScale+"),
        Score("Bi-SamplerZ", 106),
        Score("FalconSign", 193),
    ),
)


def blocks(figures: Figures) -> list[str]:
    return [
        prose("""A signer asks for two samples, and needs both before it knows the next two centres. Cycles
            are for such a pair, and our area is without the generator. The figures of
            ches-2026-falcon-samplerz come from Vivado. It is for a far faster family, and does not
            give the reference's samples for a seed."""),
        match_table(figures, [PAIRS]),
    ]
