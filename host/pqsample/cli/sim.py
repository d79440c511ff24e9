"""``pqsample sim``."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from pqsample_boards.targets import DEFAULT_BOARD, find_board
from pqsample_gateware.spec.errors import DeviceError, InputError

from ..files.text import quoted
from .common import cores, options
from .common.terminal import note, steps


def sim(
    mix: cores.Mix,
    board: Annotated[
        str | None,
        Option(
            "--board",
            metavar="BOARD",
            help=f"[default: {DEFAULT_BOARD}, or the one whose pins --bitstream uses]",
        ),
    ] = None,
    baud: options.Baud = None,
    netlist: Annotated[bool, Option("--netlist", help="Run Yosys's netlist in place of the RTL.")] = False,
    bitstream: Annotated[
        Path | None,
        Option("--bitstream", metavar="FILE", help="Run the decoded bits of a .bit or .bit.xz file."),
    ] = None,
    toolchain: options.Toolchain = None,
    vcd: options.Vcd = None,
    csr_csv: options.CsrCsv = None,
) -> None:
    """Serve a simulated board for other programs, until Ctrl-C.

    Prints each of its links on a line, in the form that --device takes. Given a number, --port fixes the UDP
    port on 127.0.0.1.
    """
    from pqsample_boards.configuration import Configuration
    from pqsample_boards.csr_map import csr_map
    from pqsample_boards.flow.tools import find_toolchain
    from pqsample_boards.loader import read_bitstream
    from pqsample_boards.sim.board import SimulatedBoard
    from pqsample_boards.sim.model import netlist_model, rtl_model

    from ..files.output import whole_file

    port, mix = _without_udp_port(mix)
    if bitstream and (mix.image or mix.cores or mix.verilog or netlist or toolchain):
        raise InputError(
            "--bitstream is a whole design; drop --image, --core, --verilog, --netlist and --toolchain"
        )
    if bitstream and csr_csv:
        raise InputError("a bitstream's CSR map is the one that its build wrote; drop --csr-csv")
    image = mix.chosen()
    configuration = Configuration(
        find_board(board or DEFAULT_BOARD), image, baud=0 if bitstream else baud or 0
    )
    if csr_csv:
        with whole_file(csr_csv) as file:
            file.write(csr_map(configuration).encode())
    with steps() as step:
        if bitstream:
            from pqsample_boards.sim.decoded import decoded_model

            chosen = configuration.board if board else None
            model, configuration = decoded_model(
                read_bitstream(bitstream), chosen, baud or 0, vcd is not None, step
            )
        elif netlist:
            model = netlist_model(configuration, find_toolchain(toolchain), vcd is not None, step)
        else:
            model = rtl_model(configuration, vcd is not None, step)
    with SimulatedBoard(model, configuration, port=port, vcd=vcd) as served, suppress(KeyboardInterrupt):
        print("\n".join(filter(None, [served.serial_port, served.udp_url])), flush=True)
        what = (
            f"{configuration.board.name}, from the bits of {bitstream}" if bitstream else configuration.name
        )
        note(f"Serving the simulated {what}; Ctrl-C stops it")
        served.process.wait()
        raise served.failure() or DeviceError("the simulated board has stopped by itself; start it again")


def _without_udp_port(mix: cores.Mix) -> tuple[int, cores.Mix]:
    """A ``--port`` with no ``=`` is the UDP port. With none, or with 0, a free one is taken."""
    joins = [text for text in mix.ports or [] if "=" in text]
    *_, text = "0", *(text for text in mix.ports or [] if "=" not in text)
    if not (text.isdecimal() and len(text) <= 5 and int(text) <= 65535):
        raise InputError(
            f"--port takes a UDP port up to 65535, or two names as in aclk=clk; got {quoted(text)}"
        )
    return int(text), replace(mix, ports=joins or None)
