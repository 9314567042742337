/* z = s * c + y, whole or with z2 compressed. Past the edges, each runs to its end. */
#include <stddef.h>

#include "backends/soft/glp/steps.h"

#define PRODUCT_GROUPS (2 * SOFT_LANES / GROUP_FIELDS) /* that one sparse product serves */

_Static_assert(8 * GLP_CHALLENGE_BYTES == 5 * RING_WEIGHT, "five bits for each term");

/* Packs the open stream's next group, plus its part of s * c. Returns a secret bit: whether that is
 * within the bound. */
static inline uint8_t respond_group(uint8_t *packed, soft_sparse *sparse, const soft_term *c,
                                    uint8_t group) {
    const uint8_t part = group % PRODUCT_GROUPS;
    keystream_next((uint8_t *)sparse->masks);
    if (part == 0) {
        soft_sparse_product(sparse->products, c, sparse->pairs, group * GROUP_FIELDS);
    }
    return soft_add_and_check(packed, sparse->masks, sparse->products + part * GROUP_FIELDS);
}

/* Packs z1 (0) or z2 (1). Returns the same bit. */
static uint8_t respond_whole(uint8_t *packed, soft_sparse *sparse, const soft_term *c,
                             uint8_t polynomial) {
    uint8_t passed = 1;
    open_masks(polynomial);
    soft_expand_secret(sparse->pairs, soft_secret, polynomial);
    for (uint8_t group = 0; group < GROUPS; group++, packed += GROUP_BYTES) {
        passed &= respond_group(packed, sparse, c, group);
    }
    return passed;
}

/* Replaces the image by the codes of z2, and gathers its escapes. Returns the same bit. */
static uint8_t respond_compressed(const soft_term *c) {
    soft_work *work = &soft_arena.work;
    uint8_t passed = 1;
    open_masks(1);
    soft_expand_secret(work->compress.sparse.pairs, soft_secret, 1);
    work->compress.escapes.used = 0;
    for (uint8_t group = 0; group < GROUPS; group++) {
        uint8_t *z = work->compress.response;
        passed &= respond_group(z, &work->compress.sparse, c, group);
        work->codes[group] =
            soft_compress(&work->compress.escapes, work->image + group * GROUP_FIELDS, z);
    }
    return passed;
}

/* The one place where the full check's result becomes public. */
__attribute__((noinline)) static uint8_t is_answered(uint8_t passed) {
    return passed;
}

/* Gives an escape worth 0 or -K its short code, and packs the others. They are public by now. */
__attribute__((noinline)) static void encode_escapes(soft_compressed *z2, uint16_t *fields) {
    const uint16_t *found = fields;
    uint16_t *kept = fields;
    for (uint16_t *codes = z2->codes; codes < z2->codes + GROUPS; codes++) {
        _Static_assert(CODE_ESCAPE == 2, "an escape has its high bit, and not its low one");
        uint16_t escapes = *codes >> 1 & ~*codes & 0x5555;
        for (uint16_t place = 1; escapes; place <<= 2, escapes >>= 2) {
            if (escapes & 1) {
                const uint16_t field = *found++;
                if (field == 0 || field == RING_BOUND) {
                    *codes ^= (CODE_ESCAPE ^ (field ? CODE_ZERO : CODE_MINUS)) * place;
                } else {
                    *kept++ = field;
                }
            }
        }
    }
    while (kept < fields + ESCAPE_GROUPS * GROUP_FIELDS) {
        *kept++ = 0;
    }
    for (uint8_t group = 0; group < ESCAPE_GROUPS; group++) {
        soft_pack_group(z2->escapes[group], fields + group * GROUP_FIELDS);
    }
}

/* z2 comes first, because z1 takes the image's place. */
static bool respond_short(const soft_term *c) {
    soft_work *work = &soft_arena.work;
    soft_escapes *escapes = &work->compress.escapes;
    uint8_t passed = respond_compressed(c);
    soft_copy(work->signature.z2.codes, work->codes, sizeof work->codes);
    passed &= respond_whole(work->signature.z1, &work->compress.sparse, c, 0);
    passed &= is_below(escapes->used, (RING_MAX_ESCAPES + 1) * sizeof *escapes->fields);
    if (!is_answered(passed)) {
        return false;
    }
    encode_escapes(&work->signature.z2, escapes->fields);
    soft_copy(work->signature.challenge, soft_arena.challenge, GLP_CHALLENGE_BYTES);
    return true;
}

static bool respond_plain(const soft_term *c) {
    uint8_t passed = respond_whole(soft_arena.plain.packed, &soft_arena.plain.sparse, c, 0);
    passed &= respond_whole(soft_arena.plain.packed + Z1_BYTES, &soft_arena.plain.sparse, c, 1);
    return is_answered(passed);
}

ring_status glp_respond(glp_slot result) {
    const bool plain = result == RING_RESPONSE;
    soft_term c[RING_WEIGHT];
    soft_expand_challenge(c, soft_arena.challenge);
    const bool is_tried = soft_edges_pass(&soft_masks.edges, c);
    const bool passed = is_tried && (plain ? respond_plain(c) : respond_short(c));
    keystream_close();

    /* The message stays for a signature's next attempt, and a plain commitment is public. */
    const uint16_t end = !plain ? offsetof(soft_memory, message) : is_tried ? sizeof soft_arena : 0;
    const uint16_t kept = !passed ? 0 : plain ? RING_RESPONSE_BYTES : sizeof(soft_signature);
    soft_wipe(c, sizeof c);
    soft_wipe(&soft_masks, sizeof soft_masks);
    soft_wipe((uint8_t *)&soft_arena + kept, end - kept);
    return passed ? RING_OK : RING_REJECTED;
}
