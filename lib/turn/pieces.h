/*
 * The answer so far: its pieces in the pending write, and the streams that have shown them.
 *
 * Invariant: each block that was shown and not retracted belongs to the exchange under way or to a
 * stream that is held here. A held stream is retracted before its piece is freed.
 */
#ifndef TURN_PIECES_H
#define TURN_PIECES_H

#include "check/objection.h"
#include "turn/exchange.h"
#include "turn/pending.h"

struct pieces;

/* NULL if memory runs out. Both arguments are borrowed. */
struct pieces *pieces_new(struct pending *pending, struct attempts *attempts);

/* It gives no events. */
void pieces_free(struct pieces *pieces);

/* The model that gives a piece. */
struct signer {
    const struct origin *origin;
    int64_t named_window;
};

/* Takes the message and the stream of an exchange that has ended. `flags` are the record's. */
settle_status pieces_hold(struct pieces *pieces, struct exchange *exchange, struct signer signer,
                          unsigned flags);

/* Adds the last piece for a model that has nothing to add. */
settle_status pieces_add_silence(struct pieces *pieces, struct signer signer);

/*
 * Takes back all but text, and adds the last piece of an interrupted answer. That has the text of
 * `exchange`, whose stream has ended, unless it is NULL.
 */
settle_status pieces_interrupt(struct pieces *pieces, struct exchange *exchange,
                               struct signer signer);

/* Closes an answer that has been retracted with the reply that asks for its correction. */
settle_status pieces_correct(struct pieces *pieces, const struct objection *objection);

/* How to ask for the rest of an answer that its server has paused with a token. */
struct continuation {
    settle_str token;    /* It is empty if there is none. */
    int64_t first_depth; /* The token stands for the pieces from here on; 0 if there is none. */
};

struct continuation pieces_continuation(const struct pieces *pieces);

bool pieces_have_text(const struct pieces *pieces);
bool pieces_have_calls(const struct pieces *pieces);

/* Whether a server-run MCP call had begun in any of them, or in an answer that was corrected. */
bool pieces_had_effects(const struct pieces *pieces);

/* Takes back all that they showed. The records stay, so that the answer can still be committed. */
void pieces_retract(struct pieces *pieces);

/* The same, but the records go too. */
void pieces_drop(struct pieces *pieces);

/* Lets go of the streams of an answer that is committed. */
void pieces_release(struct pieces *pieces);

#endif
