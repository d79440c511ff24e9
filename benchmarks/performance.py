"""docs/performance.md."""

from . import cores, cpu, falcon, masked, peers, qtesla, targets, transport
from .markdown import bullets, page, prose
from .papers import PAPERS
from .rows import PLACER_SEEDS, Routed
from .scores import match_table
from .store import Figures

_COMMANDS = """\
    make bench                 # measure what is stale, then write this page
    make bench PAPER=tian      # one paper's tables
    pqsample bench --all       # the cycles of every core on your own device

    python -m benchmarks --stale                  # list what would be measured
    python -m benchmarks --check                  # fail if the source has changed under any row
    python -m benchmarks board 'route/mlkem-*'    # only a part, or rows by name; --force measures them anyway
    python -m benchmarks --render                 # only write the pages, which needs no tools"""


def _papers(figures: Figures) -> list[str]:
    blocks = [
        prose("""Our rows are bold. Each is built with the paper's parameters as constants, where the core
            allows that, and counts its generator as the paper does. The last column lists every figure in
            which the published design is better. A blank is a figure that the paper does not give."""),
        "![Our LUTs × time over each paper's](plots/area-time.svg)",
    ]
    for name, paper in PAPERS.items():
        terms = prose(f"{paper.TERMS} [All their tables](papers/{name}.md).")
        blocks += [f"### {paper.AUTHORS}", terms, match_table(figures, paper.MATCHES)]
    return blocks


def _method(figures: Figures) -> list[str]:
    """Comes last, to name the tools of every routed row before it."""
    records = [figures[row] for row in list(figures.asked.values()) if isinstance(row, Routed)]
    used = {
        f"{record['part']} with " + ", ".join(" ".join(tool) for tool in record["origin"]["tools"].items())
        for record in records
        if record
    }
    tools = f" The figures are for {'; or '.join(sorted(used))}." if used else ""
    other_seeds = "".join(
        f", but `{name.removeprefix('route/')}`'s is from seed {seed}, since {why}"
        for name, (seed, why) in PLACER_SEEDS.items()
    )
    return [
        bullets(
            f"""**Area and clock** are those of `pqsample synth`: the core's [export](export.md), routed alone
            between registers on the Arty A7-100T's FPGA. So they include its AXI4-Stream ports, and the logic
            that wipes it after a job, which the published designs do not describe. LUTs are occupied
            six-input sites, FFs flip-flops, and BRAMs blocks of 36 kbit.{tools}""",
            f"""**The clock is the slow corner's**, by our [sign-off](signoff.md) of the routed bits, and
            not the vendor's. Each is from the placer's seed 1{other_seeds}. Another seed moves it.
            A core in a full design will be slower. The placer spreads a lone core out, which
            raises its count of slices; ours with Keccak are [spread further](own-core.md#area-and-clock), to
            make room for its wires. The papers' figures come from the vendor's tools, whose areas and
            clocks differ from the [open flow's](flow.md) for the same design.""",
            """**Cycles** are counted in the gateware under Verilator. With a generator, and for operations,
            they are those of `pqsample bench --all` on the simulated board: 10,240 samples, or the output of
            20 seeds, from each job's first seed word to its last sample. The `firehose` images take 10^6, all
            counted in its histogram. A deep pipeline, as routed, adds up to 3 cycles to a job.""",
            """Cycles without a generator, back to back, and at the papers' parameters for a sampler other
            than `falcon`, come from the export by itself: one seed, first beat in to last beat out, with the
            output checked against the reference model.""",
            """**Rates** are the clock over the cycles. **LUT·µs** is LUTs × the time of the row's cycles, and
            lower is better. It does not charge for flip-flops, block RAMs or DSPs, of which our cores often
            use more.""",
            """`benchmarks/data.json` has each figure with the hash of its Verilog, and for a routed one the
            tools' versions and the placer's seed. A row is measured again when one of those changes. After a
            change to the flow's own scripts, use `--force`.""",
        ),
        "### Running it",
        _COMMANDS,
    ]


def performance_page(figures: Figures) -> str:
    return page(
        "Performance",
        prose("""The speed and area of every core, beside the published designs, public RTL and a CPU.
            **Nothing here was measured on silicon**: cycles are simulated and clocks are calculated. The
            [method](#method) is at the end."""),
        "## Targets",
        *targets.blocks(figures),
        "## Samplers with their generators",
        *cores.with_generators(figures),
        "![Samples a second of every sampler, and of a CPU](plots/rates.svg)",
        "## Samplers alone",
        *cores.without_generators(figures),
        "## Falcon's calls in pairs",
        *falcon.blocks(figures),
        "## Masked cores",
        *masked.blocks(figures),
        "## Operations",
        *cores.operations(figures),
        "## Back to back",
        *cores.back_to_back(figures),
        "## qTESLA",
        *qtesla.blocks(figures),
        "## Against the papers",
        *_papers(figures),
        "## Against public RTL",
        *peers.blocks(figures),
        "## Against a CPU",
        *cpu.blocks(figures),
        "## Links and host",
        *transport.blocks(figures),
        "## Method",
        *_method(figures),
    )
