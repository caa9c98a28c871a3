/* What the parts of a story share. */
#ifndef ORACLE_CAST_H
#define ORACLE_CAST_H

#include "oracle/promises.h"
#include "oracle/stickler.h"

struct cast {
    struct dice *dice;
    struct promises promises;
    settle_config *config;
    settle_turn *turn;
    int64_t now;
    size_t serial;             /* for whatever must be unique */
    bool has_results;          /* the last answer had calls */
    struct stickler *stickler; /* unless NULL, it gives each reply, and nothing else goes wrong */
    size_t events_to_cancel;   /* 0 if no callback will */
};

/* caller.c: makes `config`, with hooks that roll the dice, and notes its options in `terms`. */
void choose_config(struct cast *cast, struct terms *terms);

/* The same with one model, a system prompt, tools, the default budgets and no hooks. */
void choose_usual_config(struct cast *cast, struct terms *terms, int64_t context_window);

/* Gives results for some of the open calls. */
void hand_in_results(struct cast *cast);

/* Gives the turn its input, if any, which `prompt` then holds. False if memory ran out. */
bool give_input(struct cast *cast, struct terms *terms, struct buf *prompt);

/* host.c: drives the turn until it is done; or, giving false, until the host walks away. */
bool drive_turn(struct cast *cast);

#endif
