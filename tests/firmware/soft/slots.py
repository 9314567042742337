"""glp.h as a scheme uses it, and what the reference expects of it."""

import itertools
import random
from enum import IntEnum

from latticard.reference import glp, glp_compression
from latticard.reference.keystream import aes_stream, ternary
from latticard.reference.packing import pack
from latticard.spec.schemes.base import MU_BYTES, Tag
from tests.firmware.soft.rig import schoolbook

OK, REJECTED = 0, 1
Slot = IntEnum(
    "Slot",
    "SECRET MASKS IMAGE PUBLIC MESSAGE DIGEST CHALLENGE RESPONSE SHORT_RESPONSE SIGNATURE",
    start=0,
)
CHALLENGE = bytes(range(7, 247, 12))
MU = bytes(range(100, 100 + MU_BYTES))
KEY_BYTES = 16
PIECES = (256, 1, 7, 8, 255, 9)


def key(number):
    return random.Random(number).randbytes(KEY_BYTES)


MASK_KEY = key(0)


def secret(scheme, seed):
    values = ternary(aes_stream(seed, 0, scheme.ring.n))
    return values[: scheme.ring.n], values[scheme.ring.n :]


def masks(scheme, index):
    return glp.expand_masks(scheme, aes_stream, MASK_KEY, index)


def failures(scheme, seed):
    """For each index under CHALLENGE: where z1 and z2 first fail, and whether too high."""
    c = glp.challenge_polynomial(scheme, CHALLENGE)
    products = [schoolbook(c, s) for s in secret(scheme, seed)]

    def first(product, y):
        z = map(int.__add__, product, y)
        return next(
            ((i, v > 0) for i, v in enumerate(z) if not -scheme.bound <= v < scheme.bound), None
        )

    return ((index, list(map(first, products, masks(scheme, index)))) for index in range(256))


def index_that(answers, scheme, seed):
    return next(index for index, found in failures(scheme, seed) if any(found) != answers)


def step(rig, name, *arguments):
    """A step that must succeed; returns its cycles."""
    assert rig.call_byte(name, *arguments) == OK, name
    return rig.last.cycles


def open_with(rig, seed):
    step(rig, "glp_open")
    cycles = step(rig, "glp_sample_secret", rig.lend(seed))
    rig.lend(bytes(KEY_BYTES))
    return cycles


def sample_masks(rig, index):
    cycles = step(rig, "glp_sample_masks", rig.lend(MASK_KEY), 0, index)
    rig.lend(bytes(KEY_BYTES))
    return cycles


def commit(rig, index):
    return sample_masks(rig, index) + step(rig, "glp_commit", Slot.MASKS)


def commit_plainly(rig, index):
    return sample_masks(rig, index) + step(rig, "glp_export_commitment")


def spans(length, sizes=PIECES):
    start = 0
    for size in itertools.cycle(sizes):
        if start >= length:
            return
        yield start, min(size, length - start)
        start += size


def read(rig, slot, length):
    step(rig, "glp_export", slot)
    return read_exported(rig, length)


def read_exported(rig, length):
    data = b""
    for _, size in spans(length):
        step(rig, "glp_read", rig.scratch, size)
        data += rig.peek(rig.scratch, size)
    return data


def write(rig, slot, data):
    return step(rig, "glp_import", slot) + sum(
        step(rig, "glp_write", rig.lend(data[start : start + size]), size)
        for start, size in spans(len(data))
    )


def respond(rig, slot, challenge=CHALLENGE):
    write(rig, Slot.CHALLENGE, challenge)
    return rig.call_byte("glp_respond", slot)


def try_to_sign(rig, index):
    """Whether the attempt passed, and its cycles."""
    cycles = commit(rig, index) + step(rig, "glp_hash", Slot.CHALLENGE, Tag.CHALLENGE)
    return rig.call_byte("glp_respond", Slot.SIGNATURE) == OK, cycles + rig.last.cycles


def recover(rig, signature, t):
    """The status of glp_recover."""
    write(rig, Slot.MESSAGE, MU)
    write(rig, Slot.SIGNATURE, signature)
    write(rig, Slot.PUBLIC, pack(t, rig.ring.bits))
    return rig.call_byte("glp_recover")


def short_response(scheme, seed, index):
    z = glp_compression.respond_short(scheme, secret(scheme, seed), masks(scheme, index), CHALLENGE)
    return z and glp_compression.encode(scheme, z)


def image_with_escapes(rig, z2, places):
    return [(z + (rig.q // 2 if i in places else 1000 * i)) % rig.q for i, z in enumerate(z2)]
