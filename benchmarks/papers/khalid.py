"""Khalid et al.: constant-time CDT samplers for encryption and for signatures."""

from ..cores import AS_PUBLISHED, alone
from ..markdown import NOT_MEASURED, bullets, millions, number, prose, ratio, table
from ..rows import Design
from ..scores import Match, Score, match_table
from ..store import Figures

AUTHORS = "Khalid et al."
CITATION = "Khalid et al.'s paper on constant-time CDT samplers"
TERMS = """Their areas and cycles leave out the generator: no design has flip-flops enough for Trivium's 288
    bits of state. Ours leave it out too. They used ISE on older families, so the clocks compare only loosely.
    Cycles are for one sample, at sigma 3.33 or, for `bliss`, 215. Our rows have their 64 bits of precision,
    not our default 96. The fully pipelined design is one that they cite, and has 80. Two of a Spartan-6's
    18-kbit block RAMs count as one."""

FIXED = AS_PUBLISHED["cdt-binary"].having(sigma="3.33")

# Table II
_IN_LUTS = Score("Table in LUTs", 5, 112, 19, 43, 0, None, 297, "Virtex-6")
_IN_RAM = Score("Table in block RAM", 5, 53, 17, 15, 1, None, 193, "Virtex-6")
_PIPELINED = Score("Pöppelmann and Güneysu", 1, 863, 6, 231, 0, None, 61, "Virtex-6")
# Tables I and II
_WIDE_IN_LUTS = Score("Table in LUTs", 8, 577, 64, 179, 0, None, 130, "Spartan-6")
_WIDE_IN_RAM = Score("Table in block RAM", 8, 130, 48, 44, 1, None, 126, "Spartan-6")
# Table I, which gives no cycles; the text gives the search five.
SPARTAN = (
    Score("Table in LUTs", 5, 66, 26, 21, 0, None, 394, "Spartan-6"),
    Score("Table in block RAM", 5, 53, 17, 16, 1, None, 136, "Spartan-6"),
)


def _match(title: str, design: Design, *theirs: Score) -> Match:
    return Match(title, design.bare, alone(design), 1, theirs)


_BLISS = _match("`bliss`", AS_PUBLISHED["bliss"], _WIDE_IN_LUTS, _WIDE_IN_RAM)
MATCHES = (
    _match("`cdt`", AS_PUBLISHED["cdt"], _PIPELINED),
    _match("`cdt-binary`, fixed table", FIXED, _IN_LUTS, _IN_RAM),
    _BLISS,
)


def blocks(figures: Figures) -> list[str]:
    rates = []
    for match in MATCHES:
        named = [(f"**{match.title}**", match.ours(figures))]
        named += [(f"{each.label}, {each.device}", each) for each in match.theirs]
        rates += [
            [label, millions(s.per_second, NOT_MEASURED), millions(ratio(s.per_second, s.slices))]
            for label, s in named
        ]
    return [
        "## Table I: resources",
        match_table(figures, [_match("`cdt-binary`, fixed table", FIXED, *SPARTAN), _BLISS]),
        "## Table II: constant-time samplers compared",
        match_table(figures, MATCHES),
        table(["Design", "Million samples a second", "The same, a slice"], rates),
        prose(f"""Rates are the clock over the cycles. For Pöppelmann and Güneysu the paper prints 6.1
            million, which its own {number(_PIPELINED.mhz)} MHz and rate a slice contradict."""),
        "## Not redone",
        bullets(
            """The rows of Du and Bai, and of Pöppelmann et al.: their time depends on the sample, and we have
            no such core.""",
            """Pöppelmann and Güneysu's 80 bits of precision: ours is a multiple of 32. Of their two rows, the
            smaller is shown.""",
            "Both homes for each table: our cores choose gates or block RAM by the table's size.",
            "Virtex-6 and Spartan-6: the open flow routes only the 7 series.",
        ),
    ]
