/*
 * The course of a turn: what to ask next, and what to do with each response. It knows nothing of
 * the host's steps or of the store.
 *
 * Invariant: it says to ask again only within the cap on requests.
 */
#ifndef TURN_COURSE_H
#define TURN_COURSE_H

#include "turn/exchange.h"
#include "turn/pending.h"
#include "turn/roster.h"

/* What the host has set on its turn. */
struct course_terms {
    const settle_config *config;
    struct roster *roster;
    bool only_compacts;
    uint64_t seed;
    settle_event_fn *on_event;
    void *user; /* For events and hooks. */
    struct recorder_sink capture;
};

struct course;

/* NULL if memory runs out. The roster is drawn up. The terms are copied, and the rest borrowed. */
struct course *course_new(const struct course_terms *terms, struct pending *pending,
                          struct attempts *attempts);

/* It gives no events. */
void course_free(struct course *course);

/* Starts on a conversation that has been loaded. A failure may come with words in `*problem`. */
settle_status course_begin(struct course *course, int64_t unix_ms, const char **problem);

/* Makes the next request, and logs its attempt. */
settle_status course_ask(struct course *course, int64_t now_ms, struct exchange **out);

/*
 * Takes an exchange whose response has ended, and frees it. The attempt gets its decision, which is
 * carried out, and what it showed is retracted unless it is part of the answer. A wait of
 * `time_left_ms` or more is not begun.
 */
void course_conclude(struct course *course, struct exchange *exchange, int64_t time_left_ms);

/* The answer or the summary that is ready to commit, or NULL. */
const settle_message *course_outcome(const struct course *course);

/* What the outcome's repairs and compactions leave out; NULL past the last. */
const settle_loss *course_loss(const struct course *course, size_t index);

/* After a decision to fail, the fault that the turn ends with. It lasts as long as the attempts. */
const settle_fault *course_failure(const struct course *course);

/* Takes back all that was shown of the answer, which can still be committed. */
void course_retract(struct course *course);

/* Lets go of what only a retraction would have needed. */
void course_note_commit(struct course *course);

#endif
