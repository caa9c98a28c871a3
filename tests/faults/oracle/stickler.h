/*
 * A server that answers soundly, but may take against something stored when a turn begins, and from
 * then on rejects each request that has it. Its model may be a poor summariser.
 */
#ifndef ORACLE_STICKLER_H
#define ORACLE_STICKLER_H

#include "oracle/grudge.h"

enum { MOST_GRUDGES = 4 };

enum summariser {
    SUMMARISER_SOUND,
    SUMMARISER_WORDY, /* It writes more than it was given. */
    SUMMARISER_SILENT,
    SUMMARISER_CALLING,
    SUMMARISER_CUT,
    SUMMARISER_KINDS
};

/* Zeroed but for the first two, it is ready. */
struct stickler {
    struct dice *dice;
    struct ledger *ledger;
    enum summariser summariser;
    struct grudge grudges[MOST_GRUDGES];
    size_t grudge_count;

    /* These are of the turn under way. */
    size_t grudges_to_take;
    settle_str own_input; /* the prompt's text and its marks */
    struct buf setup;     /* the system prompt and the tools of the first request for an answer */
    struct buf accepted;  /* the request that it has answered */
    size_t rejections;
};

/* It takes so many new grudges, if the turn's first request gives it cause. */
void stickler_begin_turn(struct stickler *stickler, size_t grudges, settle_str own_input);

/* The caller releases the body. */
struct reply stickler_reply(struct stickler *stickler, const settle_attempt *attempt,
                            settle_str body, size_t serial);

/* Has any window take so many bytes more than the request that was last answered. */
void stickler_leave_room(struct stickler *stickler, size_t bytes);

void stickler_fini(struct stickler *stickler);

#endif
