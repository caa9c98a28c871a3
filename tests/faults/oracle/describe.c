#include "oracle/describe.h"

#include "oracle/exposure.h"
#include "oracle/reference.h"
#include "oracle/require.h"
#include "json/json.h"

#include <inttypes.h>

void
describe_text(struct buf *out, const char *label, settle_str text)
{
    REQUIRE(reference_is_utf8(text), "the %s is not UTF-8: %.*s", label, SHOWN(text));
    buf_add_char(out, ' ');
    buf_add_text(out, label);
    buf_add_char(out, '=');
    buf_add(out, text);
    buf_add_char(out, '\n');
}

static void
describe_usage(struct buf *out, const settle_usage *usage)
{
    buf_printf(out, "usage %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n",
               usage->input, usage->output, usage->cache_read, usage->cache_write, usage->thinking);
}

static void
describe_block(struct buf *out, const settle_block *block)
{
    settle_str text = settle_block_text(block);

    REQUIRE(text.data[text.size] == '\0', "a block's text has no NUL after it");
    describe_text(out, settle_block_kind_name(settle_block_kind_of(block)), text);
    describe_text(out, "id", str_of(settle_block_id(block)));
    describe_text(out, settle_block_is_error(block) ? "failed" : "name",
                  str_of(settle_block_name(block)));
    if (settle_block_kind_of(block) == SETTLE_BLOCK_CALL)
        REQUIRE(*settle_block_id(block) && *settle_block_name(block) &&
                    str_starts(str_trim(text), "{") &&
                    reference_is_json(text, JSON_MAX_DEPTH, STRICT_TEXT),
                "a call cannot be run: %.*s", SHOWN(text));
}

void
describe_message(struct buf *out, const settle_message *message)
{
    char *json;
    size_t size;

    describe_text(out, settle_message_is_corrected(message) ? "corrected" : "role",
                  str_of(settle_role_name(settle_message_role(message))));
    describe_text(out, "stop", str_of(settle_stop_name(settle_message_stop(message))));
    describe_text(out, "model", str_of(settle_message_model(message)));
    describe_usage(out, settle_message_usage(message));
    for (size_t i = 0; i < settle_message_block_count(message); i++)
        describe_block(out, settle_message_block(message, i));
    if (settle_message_role(message) != SETTLE_ROLE_ASSISTANT)
        return;
    REQUIRE_OK(settle_message_json(message, &json, &size));
    REQUIRE(reference_is_json((settle_str){json, size}, JSON_MAX_DEPTH, STRICT_TEXT) &&
                !memchr(json, '\n', size),
            "an answer is not one line of JSON: %s", json);
    describe_text(out, "json", (settle_str){json, size});
    settle_free(json);
}

void
describe_preview(struct buf *out, const settle_preview *preview)
{
    for (size_t i = 0; i < preview->member_count; i++) {
        buf_printf(out, "member of type %d", preview->members[i].type);
        describe_text(out, "name", preview->members[i].name);
        describe_text(out, "value", preview->members[i].text);
    }
    if (preview->in_string) {
        describe_text(out, "pointer", preview->pointer);
        describe_text(out, "string", preview->text);
    }
}

static void
add_frame(struct buf *out, const settle_sse_frame *frame)
{
    buf_printf(out, "frame of kind %d at %" PRIu64 ", retry %" PRId64, frame->kind, frame->offset,
               frame->retry_ms);
    describe_text(out, "type", frame->type);
    describe_text(out, "id", frame->id);
    describe_text(out, "data", frame->data);
}

void
describe_frame(const settle_sse_frame *frame, void *out)
{
    SPARED(add_frame(out, frame));
}

static void
describe_fault(struct buf *out, const settle_fault *fault)
{
    REQUIRE(*fault->message, "a fault has no words");
    describe_text(out, settle_fault_kind_name(fault->kind), str_of(fault->message));
    describe_text(out, "code", str_of(fault->code));
    describe_text(out, "request", str_of(fault->request_id));
    buf_printf(out,
               "status %d, stop %d, wait %" PRId64 ", byte %" PRIu64 ", event %" PRIu64
               ", effects %d\n",
               fault->status, fault->stop, fault->wait_ms, fault->offset, fault->event,
               fault->had_effects);
}

void
describe_stream(struct buf *out, const settle_stream *stream, const struct screen *screen)
{
    const settle_message *message = settle_stream_message(stream);
    const settle_fault *fault = settle_stream_fault(stream);
    const settle_decision *decision = settle_stream_decision(stream);

    REQUIRE(decision && !message != !fault, "a stream has not just one of a message and a fault");
    screen_require(screen, message);
    buf_add(out, buf_str(&screen->log));
    if (message)
        describe_message(out, message);
    else
        describe_fault(out, fault);
    describe_usage(out, settle_stream_usage(stream));
    describe_text(out, settle_decision_kind_name(decision->kind), str_of(decision->reason));
}
