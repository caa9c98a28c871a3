/* The public calls that no other program times, each on inputs of one size. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include "offline.h"

struct inputs {
    struct file text, tools, image;
    struct file trace;       /* an answer with one call, which has the argument "content" */
    struct file response;    /* the trace as chunked HTTP */
    struct file body;        /* a request that holds a conversation */
    const char *location;    /* a store with a conversation "main", which has a journal */
    settle_history *history; /* that store */
    settle_stream *stream;   /* has read the trace */
    settle_config *config;
    double start, seconds;
};

struct call {
    const char *name;
    void (*run)(struct inputs *inputs); /* puts what is timed between the next two */
};

void start_timing(struct inputs *inputs);
void stop_timing(struct inputs *inputs);

/* Ends with an entry that has no name. */
extern const struct call history_calls[];

#endif
