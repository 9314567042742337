"""The CPU computes what simavr's does."""

import random

import pytest

from latticard.cosim.elf import RAM_START
from latticard.spec import apdu
from latticard.spec.schemes import SCHEMES
from latticard.toolchain.firmware import build_firmware
from tests.sim.oracle import twins
from tests.sim.programs import A3, assemble, compile_c, pair
from tests.sim.streams import stream

EDGES = (0x00, 0x01, 0x0F, 0x10, 0x7F, 0x80, 0x81, 0xFE, 0xFF)
BINARY = ("add", "adc", "sub", "sbc", "cp", "cpc", "and", "or", "eor")
PRODUCTS = ("mul", "muls", "mulsu", "fmul", "fmuls", "fmulsu")
UNARY = ("com", "neg", "swap", "inc", "dec", "asr", "lsr", "ror")
OPERATIONS = {
    **{op: f"{op} r16, r17" for op in BINARY},
    **{op: f"{op} r16, r17 $ movw r16, r0" for op in PRODUCTS},
    **{op: f"{op} r16" for op in UNARY},
    **{op: f"movw r24, r16 $ {op} r24, 33 $ movw r16, r24" for op in ("adiw", "sbiw")},
}
# For every first operand, with all flags but I clear and then set; the second operand is in r21.
SWEEP = f"""
    ldi XH, hi8({RAM_START})
1:  movw r16, r20 $ out SREG, r22
    {{}}
    in r18, SREG $ st X+, r16 $ st X+, r17 $ st X+, r18
    inc r20 $ brne 1b
    ldi r18, 0x7F $ eor r22, r18 $ brne 1b
"""
GROUPS = 64  # of a polynomial's masks


def random_registers(rng):
    return {number: rng.choice([*EDGES, *rng.randbytes(9)]) for number in range(32)}


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.long) for n in range(8, 200))]
)
def test_random_instruction_streams(seed):
    rng = random.Random(seed)
    with twins(assemble(stream(seed))) as both:
        for _ in range(25):
            both.agree("stream", random_registers(rng), rng.randbytes(A3.ram_bytes))


@pytest.mark.parametrize("op", OPERATIONS)
def test_arithmetic_on_every_pair_of_operands(op):
    elf = assemble({f"sweep_{name}": SWEEP.format(text) for name, text in OPERATIONS.items()})
    with twins(elf) as both:
        for second in [0] if op in UNARY else range(256):
            assert any(both.agree(f"sweep_{op}", {21: second}, bytes(A3.ram_bytes))[:-2])


def test_the_kernels_of_the_software_path():
    rng = random.Random(1)
    with twins(build_firmware(SCHEMES["glp-1"], apdu.Path.SOFTWARE, A3).elf) as both:
        arena, at = both.symbol("soft_arena"), both.symbol
        masks = {24: 0} | pair(22, arena + 2048)  # a group of fields, behind the coefficients
        calls = {
            "soft_forward_level": pair(24, at("soft_forward_twiddles")) | {22: 4},
            "soft_inverse_level": pair(24, at("soft_inverse_twiddles")) | {22: 4},
            "soft_multiply_blocks": pair(24, at("soft_a_blocks")),
            "soft_load_lower": masks,
            "soft_load_upper": masks | {24: GROUPS // 2},
            "soft_add_and_reduce": masks | {24: GROUPS},
            "soft_add_and_pack": masks | {24: GROUPS},
            "soft_add_and_check": pair(24, arena) | pair(22, arena + 256) | pair(20, arena + 512),
        }
        for name, arguments in calls.items():
            ram = rng.randbytes(A3.ram_bytes)
            after = both.agree(name, random_registers(rng) | {1: 0} | arguments, ram)
            assert after[: arena + 64 - RAM_START] != ram[: arena + 64 - RAM_START], name


def test_compiled_division_and_floating_point():
    source = """
        volatile int64_t wide[4]; volatile float real[4];
        void work(void) {
            wide[2] = wide[0] / (wide[1] >> 20 | 1); wide[3] = wide[0] * wide[1];
            real[2] = __builtin_sqrtf(real[0]) / real[1]; real[3] = real[0] * real[1] - wide[0];
        }
    """
    rng = random.Random(2)
    with twins(compile_c("", source)) as both:
        for _ in range(100):
            both.agree("work", {}, rng.randbytes(A3.ram_bytes))
