// Maps one multiplication to a DSP48E1 that does nothing else: P = A * B, with no register yet.
(* techmap_celltype = "$mul" *)
module multiply_in_dsp (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;

    // The multiplier is 25 by 18 bits and signed, and Yosys may have swapped the operands.
    localparam SIGN_BIT = A_SIGNED ? 0 : 1;
    localparam SWAP = B_WIDTH > A_WIDTH;
    wire _TECHMAP_FAIL_ = (SWAP ? B_WIDTH : A_WIDTH) + SIGN_BIT > 25
        || (SWAP ? A_WIDTH : B_WIDTH) + SIGN_BIT > 18 || Y_WIDTH > 48;

    wire [29:0] a = {{30{A_SIGNED ? A[A_WIDTH-1] : 1'b0}}, A};
    wire [29:0] b = {{30{B_SIGNED ? B[B_WIDTH-1] : 1'b0}}, B};
    wire [47:0] p;
    assign Y = p[Y_WIDTH-1:0];

    DSP48E1 #(
        .AREG(0), .BREG(0), .CREG(0), .DREG(0), .ADREG(0), .MREG(0), .PREG(0), .ACASCREG(0), .BCASCREG(0),
        .ALUMODEREG(0), .CARRYINREG(0), .CARRYINSELREG(0), .INMODEREG(0), .OPMODEREG(0),
        .A_INPUT("DIRECT"), .B_INPUT("DIRECT"), .USE_DPORT("FALSE"), .USE_MULT("MULTIPLY"), .USE_SIMD("ONE48")
    ) _TECHMAP_REPLACE_ (
        .A(SWAP ? b : a), .B(SWAP ? a[17:0] : b[17:0]), .C(48'd0), .D(25'd0), .P(p),
        .INMODE(5'd0), .ALUMODE(4'd0), .OPMODE(7'b0000101), .CARRYINSEL(3'd0), .CARRYIN(1'b0)
    );
endmodule
