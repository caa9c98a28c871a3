/* Writes AWS's binary framing, with none of the code that reads it. */
#ifndef ORACLE_BINARY_H
#define ORACLE_BINARY_H

#include "base/buf.h"

uint32_t reference_crc(settle_str bytes);

void add_string_header(struct buf *headers, const char *name, settle_str value);

/* The first twelve bytes of a frame. */
void add_prelude(struct buf *out, size_t frame_size, size_t headers_size);

void add_binary_frame(struct buf *out, settle_str headers, settle_str payload);

/* `kind` is "event" or "exception". */
void add_named_frame(struct buf *out, const char *kind, settle_str name, settle_str payload);

/*
 * Writes each server-sent event's data as a frame. An error becomes an exception, {"NAME":{...}}
 * an event of Converse, and anything else a chunk of InvokeModel.
 */
void add_events_as_frames(struct buf *out, settle_str events);

#endif
