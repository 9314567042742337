/* a * z1 + z2 - t * c. A signature and a public key do not fit beside the coefficients, so each
 * piece is used as it arrives. All of it is public. */
#include "backends/soft/glp/steps.h"

/* The pieces, in order: each group of z1 and of t is one. */
enum {
    PIECE_CHALLENGE,
    PIECE_Z1,
    PIECE_Z2 = PIECE_Z1 + GROUPS,
    PIECE_T,
    PIECE_END = PIECE_T + GROUPS,
};

static soft_recovery *const recovery = &soft_arena.work.recover;

/* A response is stored plus K, and the kernels want it plus k. */
static void take_z1(uint8_t group) {
    soft_unpack_group(recovery->fields, recovery->packed);
    for (uint16_t *field = recovery->fields; field < recovery->fields + GROUP_FIELDS; field++) {
        if (*field > 2u * RING_BOUND) {
            recovery->in_range = false;
        }
        *field += RING_K - RING_BOUND;
    }
    load_group(group, recovery->fields);
}

static void take_z2(void) {
    for (uint8_t group = 0; group < ESCAPE_GROUPS; group++) {
        soft_unpack_group(recovery->fields + group * GROUP_FIELDS, recovery->z2.escapes[group]);
    }
    uint8_t escapes = 0;
    for (uint8_t group = 0; group < GROUPS; group++) {
        int32_t *coefficient = recovery->coefficients + group * GROUP_FIELDS;
        for (uint16_t codes = recovery->z2.codes[group]; codes; codes >>= 2, coefficient++) {
            const uint8_t code = codes & 3;
            if (code == CODE_PLUS) {
                *coefficient += RING_BOUND;
            } else if (code == CODE_MINUS) {
                *coefficient -= RING_BOUND;
            } else if (code == CODE_ESCAPE && escapes < RING_MAX_ESCAPES) {
                *coefficient += (int32_t)recovery->fields[escapes++] - RING_BOUND;
            }
        }
    }
}

static void take_t(uint8_t group) {
    if (!soft_unpack_residues(recovery->t, recovery->packed)) {
        recovery->in_range = false;
    }
    for (uint8_t i = 0; i < GROUP_FIELDS; i += SOFT_BLOCK) {
        soft_subtract_terms(recovery->t + i, recovery->c, group * GROUP_FIELDS + i);
    }
}

static void take_piece(uint16_t piece) {
    if (piece == PIECE_CHALLENGE) {
        soft_expand_challenge(recovery->c, soft_arena.challenge);
    } else if (piece < PIECE_Z2) {
        take_z1((uint8_t)(piece - PIECE_Z1));
    } else if (piece == PIECE_Z2) {
        soft_multiply_by_a();
        take_z2();
    } else {
        take_t((uint8_t)(piece - PIECE_T));
    }
}

static void await_piece(uint16_t piece) {
    recovery->piece = piece;
    recovery->next = recovery->packed;
    if (piece == PIECE_CHALLENGE) {
        recovery->next = soft_arena.challenge;
        recovery->missing = GLP_CHALLENGE_BYTES;
    } else if (piece == PIECE_Z2) {
        recovery->next = (uint8_t *)&recovery->z2;
        recovery->missing = sizeof recovery->z2.codes + ESCAPES_BYTES;
    } else {
        recovery->missing = piece < PIECE_Z2 ? GROUP_BYTES : piece < PIECE_END ? RING_BITS : 0;
    }
}

void soft_begin_recovery(void) {
    wipe_work_from(RING_N * sizeof *recovery->coefficients);
    recovery->in_range = true;
    await_piece(PIECE_CHALLENGE);
}

void soft_write_recovery(const uint8_t *bytes, uint16_t length) {
    while (length > 0 && recovery->missing > 0) {
        const uint16_t count = length < recovery->missing ? length : recovery->missing;
        soft_copy(recovery->next, bytes, count);
        bytes += count;
        length -= count;
        recovery->next += count;
        recovery->missing -= count;
        if (recovery->missing == 0) {
            take_piece(recovery->piece);
            await_piece(recovery->piece + 1);
        }
    }
}

ring_status glp_recover(void) {
    if (!recovery->in_range) {
        return RING_REJECTED;
    }
    for (uint8_t i = 0; i < SOFT_BLOCK; i++) {
        recovery->coefficients[i] -= recovery->coefficients[RING_N + i];
    }
    for (uint8_t i = 0; i < GROUP_FIELDS; i++) {
        recovery->fields[i] = RING_K; /* a mask of zero */
    }
    for (uint8_t group = 0; group < GROUPS; group++) {
        soft_add_and_reduce(GROUPS + group, recovery->fields);
    }
    return RING_OK;
}
