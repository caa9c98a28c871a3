/* A model's answer, written as each dialect streams it. */
#ifndef ORACLE_ANSWER_H
#define ORACLE_ANSWER_H

#include "base/buf.h"

enum finish {
    FINISH_END,
    FINISH_LENGTH,
    FINISH_PAUSE,
    FINISH_FILTER,
    FINISH_UNKNOWN,
    FINISH_COUNT
};

struct answer {
    settle_dialect dialect;
    size_t serial;     /* makes its ids and signatures unique */
    const char *words; /* plain ASCII, for each delta and in each call's arguments */
    bool has_thinking, has_server_tool;
    bool leaves_server_call;   /* anthropic: it ends with a server's call that has no result */
    bool finishes_server_call; /* anthropic: it starts with the result for the serial before */
    size_t deltas, calls;
    size_t prompt_tokens; /* as its usage reports them */
    const char *call_id;  /* for all its calls; NULL gives each its own */
    bool is_invoked;      /* anthropic: it comes in binary frames, as from Bedrock */
    bool has_cut_arguments;
    enum finish finish; /* where the dialect has no pause, that is an unknown reason */
    const char *error;  /* unless NULL, an error's JSON comes instead of the finish */
};

/* Returns the size of the shortest start of `out` that has the terminal signal. */
size_t write_answer(struct buf *out, const struct answer *answer);

#endif
