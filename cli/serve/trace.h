/* A saved response, taken apart to be served again. */
#ifndef SERVE_TRACE_H
#define SERVE_TRACE_H

#include "shell/text.h"

struct trace {
    int status;
    struct text headers; /* whole lines, with a content type and nothing about the connection */
    struct text body;
    bool has_content_type;
    size_t *frame_starts; /* offsets in the body */
    size_t frame_count;
};

/* The caller releases it even after a failure, which is reported. */
bool trace_load(struct trace *trace, const char *path);

/* The size of the body's first `count` frames. */
size_t trace_frames_size(const struct trace *trace, size_t count);

void trace_release(struct trace *trace);

#endif
