"""All that these checks know of each scheme. A scheme without an entry fails test_traits.py."""

import re
from dataclasses import dataclass, field

from latticard.cosim.secrets import Branches, Buffer, Release, Result, Variable
from latticard.spec import link
from latticard.spec.apdu import MAX_RESPONSE_BYTES
from latticard.toolchain.recipes.recipe import symbol

# Where a secret may become public, each with a pattern of the operations in which it may.
Releases = dict[Release, str]
ALWAYS = ""
_ADMIN = "keygen|erase"
_REPLY_BYTES = link.HEADER_BYTES + MAX_RESPONSE_BYTES + 2 + link.CRC_BYTES

CARD_RELEASES: Releases = {
    Variable("reply_send", "reply", _REPLY_BYTES): ALWAYS,  # the outputs, which equal the model's
    Result("noise_is_sound"): ALWAYS,  # whether the health tests have passed
    Result("are_equal"): ALWAYS,  # whether a record's CRC, a tag or an admin secret is right
    Branches("crc_holds"): _ADMIN,  # whether the frame's does
    Result("eeprom_is_erased"): _ADMIN,  # whether a page is erased, or is to be
}
_TOKEN_RELEASES: Releases = {Buffer("publish"): "keygen"}  # a public key, on its way to flash
CORE_RELEASES: Releases = {Branches("core_check_link"): ALWAYS}  # whether the two CRCs agree


@dataclass(frozen=True)
class Traits:
    share: float  # of each long campaign's target; the cheapest scheme carries all of it
    software_releases: Releases = field(default_factory=dict)
    hybrid_releases: Releases = field(default_factory=dict)
    masked_releases: Releases | None = None  # where they are not the software path's
    is_quick: bool = True  # `make test` samples it; a larger twin waits for `make test-long`
    uneven_opcodes: tuple[str, ...] = ()  # of the core: they reject public or unused samples


_COMPRESSING = "sign|verify|digest"  # "verify" signs first
_GLP = {
    "software_releases": {
        Result("soft_edges_pass"): ALWAYS,  # whether one of the few likeliest coefficients fails
        Result("is_answered"): ALWAYS,  # whether any does, or there are too many escapes
        Branches("encode_escapes"): _COMPRESSING,  # of a z that has passed
        # The challenge's signs, in branches of equal length. Identification runs it unreleased.
        Branches("soft_sparse_product"): "sign|verify",
    },
    "hybrid_releases": {
        Branches("glp_respond"): _COMPRESSING,
        # A verification has no secret, but all that leaves the core counts as one.
        Branches("memcmp"): "verify",
        Branches("compare_challenges"): "verify",
    },
    # An autonomous core visits each escape of a signature that has passed.
    "uneven_opcodes": ("FIND", "SEEK", "GET", "PUT", "STEP", "JUMP", "IF_BELOW", "UNLESS_BELOW"),
}
_PROVING = "sign|identify|verify|check|keygen"  # a new key signs, and checks, in its pair test
# A check verifies a signature that has passed, and which therefore tells nothing.
_CHECK_RELEASES: Releases = {
    Branches(function): "check|keygen" for function in ("memcmp", "draw_challenge", "use_hints")
}
_ML_DSA_RELEASES: Releases = {
    Branches("shuffle"): _PROVING,  # which bytes of the challenge's stream are skipped
    Result("has_few_hints"): _PROVING,
    Branches("encode_hints"): _PROVING,  # of a signature that has passed
}
_SAMPLING = "SAMPLE", "END"  # the sponge's reading ahead is booked to the END that follows


def _ml_dsa(name):
    return {
        "software_releases": _ML_DSA_RELEASES
        | _CHECK_RELEASES
        | {
            # The candidates that are skipped: for the secrets, and for the public matrix.
            Branches("append_fields"): _PROVING,
            Branches("soft_accumulate"): _PROVING,
            # Whether a group of r0, of c * t0 or of z is within its bound.
            **{
                Result(f"soft_{check}_{symbol(name)}"): _PROVING
                for check in ("check_low_parts", "make_hints", "check_responses")
            },
        },
        "hybrid_releases": _ML_DSA_RELEASES
        | dict.fromkeys([Branches("memcmp"), Branches("compare_digests")], "verify|keygen"),
        "uneven_opcodes": (*_SAMPLING, "SHUFFLE"),  # which skips bytes as `shuffle` does
    }


_MATRIX: Releases = {Branches("kem_keep_candidates"): ALWAYS}  # which are skipped; it is public
_PAIR: Releases = {Result("secret_was_received"): "keygen"}  # the pair test's verdict
_OPENING: Releases = {Result("e3_is_long"): "identify"}  # whether the reader's own noise is short
_REDRAWN: Releases = {Result("candidate_is_too_long"): ALWAYS}  # whether a key is drawn again
_BLISS_RELEASES: Releases = {
    Result("has_inverse"): ALWAYS,  # whether the seed makes a key
    Buffer("bliss_pick_challenge"): "sign",  # the hash of each attempt's commitment
    Result("bliss_accepts"): "sign|identify",  # the one decision
    Buffer("bliss_start_coding"): "sign|identify",  # a response that has passed
}
_CODES_RELEASES: Releases = {
    Result("attempt_challenge"): "sign",  # from a hash that the signature holds
    # The sparse words that are being sent, and the length of all of them.
    Branches("huffman_encode"): "sign|identify",
    Result("length_of_answers"): "sign|identify",
}

TRAITS = {
    "dj-256": Traits(share=0.02, software_releases=_OPENING),
    "dj-512": Traits(
        share=0.01,
        is_quick=False,
        software_releases=_OPENING | _REDRAWN,
        hybrid_releases=_REDRAWN | {Result("norm_is_long"): "identify"},
    ),
    "rlwe-128": Traits(share=0.02),
    "rlwe-256": Traits(share=0.02, is_quick=False),
    "glp-1": Traits(share=1, **_GLP),
    "glp-2": Traits(share=0.02, is_quick=False, **_GLP),
    "ml-dsa-44": Traits(share=0.1, **_ml_dsa("ml-dsa-44")),
    "ml-dsa-65": Traits(share=0.002, is_quick=False, **_ml_dsa("ml-dsa-65")),
    "ml-dsa-87": Traits(share=0.002, is_quick=False, **_ml_dsa("ml-dsa-87")),
    **{
        f"ml-kem-{size}": Traits(
            0.1 if size == 768 else 0.02,
            _MATRIX | _PAIR,
            _PAIR,
            uneven_opcodes=_SAMPLING,
            is_quick=size == 512,
        )
        for size in (512, 768, 1024)
    },
    "bliss-1": Traits(0.02, _BLISS_RELEASES, _BLISS_RELEASES),
    **{
        f"{family}-{k}": Traits(0.005, _CODES_RELEASES, is_quick=k == 349)
        for family in ("ags", "stern")
        for k in (349, 419, 479)
    },
}


def traits_of(build):
    """Collection goes on without an entry, so that one test can say what is missing."""
    return TRAITS.get(build.scheme, Traits(share=0))


def releases_of(build, operation):
    traits = traits_of(build)
    own = CORE_RELEASES | traits.hybrid_releases if build.board else traits.software_releases
    if build.masked and traits.masked_releases is not None:
        own = traits.masked_releases
    if build.spec.is_standard:
        own = own | _TOKEN_RELEASES
    return [each for each, when in (CARD_RELEASES | own).items() if re.search(when, operation)]
