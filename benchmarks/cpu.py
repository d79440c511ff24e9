"""Our cores beside one core of a CPU."""

from typing import NamedTuple

from . import cores, targets
from .markdown import NOT_MEASURED, NOT_ROUTED, bullets, millions, prose, table
from .rows import Design
from .scores import score
from .software import Software
from .store import Figures


class Quoted(NamedTuple):
    """Another project's code, timed outside this benchmark, and our core for the same work."""

    work: str
    per_second: float
    ours: Design


QUOTED = (
    Quoted("ML-KEM-768's matrix, mlkem-native", 212e6, Design("mlkem")),
    Quoted("Its noise, four polynomials at a time", 979e6, Design("mlkem", part="keygen-noise")),
    Quoted("Falcon's SamplerZ, dependent calls", 12.2e6, Design("falcon")),
)
_COMMITS = {
    "pq-code-package/mlkem-native": "d1b2fe782888bdb761a50336012923180be7f502",
    "PQClean/PQClean": "3730b32aa50ba9e712592c1476bdd048f5f6ed7e",
}
_MLKEM, _FALCON = (f"[`{at[:12]}`](https://github.com/{name}/tree/{at})" for name, at in _COMMITS.items())
_QUOTED_FROM = f"""The last three rows were timed in the same way, but outside this benchmark, on an AMD EPYC
    (Zen 2) with GCC 12.2 at `-O3`. They are the AVX2 code of mlkem-native at {_MLKEM}, and of Falcon's
    reference as PQClean has it at {_FALCON}."""


def _row(work: str, theirs: float | None, label: str, ours: float | None) -> list[str]:
    verdict = "" if theirs is None or ours is None else "we" if ours > theirs else "**the CPU**"
    return [work, millions(theirs, NOT_MEASURED), label, millions(ours, NOT_ROUTED), verdict]


def blocks(figures: Figures) -> list[str]:
    record = figures[Software()]

    def against(work: str, theirs: float | None, design: Design) -> list[str]:
        timing = cores.alone(design) if design.parameters.get("prng") == "none" else cores.on_board(design)
        return _row(work, theirs, design.label, score(figures, design, timing).per_second)

    def quoted(each: Quoted) -> list[str]:
        """One export serves every part."""
        ours = score(figures, Design(each.ours.core), cores.on_board(each.ours))
        return _row(each.work, each.per_second, each.ours.label, ours.per_second)

    cdt = cores.AS_PUBLISHED["cdt"]
    rows = [
        against("CDT, random bytes given", record.get("bytes"), cdt.bare),
        against("CDT with SHAKE256", record.get("shake256"), cdt),
        against("CDT with AES-128-CTR", record.get("aes"), cores.TRIVIUM_CDT),
        _row("The same", record.get("aes"), "the `firehose-max` image", targets.firehose(figures)[0]),
        *map(quoted, QUOTED),
    ]
    machine = f" ({record['processor']}, {record['instructions']}, {record['compiler']})" if record else ""
    return [
        prose("""Millions of samples a second from one core of a CPU, and from one of ours. An FPGA holds
            many of ours, as a CPU does of its own."""),
        table(["Work", "CPU", "Against", "Ours", "Faster"], rows, words=(0, 2, 4)),
        bullets(
            f"""The CDT is `benchmarks/cdt.c`: sigma 3.33 at 64 bits, each input compared with every row.
            It is built for AVX-512, for AVX2 and for any CPU. The widest that the machine can run is checked
            against the reference model and then timed{machine}, by the best of five tries of process CPU
            time. Of the CPUs that have run this benchmark, the one that is fastest with AES gives the
            figures; a slower one replaces them only with `--force`.
            The tests run each form that the CPU can.""",
            _QUOTED_FROM,
            """A newer CPU is faster. In a separate measurement, which this benchmark does not repeat, one
            Zen 5 core gave 1,392 million for the CDT with AVX-512 and AES, 217 to 350 with SHAKE, 495 for the
            matrix and 1,981 for the noise. Of ours, only the firehose images and the matrix are ahead of
            those.""",
        ),
    ]
