#include "options.h"
#include "writer.h"

#include <settle/json.h>

static settle_stream *
open_stream(struct reader *reader, struct value *members)
{
    settle_stream *stream;

    reader_check(
        reader, settle_stream_new(&stream, read_dialect(reader, member(members, "dialect"))), NULL);
    if (!stream)
        return NULL;
    settle_stream_set_max_tokens(stream, read_integer(reader, member(members, "max_tokens"), 0));
    for (size_t i = 0; i < limit_count; i++) {
        const struct value *value = member(members, limit_names[i]);
        int64_t number = read_integer(reader, value, 0);

        if (value && settle_stream_set_limit(stream, (settle_limit)i, number) != SETTLE_OK)
            reader_fail(reader, SETTLE_ERR_USAGE, "%s is out of range", value->name);
    }
    reject_unread(reader, members);
    return stream;
}

struct binding_reply
binding_judge(struct binding_request request)
{
    struct reader reader = {.request = request};
    settle_stream *stream = open_stream(&reader, read_root(&reader, request.json));
    settle_capture *capture = NULL;
    struct writer verdict = {0};
    struct binding_reply failure;

    if (request.blob_count != 1)
        reader_fail(&reader, SETTLE_ERR_USAGE, "there must be one response to judge");
    if (reader_is_ok(&reader))
        reader_check(&reader, settle_capture_new(&capture, SETTLE_CAPTURE_SAVED, stream), NULL);
    if (reader_is_ok(&reader)) {
        /* Either way the stream has ended, and a fault is a verdict like any other. */
        if (settle_capture_feed(capture, request.blobs[0].data, request.blobs[0].size) == SETTLE_OK)
            settle_capture_finish(capture);
        WRITE_NEUTRAL(&verdict, settle_json_stream_outcome, stream, SETTLE_JSON_FULL);
    }
    settle_capture_free(capture);
    settle_stream_free(stream);
    failure = reader_finish(&reader);
    return failure.status == SETTLE_OK ? writer_finish(&verdict) : failure;
}
