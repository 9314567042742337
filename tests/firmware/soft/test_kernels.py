"""Each kernel alone, at the edges of the bounds that kernels.h states."""

import random

import pytest

from latticard.reference import glp, glp_compression
from latticard.reference.packing import pack, unpack
from latticard.spec.schemes.glp import Code
from latticard.toolchain.tables import soft
from latticard.toolchain.tables.soft import BLOCK, LANES, WIDTHS, splits
from tests.firmware.soft.rig import (
    BLOCK_RANGE,
    FIRST_REACH,
    GROUP,
    PRODUCT_BYTES,
    PRODUCT_RANGE,
    mask_fields,
    schoolbook,
    terms,
)

TWIDDLE_BYTES = 9
BIAS = 35  # of a sparse product: five batches, each starting from seven


def edgy(rig, generator, low, high, count=None):
    """Values in [low, high): its ends, those that fold to all ones or to zero, and any."""
    bits = rig.ring.bits
    radix = 1 << bits

    def value():
        anywhere = generator.randrange(low, high)
        step = anywhere >> bits << bits
        to_radix = step + radix - (step >> bits) * (radix - rig.q)
        all_ones = step + radix - 1 - (step >> bits) * (radix - rig.q) % (1 << 16)
        choices = [
            low,
            high - 1,
            anywhere,
            anywhere,
            step,
            step - 1,
            all_ones,
            to_radix,
            to_radix - 1,
        ]
        return min(max(generator.choice(choices), low), high - 1)

    return [value() for _ in range(count or rig.n)]


def butterflies(rig, level):
    span = rig.n >> (level + 1)
    for group, w in enumerate(splits(rig.ring)[level]):
        yield from ((i, i + span, w) for i in range(2 * span * group, 2 * span * group + span))


def run_level(rig, name, table, level, values):
    """The coefficients, and the bytes of the table that were used."""
    rig.put(values)
    end = rig.call(name, table, rig.n // BLOCK >> (level + 1))
    return rig.get(), end - table


def signed(value):
    """As four bytes hold it."""
    return (value + (1 << 31)) % (1 << 32) - (1 << 31)


def is_a_product(rig, value):
    low, high = PRODUCT_RANGE[rig.ring.bits]
    return low * rig.q < value < high * rig.q


def forward_offset(rig):
    return WIDTHS[rig.ring.bits].forward_offset * rig.q


def test_each_forward_level_holds_over_its_whole_range(rig):
    q, generator = rig.q, random.Random(0)
    for level in range(1, len(splits(rig.ring))):
        table, cycles = rig.symbol("soft_forward_twiddles") + TWIDDLE_BYTES * (2**level - 1), set()
        for high in (2 * forward_offset(rig), 254 * q, 254 * q):
            before = edgy(rig, generator, 0, high)
            after, used = run_level(rig, "soft_forward_level", table, level, [*map(signed, before)])
            assert used == TWIDDLE_BYTES * 2**level
            cycles.add(rig.last.cycles)
            for i, j, w in butterflies(rig, level):
                product = signed(after[i] - before[i])
                assert (product - w * before[j]) % q == 0
                assert is_a_product(rig, product)
                assert after[j] == signed(before[i] - product)
        assert len(cycles) == 1


def test_each_inverse_level_holds_over_its_whole_range(rig):
    q, generator, table = rig.q, random.Random(0), rig.symbol("soft_inverse_twiddles")
    for level in reversed(range(len(splits(rig.ring)))):
        cycles = set()
        for low in (-64 * q, 0, -128 * q):
            before = edgy(rig, generator, low, low + 128 * q)
            after, used = run_level(rig, "soft_inverse_level", table, level, before)
            cycles.add(rig.last.cycles)
            for i, j, w in butterflies(rig, level):
                assert after[i] == signed(before[i] + before[j])
                assert (after[j] * w - before[i] + before[j] - soft.drift_of(rig.ring, w)) % q == 0
                assert is_a_product(rig, after[j])
        assert len(cycles) == 1
        table += used


def test_the_first_level_takes_the_extreme_masks(rig):
    values = edgy(rig, random.Random(1), -rig.scheme.k, rig.scheme.k)
    for start in range(0, rig.n, GROUP):
        name = "soft_load_lower" if start < rig.n // 2 else "soft_load_upper"
        rig.call(name, start // GROUP, rig.lend(mask_fields(rig, values[start : start + GROUP])))
    after = rig.get()
    for i, j, w in butterflies(rig, 0):
        assert (after[i] * w - values[i] - w * values[j]) % rig.q == 0
        assert (after[j] * w - values[i] + w * values[j]) % rig.q == 0
    assert all(
        abs(value - forward_offset(rig)) < FIRST_REACH[rig.ring.bits] * rig.q for value in after
    )


def test_blocks_are_multiplied_by_their_matrices(rig):
    end, radix = 2 * forward_offset(rig), 1 << rig.ring.bits
    low, high = BLOCK_RANGE[rig.ring.bits]
    diagonals = soft.block_diagonals(rig.ring, glp.system_polynomial(rig.scheme))
    corrections = soft.corrections(rig.scheme)
    fills = ([fill] * rig.n for fill in (0, end - 1, radix - 1, 19 * radix - 1))
    for before in (edgy(rig, random.Random(2), 0, end), *fills):
        rig.put(before)
        rig.call("soft_multiply_blocks", rig.symbol("soft_a_blocks"))
        for i, value in enumerate(rig.get()):
            row, block = diagonals[i // BLOCK][i % BLOCK :], before[i - i % BLOCK :]
            total = sum(row[BLOCK - 1 - j] * block[j] for j in range(BLOCK))
            assert ((value - corrections[i // BLOCK] << 24) - total) % rig.q == 0
            assert low * rig.q <= value < high * rig.q


def test_blocks_fold_from_their_whole_range(rig):
    before = edgy(rig, random.Random(3), 1 - 128 * rig.q, 128 * rig.q, 256)
    rig.put(before)
    for start in range(0, len(before), WIDTHS[rig.ring.bits].folded_blocks * BLOCK):
        rig.call("soft_fold_blocks", rig.arena + 4 * start)
    for old, new in zip(before, rig.get(len(before)), strict=True):
        assert (old - new) % rig.q == 0
        assert 0 <= new < 1.16 * rig.q


@pytest.mark.parametrize("kernel", ["soft_add_and_reduce", "soft_add_and_pack"])
def test_sums_are_fully_reduced(rig, kernel):
    bits = 24 if kernel == "soft_add_and_reduce" else rig.ring.bits
    q, generator, cycles, bias = rig.q, random.Random(4), set(), soft.final_bias(rig.scheme)
    for trial in range(120):
        masks = edgy(rig, generator, -rig.scheme.k, rig.scheme.k, GROUP)
        values = edgy(rig, generator, 1 - 127 * q, 127 * q, GROUP)
        if trial % 2:  # on and beside a multiple of q
            values = [
                generator.randint(-126, 125) * q + generator.randint(-1, 1) - y + bias
                for y in masks
            ]
        rig.put(values)
        rig.call(kernel, rig.n // GROUP, rig.lend(mask_fields(rig, masks)))
        cycles.add(rig.last.cycles)
        sums = [(value - bias + y) % q for value, y in zip(values, masks, strict=True)]
        assert unpack(rig.peek(rig.arena, bits), bits) == sums
    assert len(cycles) == 1


def split_edges(rig):
    """The residues on both sides of every change of the high part, and of the centre."""
    step = 2 * rig.scheme.bound + 1
    edges = [high * step - rig.scheme.bound for high in range(-128, 129)] + [0, rig.q // 2 + 1]
    return [(edge + near) % rig.q for edge in edges for near in (-1, 0)]


def test_high_bytes_hold_on_both_sides_of_every_edge(rig):
    values, cycles = split_edges(rig), set()
    for u in (values[start : start + 74] for start in range(0, len(values), 74)):
        rig.call("soft_high_bytes", rig.arena, rig.lend(pack(u, 24)), len(u))
        assert rig.peek(rig.arena, len(u)) == glp_compression.high_bytes(rig.scheme, u)
        cycles.add(rig.last.cycles)
    assert len(cycles) == 1


def test_compression_holds_where_u_or_w_is_at_an_edge(rig):
    scheme, q, bound = rig.scheme, rig.q, rig.scheme.bound
    generator, cycles, seen = random.Random(7), set(), set()
    escape_edges = [q // 2 + side * bound + near for side in (-1, 1) for near in (0, 1)]
    edges = split_edges(rig) + 40 * escape_edges
    values = {Code.ZERO: 0, Code.PLUS: bound, Code.MINUS: -bound}
    for _ in range(400):
        z = [
            generator.choice((-bound, bound - 1, 0, generator.randrange(-bound, bound)))
            for _ in range(GROUP)
        ]
        u = [(generator.choice(edges) + generator.choice((0, value))) % q for value in z]
        rig.poke(rig.arena, b"\0")
        group = rig.lend(pack([value + bound for value in z], scheme.mask_bits) + pack(u, 24))
        word = rig.call("soft_compress", rig.arena, group + scheme.mask_bits, group)
        cycles.add(rig.last.cycles)
        codes = unpack(word.to_bytes(2, "little"), 2)
        seen.update(codes)
        assert rig.peek(rig.arena, 1)[0] == 2 * min(
            codes.count(Code.ESCAPE), scheme.max_escapes + 1
        )
        escapes = (field - bound for field in unpack(rig.peek(rig.arena + 1, 2 * GROUP), 16))
        for code, residue, value in zip(codes, u, z, strict=True):
            found = next(escapes) if code == Code.ESCAPE else values[code]
            assert [found] == glp_compression.compress(scheme, [residue], [value])
    assert len(cycles) == 1
    assert seen == set(Code)


def test_endless_escapes_stop_counting_and_stay_in_their_record(rig):
    too_many, guard = rig.scheme.max_escapes + 1, b"\xee" * 32
    record_bytes = 1 + 2 * (too_many + GROUP)
    rig.poke(rig.arena, bytes(record_bytes) + guard)
    fields = pack([rig.scheme.bound] * GROUP, rig.scheme.mask_bits)
    group = rig.lend(fields + pack([rig.q // 2] * GROUP, 24))
    for _ in range(4):
        rig.call("soft_compress", rig.arena, group + len(fields), group)
    assert rig.peek(rig.arena, 1)[0] == 2 * too_many
    assert rig.peek(rig.arena + record_bytes, len(guard)) == guard


@pytest.mark.parametrize("place", range(GROUP))
def test_the_bound_is_half_open_and_neither_side_shows(rig, place):
    bound, cycles, refusals = rig.scheme.bound, set(), set()
    for product in (-32, -1, 0, 32):
        for y in {-rig.scheme.k, rig.scheme.k - 1} | {
            z - product for z in (-bound - 1, -bound, bound - 1, bound)
        }:
            if not -rig.scheme.k <= y < rig.scheme.k:
                continue
            masks, products = list(range(GROUP)), [0] * GROUP
            masks[place], products[place] = y, product
            lent = rig.lend(mask_fields(rig, masks) + bytes(p + BIAS for p in products))
            passed = rig.call_byte("soft_add_and_check", rig.arena, lent, lent + 2 * GROUP)
            cycles.add(rig.last.cycles)
            assert passed == (-bound <= y + product < bound)
            if passed:
                z = [value + p + bound for value, p in zip(masks, products, strict=True)]
                assert unpack(rig.peek(rig.arena, rig.scheme.mask_bits), rig.scheme.mask_bits) == z
            else:
                refusals.add(y > 0)
    assert len(cycles) == 1
    assert refusals == {True, False}


@pytest.mark.parametrize("challenge", [bytes(20), b"\xff" * 20, random.Random(5).randbytes(20)])
def test_a_sparse_product_equals_the_schoolbook_one(rig, challenge):
    c = glp.challenge_polynomial(rig.scheme, challenge)
    generator, cycles = random.Random(6), set()
    pairs, products = rig.arena, rig.arena + rig.pairs_bytes
    for s1 in ([1] * rig.n, [-1] * rig.n, generator.choices((-1, 0, 1), k=rig.n)):
        secret = s1, s1[::-1]
        low, high = ([1 + v for v in s] for s in secret)
        both = [a | b << 2 for a, b in zip(low, high, strict=True)]
        stored = [both[i] | both[i + 1] << 4 for i in range(0, rig.n, 2)]
        for polynomial, s in enumerate(secret):
            rig.call("soft_expand_secret", pairs, rig.lend(stored), polynomial)
            found, counts = [], []
            for start in range(0, rig.n, 2 * LANES):
                rig.poke(products + PRODUCT_BYTES, b"\xa5")
                rig.call("soft_sparse_product", products, rig.lend(terms(c)), pairs, start)
                assert rig.peek(products + PRODUCT_BYTES, 1) == b"\xa5"
                found += [byte - BIAS for byte in rig.peek(products, 2 * LANES)]
                counts.append(rig.last.cycles)
            assert found == schoolbook(c, s)
            cycles.add(tuple(counts))
    assert len(cycles) == 1


@pytest.mark.parametrize("length", [0, 1, 7, 8, 15, 16, 17, 255, 256, 257])
def test_copying_and_wiping_touch_exactly_their_bytes(rig, length):
    data, guard = bytes(i % 255 + 1 for i in range(length)), b"\xee"
    rig.poke(rig.arena, guard * (length + 2))
    rig.call("soft_copy", rig.arena + 1, rig.lend(data + b"\x11"), length)
    assert rig.peek(rig.arena, length + 2) == guard + data + guard
    rig.call("soft_wipe", rig.arena + 1, length)
    assert rig.peek(rig.arena, length + 2) == guard + bytes(length) + guard
