"""Calls the back end's functions on a simulated chip, and holds each to the calling convention."""

import contextlib
import random
import struct
from pathlib import Path

from latticard.cosim import Simulator
from latticard.reference.packing import pack
from latticard.spec import apdu
from latticard.spec.boards import MCUS
from latticard.spec.schemes.glp import Glp
from latticard.spec.schemes.ml_dsa import MlDsa
from latticard.toolchain import firmware
from latticard.toolchain.recipes import recipe_for
from latticard.toolchain.recipes.recipe import symbol
from latticard.toolchain.tables.soft import LANES

GROUP = 8
PRODUCT_BYTES = 5 * LANES
CALLEE_SAVED = (*range(2, 18), 28, 29)
CALLER_SAVED = (0, *range(18, 28), 30, 31)
FIRST_ARGUMENT = 24
RAM_START = 0x2000
SCRATCH_BYTES = 600  # as in rig.c
CALL_LIMIT = 1 << 31  # cycles at full speed; the rig's chip stays at a sixteenth of that
_HAL = "flash.c", "flash_access.S", "crc16.S", "equal.c", "publish.c"  # for the kept matrix

# By the bits of the modulus, in units of q: the bounds that ntt.h and kernels.h state.
PRODUCT_RANGE = {23: (-2.01, 0.34), 24: (-1, 2)}
FIRST_REACH = {23: 2.6, 24: 1.81}
BLOCK_RANGE = {23: (-1.01, 2.01), 24: (0, 5.01)}


def image(scheme, mcu):
    recipe = recipe_for(scheme, apdu.Path.SOFTWARE)
    sources = firmware.firmware_sources(*recipe.sources, "platform/hash")
    if isinstance(scheme, MlDsa):
        store = (f"platform/objects/{name}.c" for name in ("pages", "matrix_pages"))
        sources += firmware.firmware_sources(*store, *(f"platform/hal/{name}" for name in _HAL))
    generated = firmware.generated_files(scheme, apdu.Path.SOFTWARE, mcu)
    del generated["image.c"], generated["arena.ld"]
    if recipe.parameters:
        address = f"(uint16_t)&{symbol(scheme.name)}_parameters"
        getter = f"uint16_t first_parameters(void) {{ return {address}; }}"
        generated["parameters.c"] = f"{recipe.parameters}\n{getter}\n"
    sources.append(Path(__file__).with_name("rig.c"))
    return firmware.build_elf("firmware-soft", sources, generated, mcu)


@contextlib.contextmanager
def running(scheme):
    """A rig on the smallest chip that holds the scheme."""
    small = isinstance(scheme, Glp) and scheme.ring.n <= 512
    mcu = MCUS["atxmega64a3" if small else "atxmega128a1u"]
    with Simulator(firmware=image(scheme, mcu).elf, mcu=mcu) as simulator:
        yield Rig(simulator, mcu, scheme)


def terms(c):
    """A sparse polynomial as soft_term values."""
    exponents = [i if value > 0 else len(c) + i for i, value in enumerate(c) if value]
    return struct.pack(f"<{len(exponents)}H", *exponents)


def mask_fields(rig, masks):
    """As the key stream has them: each plus k, under whatever bits fill up its 16."""
    k = rig.scheme.k
    return pack([y + k + rig.noise.randrange(0, 1 << 16, 2 * k) for y in masks], 16)


def schoolbook(a, b):
    """The product mod x^n + 1, over the integers. Quick where `a` is sparse."""
    product = [0] * len(b)
    for i, factor in enumerate(a):
        if factor:
            turned = [-value for value in b[len(b) - i :]] + list(b[: len(b) - i])
            product = [total + factor * value for total, value in zip(product, turned, strict=True)]
    return product


class Caller:
    """For any image with rig.c in it."""

    def __init__(self, simulator, mcu, ring):
        simulator.run_until_idle()
        self.symbol, self.peek, self.poke = simulator.symbol, simulator.peek, simulator.poke
        self.simulator, self.mcu = simulator, mcu
        self.ring, self.n, self.q = ring, ring.n, ring.q
        self.scratch = self.symbol("scratch")
        self.noise = random.Random(0)
        self.last = None

    def call(self, name, *arguments):
        """Passes 16-bit arguments, with noise in every other register; returns r25:r24."""
        registers = dict(enumerate(self.noise.randbytes(32))) | {1: 0}
        for i, argument in enumerate(arguments):
            low = FIRST_ARGUMENT - 2 * i
            registers[low + 1], registers[low] = divmod(argument, 256)
        self.last = self.simulator.call(name, registers, limit_cycles=CALL_LIMIT)
        for register in (1, *CALLEE_SAVED):
            assert self.last.registers[register] == registers[register], f"{name}: r{register}"
        return self.last.registers[FIRST_ARGUMENT] | self.last.registers[FIRST_ARGUMENT + 1] << 8

    def call_byte(self, name, *arguments):
        return self.call(name, *arguments) & 0xFF

    def lend(self, data):
        """The address of a copy of the data."""
        self.poke(self.scratch, bytes(data))
        return self.scratch


class Rig(Caller):
    def __init__(self, simulator, mcu, scheme):
        super().__init__(simulator, mcu, scheme.ring)
        self.scheme, self.secret_bytes, self.pairs_bytes = scheme, self.n // 2, self.n + LANES
        self.arena = self.symbol("soft_arena")

    def put(self, values):
        self.poke(self.arena, struct.pack(f"<{len(values)}i", *values))

    def get(self, count=None):
        count = count or self.n
        return list(struct.unpack(f"<{count}i", self.peek(self.arena, 4 * count)))
