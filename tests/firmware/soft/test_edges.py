"""The early abort: it refuses only what the full check would, and tells nothing of the secret."""

import random
import struct

import pytest

from latticard.reference import glp
from latticard.toolchain.tables.soft import CHECKED_NOTES, EDGE_NOTES, EDGE_WIDTH
from tests.firmware.soft import slots
from tests.firmware.soft.rig import GROUP, mask_fields, schoolbook, terms
from tests.firmware.soft.slots import CHALLENGE, OK, Slot, key

NOTE = struct.Struct("<BBH")  # soft_edge_note


def edge_masks(k):
    """In the order of their noted values."""
    return [*range(k - EDGE_WIDTH, k), *range(-k, EDGE_WIDTH - k)]


def edges_pass(rig, c, notes):
    packed = b"".join(NOTE.pack(*notes.get(i, (0, 0, 0))) for i in range(EDGE_NOTES))
    packed += bytes([CHECKED_NOTES * NOTE.size])  # the next one
    return rig.call_byte("soft_edges_pass", rig.lend(packed + terms(c)), rig.scratch + len(packed))


@pytest.mark.parametrize(
    "kernel", ["soft_load_lower", "soft_load_upper", "soft_add_and_reduce", "soft_add_and_pack"]
)
def test_each_reader_of_masks_finds_exactly_the_edges(rig, kernel):
    k, edges, cycles = rig.scheme.k, edge_masks(rig.scheme.k), set()
    beside = [k - EDGE_WIDTH - 1, EDGE_WIDTH - k, k - 257, 256 - k, -1, 0]
    rig.put([0] * rig.n)
    groups, noted = rig.n // GROUP, rig.symbol("soft_masks")
    number = {"soft_load_lower": 1, "soft_load_upper": groups - 1}.get(kernel, 2 * groups - 1)
    for place in range(GROUP):
        for y in (*edges[:: EDGE_WIDTH - 1], edges[EDGE_WIDTH], edges[-1], *beside):
            masks = [y if i == place else 300 * i for i in range(GROUP)]
            group = rig.lend(mask_fields(rig, masks))
            rig.poke(noted, bytes(EDGE_NOTES * NOTE.size + 1))
            rig.call(kernel, number, group)
            found = NOTE.unpack(rig.peek(noted, NOTE.size))
            assert found == ((1 << place, edges.index(y), number) if y in edges else (0, 0, number))
            assert rig.peek(noted + EDGE_NOTES * NOTE.size, 1)[0] == NOTE.size * (y in edges)
            cycles.add(rig.last.cycles)
    assert len(cycles) == 1


def test_the_same_number_of_an_edges_values_fail_whatever_the_product(rig):
    scheme, cycles, seen = rig.scheme, set(), set()
    for number, pick in enumerate((min, max)):
        c = glp.challenge_polynomial(scheme, random.Random(number).randbytes(len(CHALLENGE)))
        slots.open_with(rig, key(number))
        products = [p for s in slots.secret(scheme, key(number)) for p in schoolbook(c, s)]
        index = products.index(pick(products))
        seen.add(products[index])
        passes = []
        for value, y in enumerate(edge_masks(scheme.k)):
            note = 1 << index % GROUP, value, index // GROUP
            passes.append(edges_pass(rig, c, {value % CHECKED_NOTES: note}))
            assert passes[-1] == (-scheme.bound <= y + products[index] < scheme.bound)
            cycles.add(rig.last.cycles)
        assert passes.count(0) == 2 * (scheme.k - scheme.bound)
    assert min(seen) < 0 < max(seen) and len(cycles) == 1


def test_the_product_is_right_at_each_field_and_at_the_ends_of_both_polynomials(rig):
    scheme, n = rig.scheme, rig.n
    c = glp.challenge_polynomial(scheme, CHALLENGE)
    slots.open_with(rig, key(1))
    products = [p for s in slots.secret(scheme, key(1)) for p in schoolbook(c, s)]
    for index in (*range(GROUP), n - 1, n, n + 255, n + 256, 2 * n - 1):
        first_to_fail = edge_masks(scheme.k).index(scheme.bound - products[index])
        for value in (first_to_fail - 1, first_to_fail):
            note = 1 << index % GROUP, value, index // GROUP
            assert edges_pass(rig, c, {0: note}) == (value < first_to_fail)


def test_a_group_with_no_edge_or_several_is_left_to_the_full_check(rig):
    c = glp.challenge_polynomial(rig.scheme, CHALLENGE)
    slots.open_with(rig, key(1))
    for fields in (0, 1, 0x80, 0x03, 0x81, 0x60, 0xFF):
        assert edges_pass(rig, c, {3: (fields, EDGE_WIDTH, 0)}) == (fields.bit_count() != 1)


@pytest.mark.long
def test_every_attempt_ends_as_the_references_and_nearly_every_abort_is_early(rig):
    early = []
    for seed in map(key, range(4)):
        slots.open_with(rig, seed)
        for index, found in slots.failures(rig.scheme, seed):
            slots.commit(rig, index)
            assert (slots.respond(rig, Slot.RESPONSE) == OK) == (not any(found))
            early += [rig.last.cycles] * any(found)
    assert len(set(early)) <= 2 and early.count(min(early)) > 0.97 * len(early)
