/* The assembly kernels of GLP's software back end, and its table. No branch or cycle count in them
 * depends on a coefficient. Where two bounds are given, the second is for a modulus of 24 bits. */
#ifndef LATTICARD_BACKENDS_SOFT_GLP_KERNELS_H
#define LATTICARD_BACKENDS_SOFT_GLP_KERNELS_H

#include "backends/soft/glp/arena.h"
#include "backends/soft/memory.h"
#include "backends/soft/ntt.h"

/* In flash, in the order of use. */
extern const uint8_t soft_a_blocks[];

/* Four kernels read masks: the fields of this group, or if they are NULL, the open stream from this
 * group to the end of their part. Those of y2 follow those of y1. A field's low RING_MASK_BITS are
 * a mask plus k. Each kernel notes the edges in soft_masks, as edges.h says. */

/* The transform's first level: first the whole lower half of y1, then the upper. It leaves both
 * within 2.6q or 1.81q of SOFT_FORWARD_OFFSET, and divided by its twiddle. */
void soft_load_lower(uint8_t group, const uint16_t *fields);
void soft_load_upper(uint8_t group, const uint16_t *fields);

/* Adds y2 to coefficients in (-127q, 127q), less SOFT_FINAL_BIAS. The reduced sums make the image,
 * as residues or packed at RING_BITS. */
void soft_add_and_reduce(uint8_t group, const uint16_t *fields);
void soft_add_and_pack(uint8_t group, const uint16_t *fields);

/* Multiplies each block by its matrix, and by 2^-24, and adds its correction for SOFT_DRIFT.
 * In: [0, 2 * SOFT_FORWARD_OFFSET). Out: (-1.01q, 2.01q) or [0, 5.01q). */
void soft_multiply_blocks(const uint8_t *matrices);

/* The terms of a challenge. */
void soft_expand_challenge(soft_term c[RING_WEIGHT], const uint8_t challenge[GLP_CHALLENGE_BYTES]);

/* pairs[i] = s[i] + 16 * s[i + SOFT_LANES] mod 256, for polynomial 0 or 1 of the stored secret. */
void soft_expand_secret(uint8_t pairs[PAIRS_BYTES], const uint8_t secret[SECRET_BYTES],
                        uint8_t polynomial);

/* products[i] = (s * c)[start + i] + SOFT_PRODUCT_BIAS, for i < 2 * SOFT_LANES; the rest of
 * `products` is scratch. */
void soft_sparse_product(uint8_t products[SOFT_BATCHES * SOFT_LANES], const soft_term *c,
                         const uint8_t pairs[PAIRS_BYTES], uint16_t start);

/* Coefficient `index` of s1 * c, or index - n of s2 * c, mod 256, straight from soft_secret. */
uint8_t soft_product_at(const soft_term c[RING_WEIGHT], uint16_t index);

/* Packs a group of responses. False if any is out of range. */
bool soft_add_and_check(uint8_t *group, const uint16_t masks[GROUP_FIELDS],
                        const uint8_t products[GROUP_FIELDS]);

/* The high parts mod 256 of 1 to 255 residues. */
void soft_high_bytes(uint8_t *bytes, const soft_residue *u, uint8_t count);

/* The codes of a group of responses in [-K, K). Appends every escape, even one worth 0 or -K, and
 * overwrites the fields after the last. */
uint16_t soft_compress(soft_escapes *escapes, const soft_residue u[GROUP_FIELDS],
                       const uint8_t *group);

/* Takes c * t * x^start from the coefficients, which move by less than RING_WEIGHT * q over a whole
 * polynomial. Up to SOFT_BLOCK - 1 of them lie past the end. */
void soft_subtract_terms(const soft_residue t[SOFT_BLOCK], const soft_term *c, uint16_t start);

/* Fields of RING_MASK_BITS. */
void soft_pack_group(uint8_t *group, const uint16_t fields[GROUP_FIELDS]);
void soft_unpack_group(uint16_t fields[GROUP_FIELDS], const uint8_t *group);

/* Fields of RING_BITS. Packing is in place; unpacking is false if any is q or more. */
void soft_pack_image(soft_residue image[RING_N]);
bool soft_unpack_residues(soft_residue residues[GROUP_FIELDS], const uint8_t *group);

#endif
