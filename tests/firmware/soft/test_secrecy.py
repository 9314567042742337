"""No time depends on a secret, no secret outlives its use, and the budgets hold."""

import itertools

import pytest

from latticard.cosim.elf import read_elf
from latticard.reference import glp
from latticard.reference.packing import pack
from latticard.spec.schemes.base import DIGEST_BYTES, Tag
from latticard.toolchain.tables.soft import EDGE_NOTES
from tests.firmware.soft import slots
from tests.firmware.soft.rig import (
    CALLER_SAVED,
    GROUP,
    PRODUCT_BYTES,
    RAM_START,
    SCRATCH_BYTES,
    image,
)
from tests.firmware.soft.slots import CHALLENGE, KEY_BYTES, MU, OK, REJECTED, Slot, key, step

SEED = key(1)
MASK_SOURCE_BYTES = KEY_BYTES + 2 + 4 * EDGE_NOTES + 1
BOTH_RESPONSES = pytest.mark.parametrize(
    "slot", [Slot.RESPONSE, Slot.SHORT_RESPONSE], ids=["plain", "short"]
)

STATIC_BUDGET = {"glp-1": 3130, "glp-2": 6330}
ATTEMPT_BUDGET = {"glp-1": 650_000, "glp-2": 1_450_000}
SIGNATURE_BUDGET = {"glp-1": 8_500_000, "glp-2": 17_000_000}


def response_bytes(rig):
    return 2 * rig.n * rig.scheme.mask_bits // 8


def arena_bytes(rig):
    return response_bytes(rig) + rig.pairs_bytes + PRODUCT_BYTES + 2 * GROUP


def residue(rig, public_bytes):
    """What the arena holds after its public part."""
    return rig.peek(rig.arena + public_bytes, arena_bytes(rig) - public_bytes)


def mask_source(rig):
    return rig.peek(rig.symbol("soft_masks"), MASK_SOURCE_BYTES)


def begin_attempt(rig, answers, seed=SEED):
    return slots.open_with(rig, seed), slots.commit(
        rig, slots.index_that(answers, rig.scheme, seed)
    )


def test_cycle_counts_do_not_depend_on_the_secret_or_the_masks(rig):
    def counts(seed):
        yield from begin_attempt(rig, True, seed)
        yield step(rig, "glp_hash", Slot.DIGEST, Tag.COMMITMENT)
        yield step(rig, "glp_hash", Slot.CHALLENGE, Tag.CHALLENGE)
        yield step(rig, "glp_export", Slot.IMAGE)
        assert slots.respond(rig, Slot.RESPONSE) == OK
        yield rig.last.cycles
        yield step(rig, "glp_commit", Slot.SECRET)
        yield slots.commit_plainly(rig, seed[0])

    assert len({tuple(counts(key(number))) for number in range(300, 304)}) == 1


def test_an_aborted_signature_takes_one_time_for_any_secret_masks_and_challenge(rig):
    counts = []
    for index in range(8):
        slots.open_with(rig, key(300 + index))
        slots.write(rig, Slot.MESSAGE, bytes([index]) + MU[1:])
        passed, cycles = slots.try_to_sign(rig, index)
        counts += [cycles] * (not passed)
    assert len(counts) >= 4 and len(set(counts)) == 1


def test_a_short_response_takes_a_time_that_only_its_escapes_change(rig):
    counts = set()
    for seed in map(key, range(300, 304)):
        index = slots.index_that(True, rig.scheme, seed)
        pair = slots.secret(rig.scheme, seed), slots.masks(rig.scheme, index)
        z2 = glp.respond(rig.scheme, *pair, CHALLENGE)[1]
        slots.open_with(rig, seed)
        slots.commit(rig, index)
        rig.poke(rig.arena, pack(slots.image_with_escapes(rig, z2, {5, 100}), 24))
        assert slots.respond(rig, Slot.SHORT_RESPONSE) == OK
        counts.add(rig.last.cycles)
    assert len(counts) == 1


@BOTH_RESPONSES
def test_a_late_abort_takes_one_time_wherever_and_however_it_fails(rig, slot):
    """Without a commitment no edge is noted, so each of these reaches the full check."""
    counts, sides = set(), set()
    slots.open_with(rig, SEED)
    for index, found in itertools.islice(slots.failures(rig.scheme, SEED), 24):
        slots.sample_masks(rig, index)
        if any(found):
            rig.poke(rig.arena, pack([rig.noise.randrange(rig.q) for _ in range(rig.n)], 24))
            sides |= {(p, first[1]) for p, first in enumerate(found) if first}
        elif slot is Slot.SHORT_RESPONSE:  # nothing but escapes
            rig.poke(rig.arena, pack([rig.q // 2] * rig.n, 24))
        else:
            continue
        assert slots.respond(rig, slot) == REJECTED
        counts.add(rig.last.cycles)
    assert len(counts) == 1 and len(sides) == 4


def test_a_commitment_and_its_hash_leave_only_the_image_and_the_digest(rig):
    begin_attempt(rig, True)
    assert not any(residue(rig, 3 * rig.n))
    step(rig, "glp_hash", Slot.DIGEST, Tag.COMMITMENT)
    assert residue(rig, 3 * rig.n).strip(b"\0") == slots.read(rig, Slot.DIGEST, DIGEST_BYTES).strip(
        b"\0"
    )


def test_a_plain_commitment_leaves_only_its_bytes(rig):
    slots.open_with(rig, SEED)
    slots.commit_plainly(rig, 0)
    assert not any(residue(rig, rig.n * rig.ring.bits // 8))


@BOTH_RESPONSES
@pytest.mark.parametrize("answers", [True, False])
def test_a_response_wipes_the_masks_and_an_abort_wipes_the_response(rig, answers, slot):
    begin_attempt(rig, answers)
    assert slots.respond(rig, slot) == (OK if answers else REJECTED)
    public = response_bytes(rig) if slot is Slot.RESPONSE else rig.scheme.signature_bytes
    left = residue(rig, public if answers else 0)
    if not answers and slot is Slot.RESPONSE:  # both of these have crossed the link
        left = left[3 * rig.n :].replace(CHALLENGE, b"")
    assert not any(left + mask_source(rig))
    assert not any(rig.last.registers[r] for r in CALLER_SAVED if r != 24)


def test_only_the_message_outlives_an_aborted_signature(rig):
    slots.open_with(rig, SEED)
    slots.write(rig, Slot.MESSAGE, MU)
    assert not all(slots.try_to_sign(rig, index)[0] for index in range(9))
    assert residue(rig, 0).strip(b"\0") == MU


@pytest.mark.parametrize(("name", "keeps_secret"), [("glp_discard", True), ("glp_close", False)])
def test_only_the_secret_outlives_a_discard_and_nothing_a_close(rig, name, keeps_secret):
    begin_attempt(rig, True)
    slots.write(rig, Slot.MESSAGE, MU)
    stored = rig.peek(rig.symbol("soft_secret"), rig.secret_bytes)
    assert any(stored)
    rig.call(name)
    assert not any(residue(rig, 0) + mask_source(rig))
    expected = stored if keeps_secret else bytes(rig.secret_bytes)
    assert rig.peek(rig.symbol("soft_secret"), rig.secret_bytes) == expected


def test_nothing_in_ram_or_a_register_depends_on_a_secret_after_its_use(rig):
    """The stack included: after each step, all but the slots is the same for any secret."""
    owned = {
        "soft_arena": arena_bytes(rig),
        "soft_secret": rig.secret_bytes,
        "soft_masks": MASK_SOURCE_BYTES,
        "stream_block": 2,  # follows the attempt's index
    }

    def trace():
        ram = bytearray(rig.peek(RAM_START, rig.mcu.ram_bytes))
        for name, length in owned.items():
            start = rig.symbol(name) - RAM_START
            ram[start : start + length] = bytes(length)
        return bytes(ram), rig.last.registers

    def traces(seed):
        index = slots.index_that(True, rig.scheme, seed)
        rig.noise.seed(0)
        slots.open_with(rig, seed)
        yield trace()
        step(rig, "glp_commit", Slot.SECRET)
        yield trace()
        slots.commit_plainly(rig, index)
        yield trace()
        for slot in (Slot.SHORT_RESPONSE, Slot.RESPONSE):
            slots.commit(rig, index)
            yield trace()
            step(rig, "glp_hash", Slot.DIGEST, Tag.COMMITMENT)
            yield trace()
            assert slots.respond(rig, slot) == OK
            yield trace()

    _, *runs = (tuple(traces(key(number))) for number in range(300, 304))  # the first evens out
    assert len(set(runs)) == 1


def test_the_back_end_keeps_to_its_ram_budget(rig):
    begin_attempt(rig, True)
    step(rig, "glp_hash", Slot.DIGEST, Tag.COMMITMENT)
    slots.respond(rig, Slot.SHORT_RESPONSE)
    signature = slots.read(rig, Slot.SIGNATURE, rig.scheme.signature_bytes)
    assert slots.recover(rig, signature, [1] * rig.n) == OK
    static = read_elf(image(rig.scheme, rig.mcu).elf, rig.mcu).static_end - RAM_START
    assert static - SCRATCH_BYTES <= STATIC_BUDGET[rig.scheme.name]
    assert rig.simulator.ram_bytes() - static <= 130


def test_a_plain_attempt_keeps_to_its_cycle_budget(rig):
    def cost(answers):
        slots.open_with(rig, SEED)
        cycles = slots.commit_plainly(rig, slots.index_that(answers, rig.scheme, SEED))
        assert slots.respond(rig, Slot.RESPONSE) == (OK if answers else REJECTED)
        return cycles + rig.last.cycles

    success = rig.scheme.success_probability
    assert success * cost(True) + (1 - success) * cost(False) < ATTEMPT_BUDGET[rig.scheme.name]


def test_a_signature_keeps_to_its_cycle_budget(rig):
    slots.open_with(rig, SEED)
    slots.write(rig, Slot.MESSAGE, MU)
    cycles = {True: [], False: []}
    for index in range(256):
        passed, spent = slots.try_to_sign(rig, index)
        cycles[passed].append(spent)
        if cycles[True] and len(cycles[False]) >= 8:
            break
    aborts = 1 / rig.scheme.compressed_success_probability - 1
    expected = cycles[True][0] + aborts * sum(cycles[False]) / len(cycles[False])
    assert expected < SIGNATURE_BUDGET[rig.scheme.name]
