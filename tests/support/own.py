"""Users' cores for tests."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"

PORTS = {
    "aclk": "input wire",
    "aresetn": "input wire",
    "s_axis_rand_tdata": "input wire [63:0]",
    "s_axis_rand_tvalid": "input wire",
    "s_axis_rand_tready": "output wire",
    "m_axis_tdata": "output wire [15:0]",
    "m_axis_tvalid": "output wire",
    "m_axis_tready": "input wire",
}


def module(body="assign m_axis_tdata = s_axis_rand_tdata[15:0];", name="mine", parameters="", **changes):
    """A core without registers, whose ``body`` starts on line 3. A port changed to None is left out."""
    ports = ", ".join(f"{kind} {port}" for port, kind in (PORTS | changes).items() if kind)
    handshake = "assign s_axis_rand_tready = m_axis_tready; assign m_axis_tvalid = s_axis_rand_tvalid;"
    return f"module {name} {parameters} ({ports});\n{'' if changes else handshake}\n{body}\nendmodule\n"


def write(folder, files):
    """The paths, in order."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name for name in files]
