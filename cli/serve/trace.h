/* A recorded response, taken apart to be served again. */
#ifndef SERVE_TRACE_H
#define SERVE_TRACE_H

#include "recorded/bytes.h"
#include "recorded/file.h"

struct trace {
    struct text name;
    int status;
    struct bytes headers; /* whole lines, with nothing about the connection */
    struct bytes body;
    size_t *frame_starts; /* offsets in the body */
    size_t frame_count;
};

/* Loads a file's next response. The caller releases it even after a failure, which is reported. */
bool trace_load(struct trace *trace, const struct recorded_file *file);

/* The size of the body's first `count` frames. */
size_t trace_frames_size(const struct trace *trace, size_t count);

void trace_release(struct trace *trace);

#endif
