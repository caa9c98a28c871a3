#include "unit/reading.h"

#include "base/utf8.h"
#include "stream/internal.h"

#include <inttypes.h>
#include <stdlib.h>

static void
note_event(const settle_event *event, void *user)
{
    struct reading *reading = user;
    const struct shape *shape = reading->stream->shapes.last;
    struct buf *log = &reading->events;

    cr_assert(utf8_is_valid(event->text));
    if (event->kind == SETTLE_EVENT_BLOCK_START) {
        reading->shown++;
        buf_printf(log, "+%" PRIu64 " %s", event->block, settle_block_kind_name(event->block_kind));
    } else if (event->kind == SETTLE_EVENT_DELTA) {
        cr_assert_gt(event->text.size, 0);
        reading->deltas++;
        reading->shape_deltas += shape && event == &shape->delta;
        buf_printf(log, "%" PRIu64, event->block);
    } else {
        reading->shown -= event->kind == SETTLE_EVENT_RETRACT;
        buf_printf(log, "%c%" PRIu64, event->kind == SETTLE_EVENT_RETRACT ? 'x' : '-',
                   event->block);
    }
    buf_add_text(log, event->text.size > 0 ? " " : "");
    buf_add(log, event->text);
    buf_add_text(log, "; ");
}

struct reading *
reading_new(settle_dialect dialect, struct way way)
{
    struct reading *reading = calloc(1, sizeof *reading);

    cr_assert_not_null(reading);
    ASSERT_OK(settle_stream_new(&reading->stream, dialect));
    settle_stream_on_event(reading->stream, note_event, reading);
    reading->stream->learns_no_shapes = way.learns_no_shapes;
    if (way.is_portable)
        stream_use_scans(reading->stream, &scans_portable, &json_scans_portable);
    return reading;
}

settle_status
reading_feed(struct reading *reading, settle_str body, struct way way)
{
    size_t size = way.first_size > 0 ? way.first_size : way.read_size;
    settle_status status = SETTLE_OK;

    for (; body.size > 0 && status == SETTLE_OK; size = way.read_size) {
        settle_str piece = size > 0 ? str_prefix(body, size) : body;
        char *copy = malloc(piece.size);

        cr_assert_not_null(copy);
        status =
            settle_stream_feed(reading->stream, memcpy(copy, piece.data, piece.size), piece.size);
        free(copy);
        body = str_after(body, piece.size);
    }
    return settle_stream_finish(reading->stream);
}

void
reading_free(struct reading *reading)
{
    settle_stream_free(reading->stream);
    buf_fini(&reading->events);
    free(reading);
}

static struct reading *
read_in_way(settle_dialect dialect, const char *body, struct way way)
{
    struct reading *reading = reading_new(dialect, way);

    reading_feed(reading, str_of(json_of("%s", body)), way);
    return reading;
}

struct reading *
read_body(settle_dialect dialect, const char *body)
{
    return read_in_way(dialect, body, (struct way){0});
}

struct reading *
read_error(int status, const char *const *headers, const char *body)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_AUTO, (struct way){0});

    settle_stream_set_status(reading->stream, status);
    for (; headers && headers[0]; headers += 2)
        settle_stream_add_header(reading->stream, headers[0], strlen(headers[0]), headers[1],
                                 strlen(headers[1]));
    ASSERT_STATUS(reading_feed(reading, str_of(body), (struct way){0}), SETTLE_ERR_FAULT);
    return reading;
}

static const char *
count_text(const char *name, int64_t count)
{
    return count != 0 ? text_of(", %s %" PRId64, name, count) : "";
}

const char *
meaning_of(const struct fault *fault)
{
    cr_assert(fault->window == 0 || fault->prompt_room == fault->window);
    return text_of("%s%s%s%s%s", settle_fault_kind_name(fault->view.kind),
                   fault->is_about_input ? ", input" : "", count_text("had", fault->prompt_tokens),
                   count_text(fault->window > 0 ? "window" : "room", fault->prompt_room),
                   count_text(fault->shares_window ? "left" : "highest", fault->highest_limit));
}

static void
write_block(struct buf *out, const settle_block *block)
{
    settle_block_kind kind = settle_block_kind_of(block);
    const char *id = settle_block_id(block);

    buf_printf(out, " %s(", settle_block_kind_name(kind));
    if (kind == SETTLE_BLOCK_CALL)
        buf_printf(out, "%s %s ", str_starts(str_of(id), "call_") ? "fresh" : id,
                   settle_block_name(block));
    buf_add(out, kind == SETTLE_BLOCK_OTHER ? str_of(settle_block_name(block))
                                            : settle_block_text(block));
    buf_add_char(out, ')');
}

static void
write_outcome(struct buf *out, const settle_stream *stream)
{
    const settle_message *message = settle_stream_message(stream);

    if (!message) {
        buf_printf(out, "%s > %s", settle_fault_kind_name(settle_stream_fault(stream)->kind),
                   settle_decision_kind_name(settle_stream_decision(stream)->kind));
        return;
    }
    buf_add_text(out, settle_stop_name(settle_message_stop(message)));
    for (size_t i = 0; i < settle_message_block_count(message); i++)
        write_block(out, settle_message_block(message, i));
}

const char *
outcome_of(const settle_stream *stream)
{
    struct buf out = {0};
    const char *kept;

    write_outcome(&out, stream);
    kept = keep(buf_str(&out));
    buf_fini(&out);
    return kept;
}

const char *
provider_json(const settle_message *message)
{
    const char *kept;
    char *json;
    size_t size;

    ASSERT_OK(settle_message_json(message, &json, &size));
    kept = keep((settle_str){json, size});
    settle_free(json);
    return kept;
}

static const char *
usage_text(const settle_usage *usage)
{
    return text_of("%" PRId64 " in, %" PRId64 " out, %" PRId64 " read, %" PRId64
                   " written, %" PRId64 " thinking",
                   usage->input, usage->output, usage->cache_read, usage->cache_write,
                   usage->thinking);
}

static const char *
details_of(const settle_stream *stream)
{
    const settle_fault *fault = settle_stream_fault(stream);

    return fault ? fault->message : provider_json(settle_stream_message(stream));
}

char *
reading_in_full(struct reading *reading)
{
    const settle_fault *fault = settle_stream_fault(reading->stream);
    struct buf out = {0};
    char *text;
    size_t size;

    write_outcome(&out, reading->stream);
    buf_printf(&out, "\n%s\n%s\n%s\n", buf_text(&reading->events), details_of(reading->stream),
               usage_text(settle_stream_usage(reading->stream)));
    if (fault)
        buf_printf(&out, "in event %" PRIu64, fault->event);
    ASSERT_OK(buf_release(&out, &text, &size));
    return text;
}

static void
check_other_ways(settle_dialect dialect, const struct stream_case *row, const char *wanted)
{
    static const struct way ways[] = {
        {.read_size = 1}, {.read_size = 61}, {.learns_no_shapes = true}, {.is_portable = true}};

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct reading *reading = read_in_way(dialect, row->body, ways[i]);
        char *got = reading_in_full(reading);

        cr_expect_str_eq(got, wanted, "%s, in way %zu:\n%s\nnot\n%s", row->what, i, got, wanted);
        free(got);
        reading_free(reading);
    }
}

static void
check_case(settle_dialect dialect, const struct stream_case *row)
{
    struct reading *reading = read_body(dialect, row->body);
    const settle_message *message = settle_stream_message(reading->stream);
    const char *outcome = outcome_of(reading->stream), *details = details_of(reading->stream);
    char *whole = reading_in_full(reading);
    struct json_tape tape = {0};
    struct json *root;

    cr_expect_str_eq(outcome, json_of("%s", row->outcome), "%s: %s", row->what, whole);
    cr_expect(!row->part || strstr(details, json_of("%s", row->part)), "%s: %s", row->what,
              details);
    cr_expect_eq(reading->shown, message ? settle_message_block_count(message) : 0,
                 "%s: each block must be kept or retracted", row->what);
    cr_expect(!message || json_parse(&tape, str_of(details), &root) == SETTLE_OK, "%s: %s",
              row->what, details);
    check_other_ways(dialect, row, whole);
    json_tape_fini(&tape);
    free(whole);
    reading_free(reading);
}

void
check_cases(settle_dialect dialect, const struct stream_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_case(dialect, &cases[i]);
}

void
assert_usage(settle_dialect dialect, const char *body, settle_usage wanted)
{
    struct reading *reading = read_body(dialect, body);

    assert_str(str_of(usage_text(settle_stream_usage(reading->stream))), usage_text(&wanted));
    reading_free(reading);
}

void
assert_events(settle_dialect dialect, const char *body, const char *wanted)
{
    struct reading *reading = read_body(dialect, body);

    assert_str(buf_str(&reading->events), json_of("%s", wanted));
    reading_free(reading);
}
