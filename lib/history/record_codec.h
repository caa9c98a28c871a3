/* The stored form of a record: a body of tagged fields, and beside it the record's text. */
#ifndef HISTORY_RECORD_CODEC_H
#define HISTORY_RECORD_CODEC_H

#include "history/fields.h"
#include "message/message.h"

/* Stores the payload of inline media apart from its record, and gives the id that it has there. */
typedef int64_t media_store_fn(settle_str payload, void *context);

/* Replaces what the writer holds. The record's id and depth are left out. */
void record_encode(struct field_writer *writer, const settle_message *record,
                   media_store_fn *store_media, void *context);

/* Decoded media that still lacks its payload. */
struct wanted_media {
    int64_t id;
    struct media *media;
    const settle_message *record;
};

/*
 * Decodes a record into `pool`, unindexed, and adds to the struct wanted_media in `wanted`. Unless
 * the verdict is that it is sound, the record is fit for nothing and needs no freeing.
 */
enum verdict record_decode(settle_str body, settle_str text, struct arena *pool, struct buf *wanted,
                           settle_message **out);

#endif
