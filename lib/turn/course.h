/*
 * The course of a turn: its parts, and the request that they make next. It knows nothing of the
 * host's steps or of the store.
 */
#ifndef TURN_COURSE_H
#define TURN_COURSE_H

#include "turn/review.h"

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

/* The part that takes each response. */
struct review *course_review(const struct course *course);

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

/* Takes back all that was shown of the answer, which can still be committed. */
void course_retract(struct course *course);

/* Lets go of what only a retraction would have needed. */
void course_note_commit(struct course *course);

#endif
