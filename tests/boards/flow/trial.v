// A small design with one of everything that the flow must handle. It reads its memories only where the
// result is defined, so that its netlist must match it cycle for cycle.
module trial (
    input clk,
    input phy_clk,
    input [3:0] key,
    output reg [3:0] led = 0,
    output reg phy_out = 0
);
    reg [47:0] noise = 48'h9e3779b97f4b;
    reg [15:0] count = 0;
    always @(posedge clk) begin
        noise <= {noise[42:0], noise[47:43] ^ noise[29:25] ^ {noise[9], key}};
        count <= key == 15 && noise[7:0] == 0 ? 16'hfff0 : count + noise[3:0];
    end

    // Wide, with contents, and reading the old word when both ports meet.
    reg [40:0] wide [0:63];
    reg [40:0] wide_word = 0;
    // A ROM whose register starts at, and resets to, values that nextpnr cannot give a block RAM.
    reg [8:0] rom [0:2047];
    reg [8:0] rom_word = 9'h155;
    // Deep and narrow, with one port that reads what it writes.
    reg [1:0] deep [0:8191];
    reg [1:0] deep_word = 0;
    // Written on one clock and read on the other.
    reg [7:0] crossing [0:255];
    reg [7:0] crossing_word = 0;

    integer i;
    initial begin
        for (i = 0; i < 64; i = i + 1) wide[i] = i * 41'h0a5c3f19e77 + 1;
        for (i = 0; i < 2048; i = i + 1) rom[i] = i * i / 7 + i;
        for (i = 0; i < 256; i = i + 1) crossing[i] = ~i;
    end

    wire [12:0] deep_address = {noise[40], 4'd0, noise[23:20], count[1:0], noise[31:30]} ^ {13{noise[3]}};
    always @(posedge clk) begin
        if (noise[11]) wide[noise[17:12]] <= noise[40:0];
        if (noise[19]) wide_word <= wide[noise[35:30]];
        rom_word <= noise[2:0] == 0 ? 9'h0f3 : rom[count[10:0]];
        if (noise[5]) deep[deep_address] <= noise[45:44];
        deep_word <= noise[5] ? noise[45:44] : deep[deep_address];
        if (noise[6]) crossing[noise[27:20]] <= count[7:0];
    end

    // The shape that pqsample_gateware.arith.Multiplier emits.
    reg signed [24:0] a = 0;
    reg signed [17:0] b = 0;
    (* use_dsp = "yes" *) reg signed [42:0] product = 0;
    reg [42:0] result = 0;
    reg enable = 0;
    always @(posedge clk) begin
        enable <= noise[14] | noise[15];
        if (enable) begin
            a <= noise[24:0];
            b <= {count[1:0], count};
            product <= a * b;
            result <= product;
        end
    end

    reg [3:0] folded = 0;
    always @(posedge clk) begin
        folded <= {^wide_word, ^rom_word ^ ^deep_word, ^result, noise[count[3:0]]};
        led <= folded;
    end

    reg [7:0] phy_count = 0;
    always @(posedge phy_clk) begin
        phy_count <= phy_count + 1;
        crossing_word <= crossing[phy_count];
        phy_out <= ^crossing_word;
    end
endmodule
