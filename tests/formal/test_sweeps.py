"""What no solver here reaches, simulated for every case instead."""

import re
import subprocess

import pytest

from latticard.spec.isa import MAX_LOG_N, MIN_LOG_N, Opcode
from latticard.toolchain import tools
from tests.formal.sources import HERE, Edit, copy_sources

BUGS = {
    "a level starts before the last is written": (
        "ring_sweep",
        "u_acc.g_bank[",
        Edit("ring_schedule.sv", "OverlapFromN = 4 * Lanes", "OverlapFromN = 1 * Lanes"),
    ),
    "a load writes a slot": (
        "ring_sweep",
        "one_slot_access",
        Edit("ring_schedule.sv", "<= opcode_i != OpStore;", "<= opcode_i == OpStore;"),
    ),
    "the schedule never ends": (
        "ring_sweep",
        "finishes",
        Edit("ring_schedule.sv", "if (!in_flight_i) draining_q <= 1'b0;", ""),
    ),
    "a carry between partial products is lost": (
        "product_sweep",
        "multiplies",
        Edit("montgomery_mul.sv", "{1'b0, middle}", "{2'b0, middle[Bits-1:0]}"),
    ),
}


def sweep(folder, top, *edits, options=()):
    """Returns what it printed."""
    files = copy_sources(folder, *edits)
    packages = [name for name in files if name.endswith("_pkg.sv")]
    tools.run(
        [
            *(
                tools.find("verilator"),
                "--cc",
                "--exe",
                "--build",
                "--assert",
                "--prefix",
                "Vsweep",
            ),
            *("--x-initial", "unique", "--output-split", "0", "-MAKEFLAGS", "OPT_GLOBAL=-O0"),
            *("-y", ".", *options, *packages, f"{top}.sv", "--top-module", top, HERE / "sweep.cpp"),
        ],
        cwd=folder,
    )
    done = subprocess.run([folder / "obj_dir/Vsweep"], capture_output=True, text=True, timeout=3600)
    return done.stdout + done.stderr


@pytest.mark.long
def test_the_product_is_right_for_every_modulus_and_pair(tmp_path):
    digit_bits = 3
    pairs = sum(q * q for q in range(1, 8**digit_bits, 2**digit_bits))
    output = sweep(tmp_path, "product_sweep", options=[f"-GDigitBits={digit_bits}"])
    assert f"checked {pairs}\n" in output


@pytest.mark.long
def test_every_ring_schedule_ends_and_never_reads_what_it_writes(tmp_path):
    opcodes = Opcode.SCALE - Opcode.TWIDDLES + 1
    builds = accumulator_choices = 4
    schedules = builds * (MAX_LOG_N - MIN_LOG_N + 1) * opcodes * accumulator_choices
    output = sweep(tmp_path, "ring_sweep", options=["-MAKEFLAGS", "OPT_FAST=-O0"])
    assert f"checked {schedules}\n" in output


@pytest.mark.long
@pytest.mark.parametrize("bug", BUGS)
def test_a_sweep_finds_a_planted_bug(tmp_path, bug):
    top, assertion, edit = BUGS[bug]
    assert re.search(f"Assertion failed in .*{re.escape(assertion)}", sweep(tmp_path, top, edit))
