/* The memory of the software back end. One arena serves each step in turn. */
#ifndef LATTICARD_BACKENDS_SOFT_GLP_ARENA_H
#define LATTICARD_BACKENDS_SOFT_GLP_ARENA_H

#include <stdbool.h>
#include <stdint.h>

#include "glp_params.h"
#include "platform/hash/shake.h"
#include "soft_params.h"
#include "spec.h"

/* Masks are read a group at a time: one AES block, with 16 bits for each. */
#define GROUP_FIELDS 8
#define GROUP_BYTES RING_MASK_BITS     /* once packed */
#define GROUPS (RING_N / GROUP_FIELDS) /* in a polynomial */

#define SECRET_BYTES (RING_N / 2)
#define PAIRS_BYTES (RING_N + SOFT_LANES)
#define HIGH_BYTES_AT_ONCE 128

/* The parts of a short response. */
#define Z1_BYTES (GROUPS * GROUP_BYTES)
#define ESCAPE_GROUPS ((RING_MAX_ESCAPES + GROUP_FIELDS - 1) / GROUP_FIELDS)
#define ESCAPES_BYTES ((RING_MAX_ESCAPES * RING_MASK_BITS + 7) / 8)

/* In [0, q), little-endian. */
typedef struct {
    uint8_t bytes[3];
} soft_residue;

/* A term of the challenge: the exponent e of x^e, below 2n, where x^n = -1. */
typedef uint16_t soft_term;

typedef struct {
    uint8_t pairs[PAIRS_BYTES];
    uint8_t products[SOFT_BATCHES * SOFT_LANES];
    uint16_t masks[GROUP_FIELDS];
} soft_sparse;

typedef struct {
    uint8_t used; /* bytes of `fields`; it stops at one field too many */
    uint16_t fields[RING_MAX_ESCAPES + 1 + GROUP_FIELDS];
} soft_escapes;

/* A compressed z2. Unlike a signature, it has room for whole groups of escapes. */
typedef struct {
    uint16_t codes[GROUPS];
    uint8_t escapes[ESCAPE_GROUPS][GROUP_BYTES];
} soft_compressed;

typedef struct {
    uint8_t challenge[GLP_CHALLENGE_BYTES];
    uint8_t z1[Z1_BYTES];
    soft_compressed z2;
} soft_signature;

typedef struct {
    int32_t coefficients[RING_N + SOFT_BLOCK]; /* the last few stand for x^n and above */
    soft_compressed z2;
    soft_term c[RING_WEIGHT];
    uint8_t packed[RING_BITS];
    soft_residue t[GROUP_FIELDS];
    uint16_t fields[ESCAPE_GROUPS * GROUP_FIELDS];
    uint16_t piece, missing; /* the piece that is arriving, and the bytes that it lacks */
    uint8_t *next;
    bool in_range;
} soft_recovery;

/* Each step finds its input, and leaves its result, at the start. */
typedef union {
    struct {
        /* Any representative mod q, within each kernel's bounds. */
        _Alignas(4) int32_t coefficients[RING_N];
        uint16_t fields[GROUP_FIELDS];
    } commit;
    struct {
        soft_residue image[RING_N];
        shake sponge;
        keccak_state scratch;
        uint8_t high_bytes[HIGH_BYTES_AT_ONCE];
    } hash;
    struct {
        soft_residue image[RING_N];
        soft_sparse sparse;
        uint8_t response[GROUP_BYTES];
        soft_escapes escapes;
    } compress;
    soft_recovery recover;
    soft_residue image[RING_N];
    uint16_t codes[GROUPS]; /* which trail the image as it is compressed against */
    soft_signature signature;
} soft_work;

typedef union {
    struct {
        soft_work work;
        uint8_t challenge[GLP_CHALLENGE_BYTES];
        uint8_t message[MU_BYTES]; /* or the digest */
    };
    struct {
        uint8_t packed[RING_RESPONSE_BYTES];
        soft_sparse sparse;
    } plain;
} soft_memory;

_Static_assert(sizeof(soft_signature) >= RING_SIGNATURE_BYTES, "a signature is read in one run");
_Static_assert(sizeof(soft_signature) <= RING_N * sizeof(soft_residue), "it replaces the image");
_Static_assert(DIGEST_BYTES <= MU_BYTES, "the digest takes the message's place");

extern soft_memory soft_arena;

#endif
