"""Verilog to a netlist of the allowed primitives, with Yosys."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from pqsample_gateware.spec.errors import InputError

from .netlist import Netlist
from .passes.luts import merge_lut_inputs
from .passes.primitives import check_primitives
from .run import run_tool
from .tools import Toolchain
from .yosys_json import Bit

_SECONDS = 3600

# Shift registers and LUT RAMs lose their initial contents in nextpnr. Clock buffers are added later.
_OPTIONS = "-family xc7 -flatten -abc9 -nodsp -nosrl -nolutram -noclkbuf"

# Yosys tells ABC that a wire takes 0.3 ns. In a full SoC it takes about 0.9, and with the lower figure ABC
# saves area with chains of a dozen LUTs, which it thinks no slower than a long carry chain. Nor is it asked
# for paths under 5 ns: it would buy them with copies of Keccak's logic, and so with wires that are scarce.
_ABC = "+&scorr;&sweep;&dc2;&dch,-f,-r;&if,-W,900,-D,5000,-v"

_SCRIPT = """\
read_verilog design.v
{synth} -run begin:prepare
# Copies of a register that are marked keep stay apart.
proc
setattr -set keep 1 a:keep %ci1:+$dff[Q] t:$dff %i
# A wire that is marked so ends one LUT and starts the next. ABC would otherwise copy the logic around it.
read_verilog -lib cut.v
insbuf -buf pqsample$cut A Y a:keep=true
{keep}
{synth} -run prepare:map_dsp

# Only a product whose register is marked use_dsp gets a DSP, and only that register moves into it.
select -set products a:use_dsp=yes %a %ci1:+$dff,$dffe,$sdff,$sdffe[Q] %ci1:+[D] %a %ci1:+$mul[Y] t:$mul %i
techmap -map dsp_map.v @products
opt_clean
xilinx_dsp t:DSP48E1 %co2:+[P,D]

{synth} -run coarse:map_memory
# A ROM of 256 rows or more goes into block RAM: in LUTs it is large and slow.
memory_libmap -logic-cost-rom 0.05 -lib block_ram.txt
techmap -map +/xilinx/brams_xc6v_map.v
# Yosys prices a LUT6 well above a LUT5, as if two of those always shared a site. In nextpnr few do.
setattr -mod -set abc9_lut 3 =LUT1 =LUT2 =LUT3
setattr -mod -set abc9_lut 4 =LUT4 =LUT5 =LUT6
scratchpad -set abc9.script "{abc}"
{synth} -run map_ffram:map_luts
{apart}
{synth} -run map_luts:check
techmap -map cut.v
flatten
{synth} -run check:
delete t:$scopeinfo
setundef -zero -undriven
opt_clean
check -assert
write_json yosys.json
"""

# ABC allows every path as long as the longest one needs, so the logic on slow clocks is mapped apart.
# submod goes through the wires by their addresses in memory, which differ from run to run. They are named
# before it, so that it numbers no port, and sorted after it.
_APART = """\
rename -enumerate -pattern apart$% w:*
select -set slow {clocks} %% %co2:+IBUF[I,O] %co2:+FDRE,FDSE[C,Q] %co*:-FDRE,FDSE,RAMB18E1,OBUF \
t:FDRE t:FDSE t:IBUF %u %u %d
submod -name slow @slow
sort
rename -hide w:apart$*"""


@dataclass(frozen=True)
class Synthesis:
    """A netlist, and what it needs: ``luts``, ``flip_flops``, ``block_rams`` (of 36 kbit) and ``dsps``."""

    netlist: Netlist
    resources: dict[str, int]


def synthesize(
    verilog: str,
    top: str,
    folder: Path,
    toolchain: Toolchain,
    *,
    io_buffers: bool = False,
    keep: Sequence[str] = (),
    slow_clocks: Sequence[str] = (),
) -> Synthesis:
    """Synthesize ``top`` in ``folder``; by default as a core alone. The wires in ``keep`` survive by name.

    ``slow_clocks`` names input ports whose logic has time to spare.
    """
    for name in (top, *keep, *slow_clocks):
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise InputError(f"{name!r} is not a plain Verilog name; use letters, digits and underscores")
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "design.v").write_text(verilog, encoding="utf-8")
    for name in ("block_ram.txt", "dsp_map.v", "cut.v"):
        (folder / name).write_bytes(files(__package__).joinpath("yosys", name).read_bytes())
    script = _SCRIPT.format(
        synth=f"synth_xilinx -top {top} {_OPTIONS}" + ("" if io_buffers else " -noiopad"),
        abc=_ABC,
        apart=_APART.format(clocks=" ".join(f"w:{name}" for name in slow_clocks)) if slow_clocks else "",
        keep="\n".join(f"setattr -set keep 1 {top}/w:{name}" for name in keep),
    )
    (folder / "synthesis.ys").write_text(script)
    run_tool([toolchain.yosys, "-s", "synthesis.ys"], folder / "yosys.log", seconds=_SECONDS)

    netlist = Netlist.from_json((folder / "yosys.json").read_text(encoding="utf-8"), top)
    merge_lut_inputs(netlist)
    check_primitives(netlist)
    return Synthesis(netlist, count_resources(netlist))


def count_resources(netlist: Netlist) -> dict[str, int]:
    """What ``netlist`` needs before placement, where two small LUTs may yet come to share a site."""
    types = Counter(cell.type for cell in netlist.cells)
    return {
        "luts": sum(cell.is_lut for cell in netlist.cells) + _pass_through_luts(netlist),
        "flip_flops": sum(cell.is_flip_flop for cell in netlist.cells),
        "block_rams": (types["RAMB18E1"] + 1) // 2,
        "dsps": types["DSP48E1"],
    }


def _pass_through_luts(netlist: Netlist) -> int:
    """LUTs that the netlist does not show.

    A carry stage's S and a MUXF7's data inputs come only from the LUT beside them, so any other signal
    takes up that LUT just to pass through, and one LUT can serve only one such pin.
    """
    used = netlist.loads().keys() | {bit for port in netlist.ports.values() for bit in port.bits}
    pins: list[Bit] = []
    for cell in netlist.cells:
        if cell.type == "MUXF7":
            pins += cell.inputs["I0"] + cell.inputs["I1"]
        elif cell.type == "CARRY4":
            stages = [i + 1 for bits in cell.outputs.values() for i, bit in enumerate(bits) if bit in used]
            pins += cell.inputs["S"][: max(stages, default=0)]
    from_luts = {cell.outputs["O"][0] for cell in netlist.cells if cell.is_lut}
    return len(pins) - len(from_luts.intersection(pins))
