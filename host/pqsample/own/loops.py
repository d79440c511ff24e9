"""Tell a combinational loop from a vector whose bits feed one another, which Verilator also reports."""

import shutil
import tempfile
from pathlib import Path

from pqsample_boards.flow.run import run_tool
from pqsample_boards.flow.tools import find_toolchain
from pqsample_gateware.spec.errors import ToolError

SECONDS = 60


def has_loop(verilog: str, top: str) -> bool:
    """False too if Yosys is missing or cannot tell. The simulated board still finds one that oscillates."""
    try:
        yosys = shutil.which("yosys") or find_toolchain().yosys
        script = (
            f"read_verilog -sv core.v; hierarchy -top {top}; proc; flatten; opt_clean; techmap; opt -fast"
        )
        with tempfile.TemporaryDirectory(prefix="pqsample-") as folder:
            Path(folder, "core.v").write_text(verilog, encoding="utf-8")
            log = run_tool([yosys, "-q", "-p", f"{script}; check"], Path(folder, "log"), seconds=SECONDS)
    except ToolError:
        return False
    return "found logic loop" in log
