/*
 * The course of a turn: what to ask next, and what to do with each response. It knows nothing of
 * the host's steps or of the store.
 *
 * Invariant: it says to ask again only within the cap on requests.
 */
#ifndef TURN_COURSE_H
#define TURN_COURSE_H

#include "turn/exchange.h"
#include "turn/hooks.h"
#include "turn/pending.h"
#include "turn/roster.h"

/* What the host has set on its turn. */
struct course_terms {
    const settle_config *config;
    struct roster *roster;
    struct hooks *hooks;
    bool only_compacts;
    uint64_t seed;
    settle_event_fn *on_event;
    void *user;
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

/*
 * Offers a compaction that has just begun to the compact hook, which may leave nothing to ask. It
 * is called again while the hook is awaited. With SETTLE_ERR_LIMIT the turn cannot go on.
 */
settle_status course_offer_compaction(struct course *course);

/* Whether that hook has had its say. */
bool course_is_ready_to_ask(const struct course *course);

/* Makes the next request. */
settle_status course_ask(struct course *course, struct exchange **out);

/* Logs the attempt of that request, which is about to be sent. */
settle_status course_note_request(struct course *course);

/* Takes over an exchange whose response has ended, or was ended because the turn is interrupted. */
void course_take(struct course *course, struct exchange *exchange, bool is_interrupted);

/* Takes an interruption that comes between two requests. */
void course_interrupt(struct course *course);

/* Has what was taken end in the caller's own fault, whatever a hook may yet answer. */
void course_overrule(struct course *course, settle_fault_kind kind, const char *words);

/*
 * Judges what was taken, and returns false while a hook is awaited. In the end the attempt has its
 * decision, which has been carried out, and what it showed is retracted unless it is part of the
 * answer. A wait of `time_left_ms` or more is not begun.
 */
bool course_conclude(struct course *course, int64_t time_left_ms);

/* The answer or the summary that is ready to commit, or NULL. */
const settle_message *course_outcome(const struct course *course);

/* What the outcome's repairs and compactions leave out; NULL past the last. */
const settle_loss *course_loss(const struct course *course, size_t index);

/* The fault that the turn has to end with, or NULL. It lasts as long as the attempts. */
const settle_fault *course_failure(const struct course *course);

/* Takes back all that was shown of the answer, which can still be committed. */
void course_retract(struct course *course);

/* Lets go of what only a retraction would have needed. */
void course_note_commit(struct course *course);

#endif
