"""Each order of steps in glp.h gives the reference's bytes."""

import dataclasses
import random

import pytest

from latticard.reference import glp, glp_compression
from latticard.reference.packing import pack, unpack
from latticard.spec.rings import RINGS
from latticard.spec.schemes.base import DIGEST_BYTES, Tag
from latticard.spec.schemes.glp import GLP_1, Code
from tests.firmware.soft import slots
from tests.firmware.soft.rig import running, schoolbook
from tests.firmware.soft.slots import (
    CHALLENGE,
    MU,
    OK,
    REJECTED,
    Slot,
    image_with_escapes,
    key,
    masks,
    secret,
    step,
)

SEED = key(1)


def check_plain_attempts(rig):
    scheme, outcomes, number = rig.scheme, set(), 0
    while len(outcomes) < 2 or number < 6:
        seed, index = key(100 + number), (255 - 37 * number) % 256
        challenge = random.Random(200 + number).randbytes(scheme.challenge_bytes)
        slots.open_with(rig, seed)
        slots.commit(rig, index)
        y = masks(scheme, index)
        u = pack(glp.image(scheme, y), scheme.ring.bits)
        assert slots.read(rig, Slot.IMAGE, len(u)) == u
        slots.commit_plainly(rig, index)
        assert slots.read_exported(rig, len(u)) == u
        z = glp.respond(scheme, secret(scheme, seed), y, challenge)
        assert slots.respond(rig, Slot.RESPONSE, challenge) == (REJECTED if z is None else OK)
        if z is not None:
            packed = pack([value + scheme.bound for value in z[0] + z[1]], scheme.mask_bits)
            assert slots.read(rig, Slot.RESPONSE, len(packed)) == packed
        outcomes.add(z is None)
        number += 1


def check_signing_and_verifying(rig):
    scheme, s = rig.scheme, secret(rig.scheme, SEED)
    slots.open_with(rig, SEED)
    slots.write(rig, Slot.MESSAGE, MU)
    for index in range(scheme.max_attempts):
        signature = glp_compression.try_to_sign(scheme, s, masks(scheme, index), MU)
        assert slots.try_to_sign(rig, index)[0] == (signature is not None)
        if signature and index > 0:
            break
    assert slots.read(rig, Slot.SIGNATURE, len(signature)) == signature
    assert slots.recover(rig, signature, glp.image(scheme, s)) == OK
    step(rig, "glp_hash", Slot.CHALLENGE, Tag.CHALLENGE)
    assert signature.startswith(slots.read(rig, Slot.CHALLENGE, scheme.challenge_bytes))


def test_plain_attempts_equal_the_reference(rig):
    check_plain_attempts(rig)


def test_a_signature_equals_the_reference_and_verifies(rig):
    check_signing_and_verifying(rig)


def test_the_kernels_follow_the_ring_and_the_weight():
    changes = {"ring": RINGS["ml-dsa-44"], "challenge_weight": 16, "challenge_bytes": 10}
    with running(dataclasses.replace(GLP_1, **changes)) as rig:
        check_plain_attempts(rig)
        check_signing_and_verifying(rig)


def test_the_public_key_equals_the_schoolbook_product(rig):
    slots.open_with(rig, SEED)
    s1, s2 = secret(rig.scheme, SEED)
    product = schoolbook(s1, glp.system_polynomial(rig.scheme))
    t = pack([(p + s) % rig.q for p, s in zip(product, s2, strict=True)], rig.ring.bits)
    step(rig, "glp_commit", Slot.SECRET)
    assert slots.read(rig, Slot.IMAGE, len(t)) == t


@pytest.mark.parametrize("answers", [True, False])
def test_a_digest_attempt_equals_the_reference(rig, answers):
    scheme, index = rig.scheme, slots.index_that(answers, rig.scheme, SEED)
    slots.open_with(rig, SEED)
    slots.commit(rig, index)
    step(rig, "glp_hash", Slot.DIGEST, Tag.COMMITMENT)
    digest = glp_compression.commitment_digest(scheme, glp.image(scheme, masks(scheme, index)))
    assert slots.read(rig, Slot.DIGEST, DIGEST_BYTES) == digest
    assert slots.respond(rig, Slot.SHORT_RESPONSE) == (OK if answers else REJECTED)
    if answers:
        expected = slots.short_response(scheme, SEED, index)
        assert slots.read(rig, Slot.SHORT_RESPONSE, len(expected)) == expected


def respond_against(rig, index, u, z):
    """Compresses a real response against a planted image. True if that is answered."""
    step(rig, "glp_sample_masks", rig.lend(slots.MASK_KEY), 0, index)
    rig.poke(rig.arena, pack(u, 24))
    z2 = glp_compression.compress(rig.scheme, u, z[1])
    assert slots.respond(rig, Slot.SHORT_RESPONSE) == (REJECTED if z2 is None else OK)
    if z2 is not None:
        expected = glp_compression.encode(rig.scheme, (z[0], z2))
        assert slots.read(rig, Slot.SHORT_RESPONSE, len(expected)) == expected
    return z2 is not None


def test_exactly_the_allowed_escapes_pass(rig):
    scheme, most = rig.scheme, rig.scheme.max_escapes
    index = slots.index_that(True, scheme, SEED)
    z = glp.respond(scheme, secret(scheme, SEED), masks(scheme, index), CHALLENGE)
    slots.open_with(rig, SEED)
    for count in (0, 1, most, most + 1, 128, rig.n):
        for places in (range(count), range(rig.n - count, rig.n), range(0, 9 * count, 9)):
            u = image_with_escapes(rig, z[1], places)
            assert respond_against(rig, index, u, z) == (count <= most)


def response_with(scheme, wanted):
    """A seed, an index and their response, whose z2 has this value away from its ends."""
    reach = 4  # the usual size of a coefficient of s * c
    for index in range(256):
        y = masks(scheme, index)
        near = any(abs(value - wanted) <= reach for value in y[1][1:-1])
        if near and max(map(abs, y[0] + y[1])) <= scheme.bound + reach:
            for seed in map(key, range(400, 420)):
                z = glp.respond(scheme, secret(scheme, seed), y, CHALLENGE)
                if z and wanted in z[1][1:-1]:
                    return seed, index, z
    raise AssertionError("no such response")


@pytest.mark.parametrize("multiple", [0, -1])
def test_an_escape_worth_zero_or_the_bound_takes_the_short_code_but_counts(rig, multiple):
    wanted = multiple * rig.scheme.bound
    seed, index, z = response_with(rig.scheme, wanted)
    place = z[1].index(wanted, 1)
    others = [i for i in range(rig.n) if i != place][: rig.scheme.max_escapes]
    slots.open_with(rig, seed)
    assert respond_against(rig, index, image_with_escapes(rig, z[1], {0, place, rig.n - 1}), z)
    assert not respond_against(rig, index, image_with_escapes(rig, z[1], {place, *others}), z)


def extreme_signature(rig, generator):
    bound = rig.scheme.bound
    z1 = generator.choices((-bound, bound, 0, 1), k=rig.n)
    z2 = generator.choices((-bound, bound, 0), k=rig.n)
    for place in (0, rig.n - 1, *generator.sample(range(rig.n), rig.scheme.max_escapes - 2)):
        z2[place] = generator.choice((1 - bound, -1, bound - 1))
    return z1, z2


@pytest.mark.parametrize("challenge", [bytes(20), b"\xff" * 20, CHALLENGE], ids=bytes.hex)
def test_recovery_holds_at_the_closed_bounds_and_keeps_the_secret(rig, challenge):
    generator = random.Random(challenge)
    z = extreme_signature(rig, generator)
    t = generator.choices((rig.q - 1, rig.q - 1, rig.q - 1, 0, rig.q // 3), k=rig.n)
    slots.open_with(rig, SEED)
    stored = rig.peek(rig.symbol("soft_secret"), rig.secret_bytes)
    assert slots.recover(rig, challenge + glp_compression.encode(rig.scheme, z), t) == OK
    assert unpack(rig.peek(rig.arena, 3 * rig.n), 24) == glp.recover(rig.scheme, t, challenge, z)
    assert rig.peek(rig.symbol("soft_secret"), rig.secret_bytes) == stored


@pytest.mark.parametrize("place", [0, 3, -1])
def test_recovery_rejects_z1_or_t_just_out_of_range(rig, place):
    def status(z1_value, t_value):
        z1, t = [0] * rig.n, [0] * rig.n
        z1[place], t[place] = z1_value, t_value
        signature = CHALLENGE + glp_compression.encode(rig.scheme, (z1, [0] * rig.n))
        return slots.recover(rig, signature, t)

    assert status(rig.scheme.bound + 1, 0) == status(0, rig.q) == REJECTED
    assert status(rig.scheme.bound, rig.q - 1) == OK


def test_codes_beyond_the_last_escape_slot_add_nothing(rig):
    scheme, zeros = rig.scheme, [0] * rig.n
    signature = CHALLENGE + pack([scheme.bound] * rig.n, scheme.mask_bits)
    signature += pack([Code.ESCAPE] * rig.n, 2)
    assert slots.recover(rig, signature.ljust(scheme.signature_bytes, b"\xff"), zeros) == OK
    assert not any(unpack(rig.peek(rig.arena, 3 * rig.n), 24)[scheme.max_escapes :])
