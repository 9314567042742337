/* What the C files of the software back end share. */
#ifndef LATTICARD_BACKENDS_SOFT_GLP_STEPS_H
#define LATTICARD_BACKENDS_SOFT_GLP_STEPS_H

#include "backends/glp.h"
#include "backends/soft/glp/edges.h"
#include "backends/soft/glp/kernels.h"

/* Byte i holds s1[2i], s2[2i], s1[2i + 1] and s2[2i + 1], each plus one in two bits. */
extern uint8_t soft_secret[SECRET_BYTES];

/* The masks are never stored: each use runs their stream. */
typedef struct {
    soft_edges edges; /* first, for the kernels */
    keystream_key key;
    uint16_t first_block;
} soft_mask_source;

extern soft_mask_source soft_masks;

/* Starts the stream at y1 (0) or y2 (1). */
static inline void open_masks(uint8_t polynomial) {
    keystream_open(&soft_masks.key, soft_masks.first_block + polynomial * GROUPS);
}

/* Passes one group of x1, each plus k as a mask is, through the transform's first level. */
static inline void load_group(uint8_t group, const uint16_t fields[GROUP_FIELDS]) {
    (group < GROUPS / 2 ? soft_load_lower : soft_load_upper)(group, fields);
}

/* Wipes the work area from this byte on. */
static inline void wipe_work_from(uint16_t start) {
    soft_wipe((uint8_t *)&soft_arena.work + start, sizeof soft_arena.work - start);
}

/* From all the loaded groups to a * x1 plus SOFT_FINAL_BIAS, in (-65q, 84q). */
void soft_multiply_by_a(void);

/* The commitment to the masks, which it leaves packed at the arena's start. */
void soft_commit_packed(void);

/* A signature and then a public key, which are worked on as they arrive. */
void soft_begin_recovery(void);
void soft_write_recovery(const uint8_t *bytes, uint16_t length);

#endif
