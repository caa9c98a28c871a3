#include "options.h"
#include "writer.h"

#include <settle/json.h>

#include <string.h>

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

static bool
has_head(settle_str response)
{
    static const char lead[] = "\xef\xbb\xbf \t\r\n", version[] = "HTTP/";
    size_t at = 0;

    while (at < response.size && memchr(lead, response.data[at], sizeof lead - 1))
        at++;
    return response.size - at >= strlen(version) &&
           memcmp(response.data + at, version, strlen(version)) == 0;
}

/* A bare body is read as a file is, so that a HAR file is not taken for a server's error. */
static void
read_response(struct reader *reader, settle_capture *capture, settle_str response)
{
    size_t taken;

    if (has_head(response)) {
        if (settle_capture_feed(capture, response.data, response.size) != SETTLE_OK)
            return; /* The stream has ended, and its fault is a verdict like any other. */
    } else if (settle_capture_take(capture, response.data, response.size, true, &taken)) {
        reader_fail(reader, SETTLE_ERR_USAGE,
                    "a second response begins at byte %zu: judge each by itself", taken);
    }
    settle_capture_finish(capture);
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
    if (reader_is_ok(&reader))
        read_response(&reader, capture, request.blobs[0]);
    if (reader_is_ok(&reader))
        WRITE_NEUTRAL(&verdict, settle_json_stream_outcome, stream, SETTLE_JSON_FULL);
    settle_capture_free(capture);
    settle_stream_free(stream);
    failure = reader_finish(&reader);
    return failure.status == SETTLE_OK ? writer_finish(&verdict) : failure;
}
