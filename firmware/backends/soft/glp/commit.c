/* a * x1 + x2. */
#include <stddef.h>

#include "backends/soft/glp/steps.h"

#define TWIDDLE_BYTES 9

_Static_assert(offsetof(soft_memory, work.commit.fields) == 4 * RING_N, "as fields.S has it");

/* A group of s1 or s2, plus k as masks are, so that the same kernels serve. */
__attribute__((noinline)) static const uint16_t *secret_group(uint8_t polynomial, uint8_t group) {
    const uint8_t *stored = soft_secret + group * (GROUP_FIELDS / 2);
    uint16_t *fields = soft_arena.work.commit.fields;
    for (uint8_t i = 0; i < GROUP_FIELDS; i++) {
        const uint8_t both = i % 2 ? stored[i / 2] >> 4 : stored[i / 2];
        fields[i] = (uint16_t)(RING_K - 1) + ((polynomial ? both >> 2 : both) & 3);
    }
    return fields;
}

void soft_multiply_by_a(void) {
    const uint8_t *twiddles = soft_forward_twiddles + TWIDDLE_BYTES;
    for (uint8_t blocks = SOFT_BLOCKS / 4; blocks > 0; blocks /= 2) {
        twiddles = soft_forward_level(twiddles, blocks);
    }
    soft_multiply_blocks(soft_a_blocks);
    soft_inverse_transform(soft_arena.work.commit.coefficients);
}

static void commit_to_masks(void (*add_y2)(uint8_t, const uint16_t *)) {
    open_masks(0);
    soft_load_lower(0, NULL);
    soft_load_upper(GROUPS / 2, NULL);
    soft_multiply_by_a();
    add_y2(GROUPS, NULL);
    keystream_close();
}

static void wipe_past_image(uint16_t image_bytes) {
    soft_wipe((uint8_t *)&soft_arena + image_bytes, sizeof soft_arena.work.commit - image_bytes);
}

void soft_commit_packed(void) {
    commit_to_masks(soft_add_and_pack);
    wipe_past_image(RING_IMAGE_BYTES);
}

ring_status glp_commit(glp_slot pair) {
    if (pair == RING_MASKS) {
        commit_to_masks(soft_add_and_reduce);
    } else {
        for (uint8_t group = 0; group < GROUPS; group++) {
            load_group(group, secret_group(0, group));
        }
        soft_multiply_by_a();
        for (uint8_t group = 0; group < GROUPS; group++) {
            soft_add_and_reduce(GROUPS + group, secret_group(1, group));
        }
    }
    wipe_past_image(sizeof soft_arena.work.image);
    return RING_OK;
}
