/* The whole contract between GLP and its ring arithmetic; the back end is chosen at link time.
 *
 * Its one ring is fixed by the generated "glp_params.h": RING_N, RING_Q, RING_BITS,
 * RING_MASK_BITS, RING_BOUND (K), RING_WEIGHT, RING_MAX_ESCAPES and the public polynomial a. Values
 * live in slots that the back end owns. It may hold them in the core, keep them in RAM, or keep a
 * seed and recompute, so a scheme sees only packed bytes. It may put a step off until a later one
 * needs it, and report its failure there. No cycle count depends on a secret, except that
 * glp_respond may stop once a coefficient has failed, and that escapes are public.
 *
 * The steps come in these orders, and only these:
 *
 *   - public key: commit(SECRET), export(IMAGE).
 *   - plain: sample_masks, commit(MASKS), export(IMAGE), or export_commitment for both;
 *     then import(CHALLENGE), respond(RESPONSE), export(RESPONSE).
 *   - digest: sample_masks, commit(MASKS), hash(DIGEST), export(DIGEST);
 *     then import(CHALLENGE), respond(SHORT_RESPONSE), export(SHORT_RESPONSE).
 *   - sign: import(MESSAGE); until it passes, sample_masks, commit(MASKS), hash(CHALLENGE),
 *     respond(SIGNATURE); then export(SIGNATURE). sign_alone may stand for all the attempts.
 *   - verify: import(MESSAGE), import(SIGNATURE), import(PUBLIC), recover, hash(CHALLENGE),
 *     export(CHALLENGE). It needs no RING_SECRET, and keeps any. */
#ifndef LATTICARD_BACKENDS_GLP_H
#define LATTICARD_BACKENDS_GLP_H

#include <stdbool.h>
#include <stdint.h>

#include "backends/status.h"
#include "build.h"
#include "glp_params.h"
#include "platform/hash/keystream.h"
#include "spec.h"

/* With the bytes of each, as latticard.reference.glp and glp_compression have them. */
typedef enum {
    RING_SECRET,         /* s1, s2 in {-1, 0, 1} */
    RING_MASKS,          /* y1, y2 in [-k, k), for k = 2^(RING_MASK_BITS - 1) */
    RING_IMAGE,          /* one polynomial in [0, q); packed at RING_BITS */
    RING_PUBLIC,         /* another, t */
    RING_MESSAGE,        /* MU_BYTES */
    RING_DIGEST,         /* DIGEST_BYTES */
    RING_CHALLENGE,      /* c: five bits for each of RING_WEIGHT blocks, a position and a sign */
    RING_RESPONSE,       /* z1, z2 in [-K, K); z + K at RING_MASK_BITS */
    RING_SHORT_RESPONSE, /* z1 like that, then the codes and the escapes of z2 */
    RING_SIGNATURE,      /* RING_CHALLENGE, then RING_SHORT_RESPONSE */
} glp_slot;

/* Prepares the back end, with every slot wiped. Once per power-up, and after a failure. */
ring_status glp_open(void);

/* Fills RING_SECRET as keystream_next_ternary gives it. The caller may then wipe its key. */
ring_status glp_sample_secret(const keystream_key *key);

/* Fills RING_MASKS for attempt number `index` under this key, which the caller may then wipe.
 * Within a signature the key stays the same. Each back end has its own stream: AES for indices
 * below 256, or the core's SHAKE128. Without a key, it takes the next entry of a started queue. */
ring_status glp_sample_masks(const keystream_key *key, uint32_t index);

/* RING_IMAGE = a * x1 + x2, for RING_SECRET, or for RING_MASKS straight after sampling them. */
ring_status glp_commit(glp_slot pair);

/* RING_DIGEST = SHAKE256(tag, the high bytes of RING_IMAGE), or RING_CHALLENGE = the same with
 * RING_MESSAGE after them. */
ring_status glp_hash(glp_slot result, uint8_t tag);

/* Works out RING_SECRET * RING_CHALLENGE + RING_MASKS, as RING_RESPONSE or compressed against
 * RING_IMAGE, and uses up the masks. RING_REJECTED, for the bound or too many escapes, leaves
 * nothing that can be exported; follow it with new masks or with glp_discard. */
ring_status glp_respond(glp_slot result);

/* Whether the back end makes a signature's attempts by itself, so that glp_sign_alone must stand
 * for them unless they come from the queue. That counts them, from index 0 under this key, and ends
 * as the last glp_respond would. */
#if BUILD_PATH == PATH_HYBRID
bool glp_signs_alone(void);
#else
#define glp_signs_alone() false
#endif
ring_status glp_sign_alone(const keystream_key *key, uint8_t *attempts);

/* RING_IMAGE = a * z1 + z2 - RING_PUBLIC * RING_CHALLENGE. RING_REJECTED unless z1 is in [-K, K]
 * and RING_PUBLIC in [0, q). The caller checks the encoding of z2; if that is wrong, so is the
 * image, but nothing worse happens. */
ring_status glp_recover(void);

/* Starts the one reading or writing of a slot's bytes. Any other step ends it. */
ring_status glp_export(glp_slot slot);
ring_status glp_import(glp_slot slot);

/* glp_commit(RING_MASKS) and glp_export(RING_IMAGE), which software does faster in one pass. */
ring_status glp_export_commitment(void);

/* The next 1 to 256 bytes of it; never more than it has left. */
ring_status glp_read(uint8_t *bytes, uint16_t length);
ring_status glp_write(const uint8_t *bytes, uint16_t length);

/* Writes all of RING_MESSAGE, perhaps in the background: mu must stay until the next step. */
ring_status glp_take_message(const uint8_t mu[MU_BYTES]);

/* Wipes everything but RING_SECRET and the queue. It ends a verification, too. */
void glp_discard(void);

/* Wipes everything. */
void glp_close(void);

#endif
