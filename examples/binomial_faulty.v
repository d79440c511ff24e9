// binomial.v with a planted fault: the two sums share a bit. The mean is still 0.
module binomial_faulty #(
    parameter ETA = 2  // 1 to 32
) (
    input  wire        aclk,
    input  wire        aresetn,

    input  wire [63:0] s_axis_rand_tdata,
    input  wire        s_axis_rand_tvalid,
    output wire        s_axis_rand_tready,

    output reg  [15:0] m_axis_tdata,
    output reg         m_axis_tvalid,
    input  wire        m_axis_tready
);
    function [15:0] ones(input [ETA-1:0] coins);
        integer i;
        begin
            ones = 0;
            for (i = 0; i < ETA; i = i + 1) ones = ones + {15'd0, coins[i]};
        end
    endfunction

    wire [ETA-1:0] plus  = s_axis_rand_tdata[0 +: ETA];
    wire [ETA-1:0] minus = s_axis_rand_tdata[ETA-1 +: ETA];  // the fault: it should start at ETA

    assign s_axis_rand_tready = !m_axis_tvalid || m_axis_tready;

    always @(posedge aclk) begin
        if (s_axis_rand_tready) begin
            m_axis_tvalid <= s_axis_rand_tvalid;
            m_axis_tdata  <= ones(plus) - ones(minus);
        end
        if (!aresetn) m_axis_tvalid <= 1'b0;
    end
endmodule
