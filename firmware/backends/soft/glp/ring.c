/* glp.h on the microcontroller alone: filling, hashing, moving and wiping the slots. */
#include <stddef.h>

#include "backends/soft/glp/steps.h"

soft_memory soft_arena ARENA(glp);
uint8_t soft_secret[SECRET_BYTES] ARENA(glp);
soft_mask_source soft_masks ARENA(glp);

/* The next byte to read or write; null while a recovery takes the bytes. */
static uint8_t *cursor ARENA(glp);

/* Not inlined, and it calls nothing, so that no secret is pushed on the stack. */
__attribute__((noinline)) static void store_trits(const int8_t *trits, uint8_t place) {
    for (uint16_t i = 0; i < SECRET_BYTES; i++, trits += 2) {
        soft_secret[i] |= (uint8_t)(0x11 + trits[0] + 16 * trits[1]) * place;
    }
}

/* Two neighbours of one polynomial, each plus one in a nibble. */
static inline uint8_t nibbles(uint8_t stored, uint8_t polynomial) {
    return (polynomial ? stored >> 2 : stored) & 0x33;
}

static inline void put_pairs(uint8_t *pairs, uint8_t near, uint8_t far) {
    pairs[0] = (uint8_t)((near & 0x0F) | (uint8_t)(far << 4)) - 0x11;
    pairs[1] = (uint8_t)((uint8_t)(near >> 4) | (far & 0xF0)) - 0x11;
}

void soft_expand_secret(uint8_t pairs[PAIRS_BYTES], const uint8_t secret[SECRET_BYTES],
                        uint8_t polynomial) {
    const uint8_t *near = secret, *far = secret + SOFT_LANES / 2;
    uint8_t *next = pairs;
    for (; far != secret + SECRET_BYTES; next += 2) {
        put_pairs(next, nibbles(*near++, polynomial), nibbles(*far++, polynomial));
    }
    for (far = secret; far != secret + SOFT_LANES / 2; next += 2) { /* x^n = -1 */
        put_pairs(next, nibbles(*near++, polynomial), 0x22 - nibbles(*far++, polynomial));
    }
    for (uint8_t i = 0; i < SOFT_LANES; i++) {
        *next++ = -pairs[i];
    }
}

ring_status glp_open(void) {
    glp_close();
    return RING_OK;
}

ring_status glp_sample_secret(const keystream_key *key) {
    int8_t *trits = (int8_t *)&soft_arena.work;
    soft_wipe(soft_secret, sizeof soft_secret);
    keystream_open(key, 0);
    for (uint8_t place = 1; place <= 4; place *= 4) {
        for (uint16_t i = 0; i < RING_N; i += KEYSTREAM_TRITS_PER_BLOCK) {
            keystream_next_ternary(trits + i);
        }
        store_trits(trits, place);
    }
    keystream_close();
    soft_wipe(trits, RING_N);
    return RING_OK;
}

ring_status glp_sample_masks(const keystream_key *key, uint32_t index) {
    _Static_assert(2 * GROUPS <= 256, "256 attempts fit the stream's 16-bit counter");
    soft_wipe(&soft_masks.edges, sizeof soft_masks.edges);
    soft_masks.key = *key;
    soft_masks.first_block = (uint16_t)index * (2 * GROUPS);
    return RING_OK;
}

ring_status glp_hash(glp_slot result, uint8_t tag) {
    shake *sponge = &soft_arena.work.hash.sponge;
    uint8_t *bytes = soft_arena.work.hash.high_bytes;
    shake_start(sponge, SHAKE256, &soft_arena.work.hash.scratch);
    bytes[0] = tag;
    shake_absorb(sponge, bytes, 1);
    for (uint16_t i = 0; i < RING_N; i += HIGH_BYTES_AT_ONCE) {
        soft_high_bytes(bytes, soft_arena.work.image + i, HIGH_BYTES_AT_ONCE);
        shake_absorb(sponge, bytes, HIGH_BYTES_AT_ONCE);
    }
    if (result == RING_CHALLENGE) {
        shake_absorb(sponge, soft_arena.message, MU_BYTES);
        shake_finish(sponge);
        shake_squeeze(sponge, soft_arena.challenge, GLP_CHALLENGE_BYTES);
    } else {
        shake_finish(sponge);
        shake_squeeze(sponge, soft_arena.message, DIGEST_BYTES);
    }
    wipe_work_from(sizeof soft_arena.work.image);
    return RING_OK;
}

static uint8_t *bytes_of(glp_slot slot) {
    switch (slot) {
    case RING_MESSAGE:
    case RING_DIGEST:
        return soft_arena.message;
    case RING_CHALLENGE:
        return soft_arena.challenge;
    case RING_SHORT_RESPONSE:
        return soft_arena.work.signature.z1;
    default:
        return (uint8_t *)&soft_arena;
    }
}

ring_status glp_export(glp_slot slot) {
    if (slot == RING_IMAGE) {
        soft_pack_image(soft_arena.work.image);
    }
    cursor = bytes_of(slot);
    return RING_OK;
}

ring_status glp_export_commitment(void) {
    soft_commit_packed();
    cursor = bytes_of(RING_IMAGE);
    return RING_OK;
}

ring_status glp_import(glp_slot slot) {
    if (slot == RING_SIGNATURE) {
        soft_begin_recovery();
    }
    cursor = slot == RING_SIGNATURE || slot == RING_PUBLIC ? NULL : bytes_of(slot);
    return RING_OK;
}

ring_status glp_take_message(const uint8_t mu[MU_BYTES]) {
    soft_copy(bytes_of(RING_MESSAGE), mu, MU_BYTES);
    return RING_OK;
}

ring_status glp_read(uint8_t *bytes, uint16_t length) {
    soft_copy(bytes, cursor, length);
    cursor += length;
    return RING_OK;
}

ring_status glp_write(const uint8_t *bytes, uint16_t length) {
    if (cursor) {
        soft_copy(cursor, bytes, length);
        cursor += length;
    } else {
        soft_write_recovery(bytes, length);
    }
    return RING_OK;
}

void glp_discard(void) {
    soft_wipe(&soft_masks, sizeof soft_masks);
    soft_wipe(&soft_arena, sizeof soft_arena);
}

void glp_close(void) {
    glp_discard();
    soft_wipe(soft_secret, sizeof soft_secret);
}
