from pqsample_boards.flow.synthesis import synthesize
from pqsample_boards.manifest import sha256

RECEIVER = """
module receiver (input clk, phy_clk, input [7:0] data, output reg [31:0] crc, total);
    reg [31:0] recent, sum;
    integer i;
    always @(posedge phy_clk) begin
        recent <= {recent, data};
        sum = crc;
        for (i = 0; i < 8; i = i + 1) sum = sum >> 1 ^ (sum[0] ^ recent[i] ? 32'hedb88320 : 0);
        crc <= recent > crc ? sum : crc + recent;
    end
    always @(posedge clk) total <= total + crc;
endmodule
"""


def test_the_netlist_does_not_depend_on_addresses_in_yosys_s_memory(toolchain, tmp_path, monkeypatch):
    def netlist():
        done = synthesize(RECEIVER, "receiver", tmp_path, toolchain, io_buffers=True, slow_clocks=["phy_clk"])
        return sha256(done.netlist.to_json().encode())

    first = netlist()
    # A large design's addresses change by themselves from run to run. A small one's need another allocator.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0")
    assert netlist() == first
