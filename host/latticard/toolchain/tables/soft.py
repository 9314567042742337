"""The constants and flash tables of the software back end; its README has the method.

The transform splits x^2m - w^2 into x^m - w and x^m + w, for GLP down to blocks of four.
Either square root may be called w, so each split takes the one whose product stays smaller.
ML-DSA goes down to single coefficients and keeps the standard's order, so it notes each choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from latticard.reference.glp import system_polynomial
from latticard.reference.packing import pack
from latticard.reference.ring import centre, twiddles
from latticard.spec.rings import Ring
from latticard.spec.schemes.glp import Glp
from latticard.toolchain.headers import defines, header, ring_parameters
from latticard.toolchain.tables.flash import flash_table

BLOCK = 4  # coefficients that the transform leaves unsplit
LANES = 16  # registers that accumulate a sparse product, two coefficients each
BATCH = 7  # terms of +-1 whose sum fits a nibble
EDGE_WIDTH = 64  # masks this near an end of their range are checked first
EDGE_NOTES = 8  # groups with such a mask that an attempt remembers; a power of two
CHECKED_NOTES = 5  # the last of those, which it checks first
INVERSE_OFFSET = 128  # times q: makes a value of the inverse transform positive before a fold

SOFT_KERNELS = ("backends/soft/memory.S", "backends/soft/ntt.S")
SOFT_RAM_PER_COEFFICIENT = 8  # bytes, with the buffers and the stack

_SIZES = (256, 512, 1024)
_ENTRY_BITS = 24


@dataclass(frozen=True)
class Width:
    """How lazy the kernels may be, for the moduli of one bit length."""

    max_fold: int  # their bounds hold for q >= 2^bits - 256 * max_fold + 1
    max_n: int
    forward_offset: int  # times q: keeps every value of the forward transform positive
    unfolded_blocks: int  # the most that the inverse transform may sum before a fold
    folded_blocks: int  # how many of each such group then need one
    # If not 0, it stands in for the inverse offset, and takes one addition where that takes four.
    # It is no multiple of q, so each block gets a correction beforehand.
    drift: int


WIDTHS = {
    23: Width(
        max_fold=32,
        max_n=512,
        forward_offset=15,
        unfolded_blocks=32,
        folded_blocks=2,
        drift=1 << 30,
    ),
    24: Width(
        max_fold=64,
        max_n=1024,
        forward_offset=16,
        unfolded_blocks=16,
        folded_blocks=4,
        drift=0,
    ),
}


def _fold_factor(ring: Ring) -> int:
    return ((1 << ring.bits) + 1 - ring.q) // 256


def multiples(w: int, q: int) -> list[int]:
    """What multiplies each byte of a factor. At full width, 256 pays for a Montgomery step."""
    first = 256 * w if q.bit_length() == _ENTRY_BITS else w
    return [first * 256**i % q for i in range(3)]


def largest_sum(w: int, q: int) -> int:
    """An upper bound on the part of a product by w that has to fit four bytes."""
    low, middle, top = multiples(w, q)
    radix = 1 << q.bit_length()
    if radix == 1 << _ENTRY_BITS:  # the last byte product may carry, and is added apart
        return 255 * (low + middle + 0xFFFF)
    largest_folded = radix - 1 + 255 * (radix - q)
    return 255 * (low + middle) + (largest_folded >> 16) * top


def _smaller_sign(w: int, q: int) -> int:
    return min(w, q - w, key=lambda candidate: largest_sum(candidate, q))


def splits(ring: Ring) -> list[list[int]]:
    """For each level, the w of each group in memory order; its lower half is kept mod x^m - w."""
    q = ring.q
    square_roots = {w * w % q: w for w in twiddles(ring)}
    levels: list[list[int]] = []
    roots = [q - 1]
    while len(roots) < ring.n // BLOCK:
        level = [_smaller_sign(square_roots[root], q) for root in roots]
        levels.append(level if levels else [q - level[0]])  # the first kernel multiplies by 1/w
        roots = [root for w in levels[-1] for root in (w, q - w)]
    return levels


def entry(w: int, q: int) -> bytes:
    return pack(multiples(w, q), _ENTRY_BITS)


def signed_entry(w: int, q: int) -> bytes:
    """A byte before the multiples says that they are those of -w."""
    stored = _smaller_sign(w, q)
    return bytes([stored != w]) + entry(stored, q)


def inverse_table(levels: Sequence[Sequence[int]], q: int) -> bytes:
    return b"".join(signed_entry(pow(w, -1, q), q) for level in reversed(levels) for w in level)


def block_diagonals(ring: Ring, a: Sequence[int]) -> list[list[int]]:
    """For each block, the product by a mod x^4 - root. Entry [row - column + 3] is a diagonal's.

    They cancel the kernel's 2^-24, the first level's 1/w and each inverse level's 2.
    """
    q, levels = ring.q, splits(ring)
    scale = levels[0][0] * pow(ring.n // BLOCK, -1, q) << _ENTRY_BITS
    blocks = []
    for root in (root for w in levels[-1] for root in (w, q - w)):
        residue = [0] * BLOCK
        for i in reversed(range(ring.n)):
            residue[i % BLOCK] = (residue[i % BLOCK] * root + a[i]) % q
        wrapped = [value * root for value in residue[1:]]
        blocks.append([value * scale % q for value in wrapped + residue])
    return blocks


def final_bias(scheme: Glp) -> int:
    """What each coefficient must have too much, for `reduce` to give its sum with a mask."""
    ring, drift = scheme.ring, WIDTHS[scheme.ring.bits].drift
    return ((1 << ring.bits) - scheme.k - drift) % ring.q if drift else 0


def drift_of(ring: Ring, w: int) -> int:
    """What the inverse of the split by w adds to a difference, which it may take either way."""
    inverse, drift = pow(w, -1, ring.q), WIDTHS[ring.bits].drift
    return drift if _smaller_sign(inverse, ring.q) == inverse else -drift


def corrections(scheme: Glp) -> list[int]:
    """For each block: what the inverse transform, with its drift, turns into the final bias."""
    ring, q = scheme.ring, scheme.ring.q
    groups = [[final_bias(scheme)] * (ring.n // BLOCK)]
    for level in splits(ring):
        groups = [
            [
                (total + sign * (w * product - drift_of(ring, w))) * pow(2, -1, q) % q
                for total, product in zip(group, group[len(group) // 2 :], strict=False)
            ]
            for group, w in zip(groups, level, strict=True)
            for sign in (1, -1)
        ]
    return [value for (value,) in groups]


def _whole_matrix(diagonals: Sequence[int]) -> bytes:
    """For wide_blocks.S: by row, then by byte, then by column."""
    rows = (pack(diagonals[row : row + BLOCK][::-1], _ENTRY_BITS) for row in range(BLOCK))
    return b"".join(row[byte::3] for row in rows for byte in range(3))


def _nine_entries(diagonals: Sequence[int], correction: int, ring: Ring) -> bytes:
    """For blocks.S, in the order of use. They must keep its sums within their bytes."""
    q, middle = ring.q, diagonals[2:5]
    sides = ([d - m for d, m in zip(diagonals[at:], middle, strict=False)] for at in (0, 4))
    shared, *own = ([(b - a) % q, (c - a) % q, a % q] for b, a, c in (middle, *sides))
    entries = [*shared, *own[0], *own[1]]
    folded = (1 << ring.bits) + 4 * WIDTHS[ring.bits].forward_offset * ((1 << ring.bits) - q)
    rows = (shared[row] + shared[2] + each[row] + each[2] for each in own for row in (0, 1))
    corners = (255 * (value >> 16) + (folded >> 16) * (value & 255) for value in entries)
    if max(rows) * folded + (1 << 38) >= 1 << 48 or max(corners) >= 1 << 16:
        raise ValueError("the software path's product would overflow for this polynomial a")
    return pack([*shared, (correction << _ENTRY_BITS) % q, *own[0], *own[1]], _ENTRY_BITS)


def _block_table(scheme: Glp) -> bytes:
    blocks = block_diagonals(scheme.ring, system_polynomial(scheme))
    if scheme.ring.bits == _ENTRY_BITS:
        return b"".join(map(_whole_matrix, blocks))
    each_block = zip(blocks, corrections(scheme), strict=True)
    return b"".join(_nine_entries(*each, scheme.ring) for each in each_block)


def _split_wrap(glp: Glp) -> int:
    """Added to a residue above q / 2, this centres it and raises its high part by 256."""
    return 256 * (2 * glp.bound + 1) - glp.ring.q


def _has_kernels(glp: Glp) -> bool:
    ring, width = glp.ring, WIDTHS.get(glp.ring.bits)
    step, wrap = 2 * glp.bound + 1, _split_wrap(glp)
    return (
        width is not None
        and ring.n in _SIZES
        and ring.n <= width.max_n
        and 0 < _fold_factor(ring) <= width.max_fold
        and glp.mask_bits == ring.bits - 8
        # A residue's top eight bits are its high part, or one less.
        and glp.bound + wrap >= 0
        and 256 * (2 * glp.k - step) + glp.bound + max(wrap, 0) < step
    )


def _glp_tables(scheme: Glp) -> tuple[dict[str, int], dict[str, bytes]]:
    ring, q, width = scheme.ring, scheme.ring.q, WIDTHS[scheme.ring.bits]
    levels = splits(ring)
    forward = [pow(levels[0][0], -1, q), *(w for level in levels[1:] for w in level)]
    batches = ceil(scheme.challenge_weight / BATCH)
    constants = {
        "block": BLOCK,
        "standard_order": 0,
        "forward_offset": width.forward_offset * q,
        "unfolded_blocks": width.unfolded_blocks,
        "folded_blocks": width.folded_blocks,
        "split_wrap": _split_wrap(scheme),
        "first_bias": centre(scheme.k * forward[0], q),
        "edge_width": EDGE_WIDTH,
        "edge_notes": EDGE_NOTES,
        "checked_notes": CHECKED_NOTES,
        "drift": width.drift,
        "lanes": LANES,
        "batch": BATCH,
        "batches": batches,
        "product_bias": batches * BATCH,
    }
    tables = {
        "soft_forward_twiddles": b"".join(entry(w, q) for w in forward),
        "soft_inverse_twiddles": inverse_table(levels, q),
        "soft_a_blocks": _block_table(scheme),
    }
    return constants, tables


def transform_files(
    ring: Ring, constants: dict[str, int], tables: dict[str, bytes]
) -> dict[str, str]:
    """The text of a back end's generated files, by name."""
    constants = constants | {"fold": _fold_factor(ring), "inverse_offset": INVERSE_OFFSET * ring.q}
    lines = ring_parameters(ring) + defines("SOFT_", constants)
    return {
        "soft_params.h": header("soft_params.h", lines),
        "soft_tables.S": "".join(flash_table(name, data) for name, data in tables.items()),
    }


def soft_files(scheme: Glp) -> dict[str, str]:
    if not _has_kernels(scheme):
        raise ValueError(
            f"the software path has no kernels for {scheme.name}: they serve GLP with a modulus "
            "just below 2^23 with n up to 512 or 2^24 with n up to 1024, and masks that are 8 bits "
            "shorter"
        )
    return transform_files(scheme.ring, *_glp_tables(scheme))
