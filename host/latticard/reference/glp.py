"""GLP: commit u = a*y1 + y2, then answer a challenge c with z = s*c + y."""

from latticard.reference.keystream import (
    BLOCK_BYTES,
    TRITS_PER_BLOCK,
    Stream,
    aes_stream,
    derive_key,
    key_context,
    ternary,
)
from latticard.reference.packing import unpack
from latticard.reference.ring import Polynomial, add, centre, multiply
from latticard.reference.system import system_polynomials
from latticard.spec.schemes.base import Use
from latticard.spec.schemes.glp import Glp

Pair = tuple[Polynomial, Polynomial]

AES_MASK_BITS = 16  # of the stream for each mask: whole bytes, which an 8-bit CPU reads fastest


def system_polynomial(glp: Glp) -> Polynomial:
    """The polynomial a that every key of this scheme shares."""
    return system_polynomials(f"{glp.name}/a", glp.ring)[0]


def expand_secret(glp: Glp, use: Use, seed: bytes) -> Pair:
    """s1 and s2, in {-1, 0, 1}."""
    n = glp.ring.n
    length = 2 * n // TRITS_PER_BLOCK * BLOCK_BYTES
    values = ternary(aes_stream(derive_key(seed, key_context(glp, use)), 0, length))
    return values[:n], values[n:]


def expand_masks(glp: Glp, stream: Stream, key: bytes, index: int) -> Pair:
    """y1 and y2, in [-k, k). `index` counts the attempts under one key, from 0."""
    n = glp.ring.n
    width = AES_MASK_BITS if stream is aes_stream else glp.mask_bits
    fields = unpack(stream(key, index, 2 * n * width // 8), width)
    values = [field % (2 * glp.k) - glp.k for field in fields]
    return values[:n], values[n:]


def image(glp: Glp, x: Pair) -> Polynomial:
    """a*x1 + x2: the public key t of a secret, and the commitment u of a pair of masks."""
    return add(glp.ring, multiply(glp.ring, system_polynomial(glp), x[0]), x[1])


def challenge_polynomial(glp: Glp, challenge: bytes) -> Polynomial:
    """One coefficient of +-1 in each of 32 blocks, chosen by five bits each."""
    c = [0] * glp.ring.n
    stride = glp.ring.n // glp.challenge_weight
    for i, group in enumerate(unpack(challenge, 5)):
        c[stride * i + (group & 15)] = -1 if group & 16 else 1
    return c


def respond(glp: Glp, secret: Pair, masks: Pair, challenge: bytes) -> Pair | None:
    """z1 and z2, or None where they would leak the secret."""
    ring, c = glp.ring, challenge_polynomial(glp, challenge)
    z1, z2 = (
        [centre(value, ring.q) for value in add(ring, multiply(ring, s, c), y)]
        for s, y in zip(secret, masks, strict=True)
    )
    # Half-open like the masks' range: a coefficient of +K would leak.
    return (z1, z2) if all(-glp.bound <= value < glp.bound for value in z1 + z2) else None


def recover(glp: Glp, t: Polynomial, challenge: bytes, z: Pair) -> Polynomial | None:
    """a*z1 + z2 - t*c, or None unless z is short. For an honest z, that is the commitment u."""
    if any(abs(value) > glp.bound for value in z[0] + z[1]):
        return None
    minus_c = [-value for value in challenge_polynomial(glp, challenge)]
    return add(glp.ring, image(glp, z), multiply(glp.ring, t, minus_c))


def check(glp: Glp, t: Polynomial, u: Polynomial, challenge: bytes, z: Pair) -> bool:
    """Whether z answers the plain commitment u."""
    return recover(glp, t, challenge, z) == u
