/* glp.h and queue.h on the FPGA core, where an attempt stays from its seed to its
 * response.
 *
 * The entries form a circle. From `head` on come the one that an attempt holds, if any, and then
 * the queue's. While the queue is stopped, every attempt holds the same one. */
#include "backends/glp.h"

#include "backends/fpga/glp/import.h"
#include "backends/fpga/glp/short_export.h"
#include "backends/fpga/glp/window.h"
#include "backends/queue.h"

_Static_assert(BUS_PIECE_BYTES == KEYSTREAM_TRITS_PER_BLOCK, "a block of trits is a piece");

extern IN_FLASH core_library glp_library;
static IN_FLASH queue_operations queue_steps;
static ring_status take_from_queue(void);

/* Where the steps of glp.h have come to. An identification's sampling is put off until the step
 * that shows what the masks are for, so that one program does both. */
static enum {
    RESTING,
    PUBLIC_KEY_IS_IMAGE,
    IDENTIFYING_WITH_SEED, /* in the input FIFO */
    HAS_MESSAGE,
    SIGNING, /* the core is on an attempt, and will wait for its tag */
    SIGNING_WITH_ENTRY,
    VERIFYING,
} stage ARENA(glp);

static struct __attribute__((packed)) {
    uint8_t tag;
    uint32_t next_index;
} attempt ARENA(glp);

static uint8_t head ARENA(glp);
static bool is_held ARENA(glp);

static struct {
    bool is_on;
    mask_seed next;      /* of the next entry to be filled */
    uint8_t filled;      /* entries, of which the core may be working on the last */
    bool is_filling;     /* whether it was when last seen */
    uint16_t polls_left; /* until a busy core counts as hung */
} queue ARENA(glp);

static void forget(void) {
    wipe(&queue, sizeof queue);
    stage = RESTING;
    head = 0;
    is_held = false;
}

static uint8_t entry_after(uint8_t steps) {
    const uint8_t entry = head + steps;
    return entry < window_entries() ? entry : entry - window_entries();
}

/* Its masks must have been wiped. */
static void release_entry(void) {
    head = entry_after(is_held && queue.is_on);
    is_held = false;
}

ring_status glp_open(void) {
    core_identity identity;
    forget();
    const core_result result = session_open(&glp_library, &identity);
    if (result == CORE_OK) {
        window_open(&identity);
        ring_queue = &queue_steps;
    }
    return device_status(result);
}

static void make_secret_piece(uint8_t *piece, uint16_t offset) {
    (void)offset;
    keystream_next_ternary((int8_t *)piece);
    for (uint8_t i = 0; i < BUS_PIECE_BYTES; i++) {
        piece[i]++;
    }
}

ring_status glp_sample_secret(const keystream_key *key) {
    keystream_open(key, 0);
    core_result result = session_run(PROGRAM_SAMPLE_SECRET);
    THEN(result, bus_feed(make_secret_piece, 2 * RING_N));
    keystream_close();
    return device_status(result);
}

ring_status glp_sample_masks(const keystream_key *key, uint32_t index) {
    if (key == NULL) {
        return take_from_queue();
    }
    core_result result = window_select(head);
    is_held = true;
    attempt.next_index = index + 1;
    if (stage == SIGNING) {
        return device_status(result);
    }
    stage = stage == HAS_MESSAGE ? SIGNING : IDENTIFYING_WITH_SEED;
    THEN(result, stage == SIGNING ? session_run(PROGRAM_SIGN_WITH_SEED) : session_settle());
    return device_status(THEN(result, session_push_seed(key, index)));
}

/* The core commits to a pair as it samples it. */
ring_status glp_commit(glp_slot pair) {
    if (pair == RING_SECRET) {
        stage = PUBLIC_KEY_IS_IMAGE;
    }
    return RING_OK;
}

static core_result start_hash(uint8_t tag) {
    attempt.tag = tag;
    switch (stage) {
    case SIGNING:
        return core_push(&device, (const uint8_t *)&attempt, sizeof attempt);
    case SIGNING_WITH_ENTRY:
        return session_run_on(PROGRAM_SIGN_WITH_ENTRY, &attempt, sizeof attempt);
    case IDENTIFYING_WITH_SEED:
        return session_run_on(PROGRAM_FILL_AND_EXPORT_DIGEST, &tag, sizeof tag);
    case VERIFYING:
        return session_run_on(PROGRAM_VERIFY, (const uint8_t[]){1, tag}, 2);
    default:
        return session_run_on(PROGRAM_EXPORT_DIGEST, &tag, sizeof tag);
    }
}

/* The steps before this one have settled which result it is. */
ring_status glp_hash(glp_slot result, uint8_t tag) {
    (void)result;
    return device_status(start_hash(tag));
}

/* One CRC covers all attempts, so it also shows a stray ABORT that emptied the sponge. With the
 * queue on, the core was given no key, and what waits in the sponge must never become a mask. */
static core_result await_signature(void) {
    const core_result result = core_wait_unchecked(&device);
    if (result != CORE_REJECTED || queue.is_on) {
        stage = HAS_MESSAGE;
        return result;
    }
    stage = SIGNING;
    const core_result started = session_start(PROGRAM_SIGN_AGAIN);
    return started == CORE_OK ? CORE_REJECTED : started;
}

static core_result await_response(glp_slot slot) {
    core_result result = window_select(head);
    THEN(result, session_run(slot == RING_RESPONSE ? PROGRAM_RESPOND : PROGRAM_IMPORT_CHALLENGE));
    if (slot == RING_SHORT_RESPONSE) {
        THEN(result, session_run(PROGRAM_RESPOND_SHORT));
    }
    return THEN(result, core_wait_for_output(&device));
}

/* Only the program that checks the bound can pack a response, so a misread status releases none. */
ring_status glp_respond(glp_slot slot) {
    core_result result = slot == RING_SIGNATURE ? await_signature() : await_response(slot);
    if (result == CORE_OK) {
        release_entry();
        if (slot == RING_RESPONSE) {
            export_start(RING_RESPONSE_BYTES);
        } else {
            result = export_start_short(slot == RING_SIGNATURE);
        }
        stage = slot == RING_SIGNATURE && result == CORE_REJECTED ? HAS_MESSAGE : RESTING;
    }
    return device_status(result);
}

bool glp_signs_alone(void) {
    return session_library() != NULL && (session_library()->features & CORE_FEATURE_AUTONOMOUS);
}

/* With a key the queue is stopped, so the first two entries are free. */
ring_status glp_sign_alone(const keystream_key *key, uint8_t *attempts) {
    head = 0;
    stage = RESTING;
    *attempts = GLP_MAX_ATTEMPTS;
    core_result result = window_select(head);
    THEN(result, session_run_on(PROGRAM_SIGN_WITH_SEED, key, sizeof *key));
    THEN(result, core_wait_for_output(&device));
    return device_status(THEN(result, export_start_counted(attempts)));
}

/* The arithmetic is put off until the hash. */
ring_status glp_recover(void) {
    core_result result = import_finish_public();
    return device_status(THEN(result, window_select(WINDOW_NO_ENTRY)));
}

static core_result start_packing_image(void) {
    if (stage == IDENTIFYING_WITH_SEED) {
        return session_run(PROGRAM_FILL_AND_EXPORT_IMAGE);
    }
    return session_run(stage == PUBLIC_KEY_IS_IMAGE ? PROGRAM_EXPORT_PUBLIC_KEY
                                                    : PROGRAM_EXPORT_IMAGE);
}

ring_status glp_export(glp_slot slot) {
    core_result result = CORE_OK;
    if (slot == RING_IMAGE) {
        result = start_packing_image();
        stage = RESTING;
        export_start(RING_IMAGE_BYTES);
    } else if (slot == RING_DIGEST) {
        stage = RESTING;
        export_start(DIGEST_BYTES);
    } else if (slot == RING_CHALLENGE) {
        result = core_wait_for_output(&device);
        if (result == CORE_OK) {
            export_start(GLP_CHALLENGE_BYTES);
        }
    } /* glp_respond has started any other */
    return device_status(result);
}

ring_status glp_read(uint8_t *bytes, uint16_t length) {
    return device_status(export_read(bytes, length));
}

ring_status glp_export_commitment(void) {
    ring_status status = glp_commit(RING_MASKS);
    return THEN(status, glp_export(RING_IMAGE));
}

ring_status glp_import(glp_slot slot) {
    if (slot != RING_CHALLENGE) {
        stage = VERIFYING;
    }
    return device_status(import_start(slot));
}

ring_status glp_take_message(const uint8_t mu[MU_BYTES]) {
    core_result result = session_run(PROGRAM_IMPORT_MESSAGE);
    stage = HAS_MESSAGE;
    return device_status(THEN(result, core_push_piece(&device, mu, MU_BYTES, 0)));
}

static bool survives(core_result result) {
    if (result != CORE_OK) {
        glp_close();
    }
    return result == CORE_OK;
}

void glp_discard(void) {
    fifos.is_midway = stage == SIGNING;
    core_result result = window_select(is_held || !queue.is_on ? head : WINDOW_NO_ENTRY);
    THEN(result, session_run(PROGRAM_DISCARD));
    release_entry();
    stage = RESTING;
    (void)survives(result);
}

void glp_close(void) {
    forget();
    session_close();
}

static core_result wipe_queue(void) {
    core_result result = CORE_OK;
    for (uint8_t i = 0; i < queue.filled; i++) {
        THEN(result, window_wipe_entry(entry_after(i), entry_after(i + 1)));
    }
    wipe(&queue, sizeof queue);
    return THEN(result, session_run(PROGRAM_DISCARD));
}

static ring_status start_queue(const keystream_key *key) {
    const core_result result = wipe_queue();
    queue.is_on = true;
    queue.next.key = *key;
    queue.polls_left = device.max_polls;
    return device_status(result);
}

static void stop_queue(void) {
    if (queue.is_on) {
        (void)survives(wipe_queue());
    }
}

static apdu_queue queue_level(void) {
    return (apdu_queue){queue.is_on ? window_entries() : 0, queue.filled - queue.is_filling};
}

static bool has_index_left(void) {
    return queue.next.index < UINT32_MAX;
}

static core_result extend_queue(void) {
    core_result result = window_select(entry_after(is_held + queue.filled));
    THEN(result, session_run_on(PROGRAM_FILL_ENTRY, &queue.next, sizeof queue.next));
    queue.next.index++;
    queue.filled++;
    return result;
}

static ring_status take_from_queue(void) {
    core_result result = CORE_OK;
    if (is_held) {
        result = window_wipe_entry(head, entry_after(1));
        release_entry();
    }
    if (queue.filled == 0) {
        if (result == CORE_OK && !has_index_left()) {
            return RING_EXHAUSTED;
        }
        THEN(result, extend_queue());
    }
    queue.filled--;
    queue.is_filling = false;
    is_held = true;
    if (stage == HAS_MESSAGE) {
        stage = SIGNING_WITH_ENTRY;
    }
    return device_status(THEN(result, window_select(head)));
}

static bool fill_queue(void) {
    if (!queue.is_on || stage != RESTING) {
        return false;
    }
    if (device.status & CORE_FLAG_BUSY) {
        return survives(queue.polls_left-- > 0 ? core_check(&device) : CORE_TIMED_OUT);
    }
    queue.polls_left = device.max_polls;
    queue.is_filling = is_held + queue.filled < window_entries() && has_index_left();
    return queue.is_filling && survives(extend_queue());
}

static IN_FLASH queue_operations queue_steps = {start_queue, stop_queue, queue_level, fill_queue};
