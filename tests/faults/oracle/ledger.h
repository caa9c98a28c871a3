/*
 * The things that a conversation has stored, each known by a mark that is in its bytes and nowhere
 * else. The ledger reads requests, and requires a reported loss for each thing that leaves them.
 */
#ifndef ORACLE_LEDGER_H
#define ORACLE_LEDGER_H

#include "base/buf.h"
#include "oracle/dice.h"

#include <settle/turn.h>

enum thing_kind {
    THING_PROMPT,
    THING_ANSWER,
    THING_RESULT,
    THING_MEDIA,
    THING_SERVER_BLOCK,
    THING_REASONING,
    THING_ID,
    THING_SUMMARY,
    THING_KINDS
};

enum { MARK_SIZE = 32 };

struct thing {
    enum thing_kind kind;
    char mark[MARK_SIZE];
    bool is_due;  /* requests must have it */
    bool is_told; /* a model has summarised it */
};

/* Zeroed, it is empty. */
struct ledger {
    struct buf things;
    unsigned losses; /* a bit for each kind that was reported since the last turn */
};

/* A provider's own thing is due only once a request has had it, since dialects differ in that. */
void ledger_add(struct ledger *ledger, enum thing_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Notes a request for an answer, or one that has got its summary. */
void ledger_note_request(struct ledger *ledger, settle_str body);
void ledger_note_summary(struct ledger *ledger, settle_str body);

/* Notes losses that were reported between turns, as a bit for each kind. */
void ledger_note_losses(struct ledger *ledger, unsigned losses);

/* A thing that `body` has and `own_input` lacks, of any kind with the same chance; or NULL. */
const struct thing *ledger_pick(const struct ledger *ledger, struct dice *dice, settle_str body,
                                settle_str own_input);

/* Requires that `turn` reports a loss for each thing that is due, but not in its `last_request`. */
void ledger_settle(struct ledger *ledger, const settle_turn *turn, settle_str last_request);

void ledger_fini(struct ledger *ledger);

#endif
