// The stream unit under any legal instruction, data, byte traffic and reset, started while idle.
// A new message begins only between jobs or with a reset, as sequencer_proof shows.
module stream_proof
  import spec_pkg::*;
  import core_pkg::*;
  import contract_pkg::*;
#(
    parameter int Lanes       = 1,
    parameter int Dividers    = 1,
    parameter int SpongeBytes = 1,
    parameter int Autonomous  = 0
) (
    input logic       clk_i,
    input logic       rst_i,
    input logic       wants_start_i,
    input logic       wants_hash_i,
    input logic       slot_taken_i,
    input logic [1:0] valid_i,        // these two: the link's FIFO, and the sponge's
    input logic [1:0] room_i
);
  localparam bit Wide = Autonomous != 0 && Lanes > 1;

  logic power_on, rst, for_stream, legal, start, busy, rejected, out_of_range;
  logic slot_request, checks_q, could_be_busy_q;
  logic [1:0] pop, push, sinks_q;
  job_t job;

  first_reset u_reset (.clk_i, .rst_o(power_on));
  decoder #(.Autonomous(Autonomous != 0), .Wide(Wide), .SpongeBytes(SpongeBytes)) u_decoder (
      .for_stream_o(for_stream), .job_o(job), .legal_o(legal)
  );

  assign rst = power_on || rst_i;
  assign start = wants_start_i && for_stream && legal && !busy;

  stream_unit #(
      .Lanes(Lanes), .Dividers(Dividers), .SpongeBytes(SpongeBytes), .Autonomous(Autonomous != 0),
      .Wide(Wide)
  ) u_stream (
      .clk_i, .rst_i(rst), .job_i(job), .start_i(start), .busy_o(busy), .rejected_o(rejected),
      .out_of_range_o(out_of_range), .slot_taken_i, .slot_request_o(slot_request),
      .in_valid_i(valid_i[0]), .in_pop_o(pop[0]), .out_room_i(room_i[0]), .out_push_o(push[0]),
      .sponge_start_i(wants_hash_i && (rst || !start && !busy)),
      .sponge_valid_i(valid_i[1]), .sponge_pop_o(pop[1]),
      .sponge_room_i(room_i[1]), .sponge_push_o(push[1])
  );

  always_ff @(posedge clk_i) begin
    could_be_busy_q <= !rst && !rejected && (start || busy);
    if (start) {checks_q, sinks_q} <= {job.checks, job.to_sponge, job.to_output};
  end

  // Once room falls, slots are read for NoticeCycles, and once more if a read was kept waiting.
  // Pushes end DrainCycles after the last of either. At a byte per cycle, that is LatePushes.
  localparam int NoticeCycles = 3;
  localparam int DrainCycles = (LatePushes - NoticeCycles) / 2;

  logic [1:0] reads_on, pushes_on;

  for (genvar i = 0; i < 2; i++) begin : g_fifo
    logic [NoticeCycles-1:0] no_room_q;  // both count cycles in unary
    logic [DrainCycles-1:0] draining_q;
    logic reads, read_late_q;

    assign reads = sinks_q[i] && slot_request && (Autonomous != 0 || !slot_taken_i);
    assign reads_on[i] = reads && read_late_q;
    assign pushes_on[i] = push[i] && draining_q[DrainCycles-1];

    always_ff @(posedge clk_i) begin
      no_room_q <= no_room_q << 1 | 1;
      draining_q <= reads ? '0 : draining_q << 1 | 1;
      if (reads && no_room_q[NoticeCycles-1]) read_late_q <= 1'b1;
      if (rst || room_i[i]) {no_room_q, draining_q, read_late_q} <= '0;
    end
  end

  always_comb begin
    if (!power_on) begin
      busy_only_after_a_start : assert (!busy || could_be_busy_q);
      silent_while_idle : assert (busy || {rejected, out_of_range, pop, push} == 0);
      rejects_only_in_a_check : assert (!rejected || checks_q);
      pops_only_a_waiting_byte : assert ((pop & ~valid_i) == 0);
      stops_reading_without_room : assert (reads_on == 0);
      stops_pushing_without_room : assert (pushes_on == 0);
    end
  end
endmodule
