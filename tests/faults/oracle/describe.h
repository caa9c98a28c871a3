/* All that the public API shows of a thing, as text to compare. Each string must be UTF-8. */
#ifndef ORACLE_DESCRIBE_H
#define ORACLE_DESCRIBE_H

#include "oracle/screen.h"

#include <settle/sse.h>
#include <settle/stream.h>

void describe_text(struct buf *out, const char *label, settle_str text);
void describe_message(struct buf *out, const settle_message *message);
void describe_preview(struct buf *out, const settle_preview *preview);

/* A settle_sse_fn. */
void describe_frame(const settle_sse_frame *frame, void *out);

/* Of a stream that has ended. It also requires that the screen shows its message, or nothing. */
void describe_stream(struct buf *out, const settle_stream *stream, const struct screen *screen);

#endif
