// The sequencer under any program, any stop and any WIPE, with units that take any time.
// The link and the units keep to what their own proofs establish.
module sequencer_proof
  import spec_pkg::*;
  import core_pkg::*;
#(
    parameter int LogCapacity = 12,
    parameter int Autonomous  = 0    // 1: the ring unit stands for ring_queue, too
) (
    input logic       clk_i,
    input logic       wipe_i,
    input logic       stop_i,
    input logic       wants_run_i,
    input logic [3:0] wants_write_i,
    input pc_t        address_i,
    input logic       ring_finishes_i,
    input logic       stream_finishes_i,
    input logic       wants_rejection_i
);
  localparam int WipeSlots = 2 ** (LogCapacity - MaxLogN);
  localparam int RingPlaces = Autonomous != 0 ? QueuedRingInstructions : 1;
  localparam int InstructionCycles = 12;  // the most that one takes while no unit is busy

  logic power_on, rst, run, busy, illegal, units_reset, hash_start;
  logic ring_start, ring_busy, stream_start, stream_busy_q, checks_q, rejects;
  pending_t pending_q;
  settings_t settings;
  job_t job;
  opcode_e opcode;
  operands_t operands;

  first_reset #(.Cycles(4)) u_reset (.clk_i, .rst_o(power_on));

  assign rst = power_on || wipe_i;
  assign ring_busy = pending_q != 0;
  assign run = wants_run_i && !busy;
  assign rejects = wants_rejection_i && stream_busy_q && checks_q;

  sequencer #(.LogCapacity(LogCapacity), .Autonomous(Autonomous != 0)) u_sequencer (
      .clk_i, .rst_i(rst), .stop_i, .program_write_i(busy ? '0 : wants_write_i), .address_i,
      .run_i(run), .busy_o(busy), .illegal_o(illegal), .units_reset_o(units_reset),
      .settings_o(settings), .job_o(job), .opcode_o(opcode), .operands_o(operands),
      .ring_start_o(ring_start), .ring_busy_i(ring_busy), .ring_pending_i(pending_q),
      .returned_i('0), .hash_start_o(hash_start),
      .stream_start_o(stream_start), .stream_busy_i(stream_busy_q), .stream_rejected_i(rejects)
  );

  always_ff @(posedge clk_i) begin
    pending_q <= pending_q + pending_t'(ring_start) - pending_t'(ring_busy && ring_finishes_i);
    stream_busy_q <= !rejects && (stream_start || stream_busy_q && !stream_finishes_i);
    if (stream_start) checks_q <= job.checks;
    if (power_on || units_reset) {pending_q, stream_busy_q} <= '0;
  end

  // proofs.py lets the wipe's program be any, but like the real one it can end only at END.
  if (Autonomous != 0) begin : g_any_wipe
    always_comb assume (u_sequencer.wipe.opcode != OpReturn);
  end

  // All that the properties see of the inside: the program memory's read port.
  logic fetch;
  pc_t  fetch_address;

  assign fetch = u_sequencer.u_program.read_i;
  assign fetch_address = u_sequencer.u_program.read_address_i;

  logic wiping_q, stopped_q, fetched_q, could_start_q;
  logic [$bits(pc_t):0] last_address_q;  // ProgramWords after the fetch that finds no more
  logic [$clog2(InstructionCycles):0] dawdled_q;
  logic [$bits(ring_t)+$bits(opcode)+$bits(operands)-1:0] ring_job, ring_job_q;

  // The queue keeps its own copy of an instruction.
  assign ring_job = {settings.ring, Autonomous != 0 ? '0 : {opcode, operands}};

  always_ff @(posedge clk_i) begin
    wiping_q <= rst || wiping_q && busy;
    stopped_q <= stop_i && !rst && !(wiping_q && busy);
    could_start_q <= rst || run || busy;
    ring_job_q <= ring_job;
    dawdled_q <= dawdled_q + 1'b1;
    if (rst || !busy || illegal || fetch || ring_busy || stream_busy_q) dawdled_q <= '0;
    if (fetch) last_address_q <= fetched_q ? last_address_q + 1'b1 : {1'b0, fetch_address};
    fetched_q <= !rst && busy && (fetch || fetched_q);
  end

  always_comb begin
    if (!power_on) begin
      stop_ends_any_program : assert (!stopped_q || !busy && !illegal && units_reset);
      stays_idle : assert (!busy || could_start_q);
      idle_units_rest :
      assert (busy || units_reset || !(ring_start || ring_busy || stream_start || stream_busy_q));
      program_only_moves_on :
      assert (Autonomous != 0 || !(fetch && fetched_q) || int'(last_address_q) < ProgramWords
              && fetch_address == pc_t'(last_address_q) + 1'b1);
      waits_only_for_units : assert (int'(dawdled_q) < InstructionCycles);
      wipe_runs_to_its_end :
      assert (!wiping_q || !illegal
              && (busy || opcode == OpEnd && last_address_q > WipeStores + WipeSlots));
      if (!units_reset) begin
        starts_idle_units :
        assert (!(ring_start && int'(pending_q) >= RingPlaces || stream_start && stream_busy_q));
        hashes_between_jobs : assert (!(hash_start && (stream_start || stream_busy_q)));
        nothing_passes_a_check : assert (!(stream_busy_q && checks_q && ring_start));
        ring_keeps_its_instruction :
        assert (!(ring_start || ring_busy) || ring_job_q == ring_job);
      end
    end
  end
endmodule
