// A Gaussian sampler with the right distribution and the wrong timing: its binary search stops as soon as
// one magnitude is left, which is a step sooner for some magnitudes than for others.
//
//     pqsample leakage --verilog examples/early_exit.v --top early_exit                   # fails
//     pqsample leakage --verilog examples/early_exit.v --top early_exit -p STOP_EARLY=0   # passes
//
// The table is that of `cdt -p sigma=1.5 -p precision=32`. A sample takes the low half of a random word.
module early_exit #(
    parameter STOP_EARLY = 1
) (
    input  wire        aclk,
    input  wire        aresetn,
    input  wire [63:0] s_axis_rand_tdata,
    input  wire        s_axis_rand_tvalid,
    output wire        s_axis_rand_tready,
    output wire [7:0]  m_axis_tdata,
    output wire        m_axis_tvalid,
    input  wire        m_axis_tready
);
    // The least input that gives each magnitude.
    function [30:0] row(input [3:0] magnitude);
        case (magnitude)
            4'd0:    row = 31'h00000000;
            4'd1:    row = 31'h220b06f0;
            4'd2:    row = 31'h588fec66;
            4'd3:    row = 31'h748da208;
            4'd4:    row = 31'h7dc488c5;
            4'd5:    row = 31'h7fb66eb7;
            4'd6:    row = 31'h7ff9d0d0;
            4'd7:    row = 31'h7fffa9ae;
            4'd8:    row = 31'h7ffffcf6;
            default: row = 31'h7fffffef;
        endcase
    endfunction

    reg        busy;
    reg        negative;
    reg [30:0] value;
    reg [3:0]  low, high;  // the magnitude lies between these
    reg [2:0]  steps;

    wire [3:0] middle = high - ((high - low) >> 1);
    wire       reached = value >= row(middle);
    wire       done = STOP_EARLY ? low == high : steps == 3'd4;

    assign s_axis_rand_tready = !busy;
    assign m_axis_tvalid = busy && done;
    assign m_axis_tdata = negative ? -{4'd0, low} : {4'd0, low};

    always @(posedge aclk) begin
        if (!aresetn) begin
            busy <= 1'b0;
        end else if (!busy) begin
            busy <= s_axis_rand_tvalid;
            {negative, value} <= s_axis_rand_tdata[31:0];
            low <= 4'd0;
            high <= 4'd9;
            steps <= 3'd0;
        end else if (!done) begin
            if (reached) low <= middle;
            else high <= middle - 4'd1;
            steps <= steps + 3'd1;
        end else if (m_axis_tready) begin
            busy <= 1'b0;
        end
    end
endmodule
