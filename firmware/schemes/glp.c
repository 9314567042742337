/* GLP, as latticard.reference.glp: commit u = a*y1 + y2, and respond z = s*c + y. */
#include <string.h>

#include "backends/glp.h"
#include "backends/glp_response.h"
#include "platform/hal/wipe.h"
#include "schemes/scheme.h"
#include "schemes/verification.h"

/* The fields of a verification's input. */
enum { MESSAGE, CHALLENGE, Z1, CODES, ESCAPES, PUBLIC };

static struct {
    verification so_far;
    uint8_t challenge[GLP_CHALLENGE_BYTES];
    uint16_t escape_codes;
    packed_escapes escapes;
} input ARENA(glp);

static status_word open_key(scheme_descriptor *scheme, const uint8_t *seed, uint8_t use) {
    ring_status status = glp_open();
    if (seed != NULL) {
        keystream_key secret;
        scheme_derive_key(&secret, scheme, seed, use);
        THEN(status, glp_sample_secret(&secret));
        wipe(&secret, sizeof secret);
    }
    return scheme_status(status);
}

/* Answers a slot of this many bytes, if the steps that made it have passed. */
static status_word answer(ring_status status, glp_slot slot, uint16_t bytes, uint16_t *length) {
    return scheme_answer(THEN(status, glp_export(slot)), bytes, length);
}

static status_word public_key(uint16_t *length) {
    return answer(glp_commit(RING_SECRET), RING_IMAGE, RING_IMAGE_BYTES, length);
}

static ring_status commit_to_masks(const keystream_key *masks, uint8_t index) {
    ring_status status = glp_sample_masks(masks, index);
    return THEN(status, glp_commit(RING_MASKS));
}

static ring_status import(glp_slot slot, const uint8_t *bytes, uint8_t length) {
    ring_status status = glp_import(slot);
    return THEN(status, glp_write(bytes, length));
}

static status_word commit(const keystream_key *masks, uint8_t form, uint16_t *length) {
    if (form == COMMITMENT_PLAIN) {
        ring_status status = glp_sample_masks(masks, 0);
        return scheme_answer(THEN(status, glp_export_commitment()), RING_IMAGE_BYTES, length);
    }
    ring_status status = commit_to_masks(masks, 0);
    THEN(status, glp_hash(RING_DIGEST, TAG_COMMITMENT));
    return answer(status, RING_DIGEST, DIGEST_BYTES, length);
}

static status_word respond(uint8_t pass, const uint8_t *challenge, uint8_t form, uint16_t *length) {
    (void)pass;
    const bool plain = form == COMMITMENT_PLAIN;
    const glp_slot result = plain ? RING_RESPONSE : RING_SHORT_RESPONSE;
    ring_status status = import(RING_CHALLENGE, challenge, GLP_CHALLENGE_BYTES);
    THEN(status, glp_respond(result));
    return answer(status, result, plain ? RING_RESPONSE_BYTES : RING_SHORT_RESPONSE_BYTES, length);
}

static status_word expect_signing(const uint8_t mu[MU_BYTES]) {
    return scheme_status(glp_take_message(mu));
}

static ring_status run_attempts(const keystream_key *masks, uint8_t *attempts) {
    ring_status status;
    *attempts = 0;
    do {
        status = commit_to_masks(masks, (*attempts)++);
        THEN(status, glp_hash(RING_CHALLENGE, TAG_CHALLENGE));
        THEN(status, glp_respond(RING_SIGNATURE));
    } while (status == RING_REJECTED && *attempts < GLP_MAX_ATTEMPTS);
    return status;
}

static status_word sign(const keystream_key *masks, const uint8_t mu[MU_BYTES], uint8_t *attempts,
                        uint16_t *length) {
    (void)mu;
    const ring_status status = glp_signs_alone() && masks != NULL ? glp_sign_alone(masks, attempts)
                                                                  : run_attempts(masks, attempts);
    return answer(status, RING_SIGNATURE, RING_SIGNATURE_BYTES, length);
}

static void start_verifying(void) {
    memset(&input, 0, sizeof input);
    input.so_far.left = MU_BYTES + RING_SIGNATURE_BYTES + RING_IMAGE_BYTES;
}

static uint16_t field_bytes(uint8_t field) {
    static IN_FLASH uint16_t sizes[] = {MU_BYTES,          GLP_CHALLENGE_BYTES, SHORT_Z1_BYTES,
                                        SHORT_CODES_BYTES, SHORT_ESCAPES_BYTES, RING_IMAGE_BYTES};
    return sizes[field];
}

/* Keeps what the verdict needs, and passes all on. */
static ring_status take_field(uint8_t field, uint16_t at, const uint8_t *bytes, uint8_t length) {
    if (field == CHALLENGE) {
        memcpy(input.challenge + at, bytes, length);
    } else if (field == ESCAPES) {
        memcpy(input.escapes.bytes + at, bytes, length);
    } else if (field == CODES) {
        for (uint8_t i = 0; i < length; i++) {
            for (uint8_t found = escapes_among(bytes[i]); found != 0; found &= found - 1) {
                input.escape_codes++;
            }
        }
    }
    if (at > 0 || (field > CHALLENGE && field < PUBLIC)) {
        return glp_write(bytes, length);
    }
    return import(field == MESSAGE  ? RING_MESSAGE
                  : field == PUBLIC ? RING_PUBLIC
                                    : RING_SIGNATURE,
                  bytes, length);
}

/* Each escape code has a field within the bound that no short code could replace; zeros follow. */
static bool z2_is_canonical(void) {
    bool canonical = input.escape_codes <= RING_MAX_ESCAPES;
    for (uint8_t i = 0; i <= RING_MAX_ESCAPES; i++) {
        const uint16_t field = escape_at(&input.escapes, i);
        canonical &= i < input.escape_codes
                         ? field <= 2u * RING_BOUND && code_of(field) == CODE_ESCAPE
                         : field == 0;
    }
    return canonical;
}

/* Not inlined, so that its buffer is off the stack while the ring works. */
__attribute__((noinline)) static ring_status compare_challenges(void) {
    uint8_t recovered[GLP_CHALLENGE_BYTES];
    ring_status status = glp_read(recovered, sizeof recovered);
    return THEN(status, memcmp(recovered, input.challenge, sizeof recovered) == 0 ? RING_OK
                                                                                  : RING_REJECTED);
}

static ring_status judge(void) {
    ring_status status = z2_is_canonical() ? glp_recover() : RING_REJECTED;
    THEN(status, glp_hash(RING_CHALLENGE, TAG_CHALLENGE));
    THEN(status, glp_export(RING_CHALLENGE));
    return THEN(status, compare_challenges());
}

static status_word verify(const uint8_t *bytes, uint8_t length, bool is_last) {
    return verify_part((verifier){field_bytes, take_field, judge}, &input.so_far, bytes, length,
                       is_last);
}

static status_word read_answer(uint8_t *bytes, uint16_t length) {
    return scheme_status(glp_read(bytes, length));
}

IN_FLASH scheme_operations glp_operations = {
    .open = open_key,
    .public_key = public_key,
    .read = read_answer,
    .discard = glp_discard,
    .close = glp_close,
    .commit = commit,
    .respond = respond,
    .sign = sign,
    .expect_signing = expect_signing,
    .start_verifying = start_verifying,
    .verify = verify,
};
