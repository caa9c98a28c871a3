/* Streams, stores and turns for the programs that use no network. */
#ifndef BENCH_OFFLINE_H
#define BENCH_OFFLINE_H

#include "measure.h"

#include <settle/settle.h>

/* The model in every generated trace and history. */
#define MODEL "bench"
#define PROMPT "Go on with the next step."

/* With `url` NULL, the model is at its provider's; nothing here sends it a request. */
settle_config *new_config(settle_dialect dialect, const char *url);

settle_history *open_history(const char *location);

/* Exits with the history's own words unless `status` is SETTLE_OK. */
void must_store(const settle_history *history, settle_status status);

/* A stream that has read the whole of a valid trace. */
settle_stream *read_stream(struct file trace);

/* Commits `stream` after PROMPT, at the conversation's head. */
void commit_stream(settle_history *history, const char *conversation, settle_stream *stream);

/* A turn that has PROMPT. */
settle_turn *new_turn(const settle_config *config, settle_history *history,
                      const char *conversation);

/* Runs a turn that `trace` answers to its commit, and gives the size of its request's body. */
size_t answer_turn(settle_turn *turn, struct file trace);

#endif
