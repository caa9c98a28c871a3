/*
 * A stream in the dialect DIALECT. The fast path, the yajl path, the portable scans and any split
 * give the same events and the same end. A valid message can be sent anywhere, and reads back.
 */
#include "target.h"

#include "base/utf8.h"
#include "endpoint/endpoint.h"
#include "message/setup.h"
#include "oracle/binary.h"
#include "remix.h"
#include "render.h"
#include "stream/internal.h"

#include <settle/capture.h>

/* What is the same in all readings of one body. */
struct terms {
    settle_dialect dialect;
    struct limits limits;
    int64_t max_tokens;
};

/* What must make no difference. */
struct manner {
    const char *name;
    bool learns_no_shapes, is_portable;
    size_t most_piece_bytes;
};

static bool
feed(settle_str piece, void *stream)
{
    return settle_stream_feed(stream, piece.data, piece.size) == SETTLE_OK;
}

static settle_stream *
read_body(struct buf *outcome, settle_str body, const struct terms *terms, struct manner manner)
{
    struct dice dice = dice_for(body);
    struct screen screen = {0};
    settle_stream *stream;

    REQUIRE_OK(settle_stream_new(&stream, terms->dialect));
    stream_set_limits(stream, &terms->limits);
    settle_stream_set_max_tokens(stream, terms->max_tokens);
    settle_stream_on_event(stream, screen_on_event, &screen);
    stream->learns_no_shapes = manner.learns_no_shapes;
    if (manner.is_portable)
        stream_use_scans(stream, &scans_portable, &json_scans_portable);
    in_pieces(body, manner.most_piece_bytes, &dice, feed, stream);
    settle_stream_finish(stream);
    describe_stream(outcome, stream, &screen);
    screen_fini(&screen);
    return stream;
}

/* What every request must keep of an answer: its text but for blanks, and its calls' arguments. */
static void
add_substance(struct buf *text, struct buf *calls, const settle_message *answer)
{
    struct arena arena = {0};

    for (const struct block *block = answer->blocks; block < answer->blocks + answer->block_count;
         block++) {
        struct buf *out = block->kind == BLOCK_CALL ? calls : text;
        settle_str rest = block->kind == BLOCK_CALL   ? call_arguments(&arena, &block->call)
                          : block->kind == BLOCK_TEXT ? block->prose.text
                                                      : STR("");

        while (rest.size > 0) {
            settle_str character =
                str_prefix(rest, (size_t)utf8_measure(rest.data, rest.data + rest.size));

            if (!utf8_is_blank(character))
                buf_add(out, character);
            rest = str_after(rest, character.size);
        }
    }
    arena_fini(&arena);
}

static void
describe_substance(struct buf *out, const struct chain *chain)
{
    struct buf calls = {0};

    for (size_t i = 0; i < chain->count; i++)
        if (chain->records[i]->role == SETTLE_ROLE_ASSISTANT && chain->records[i]->block_count > 0)
            add_substance(out, &calls, chain->records[i]);
    describe_text(out, "calls", buf_str(&calls));
    buf_fini(&calls);
}

static void
check_reading_back(const struct chain *chain, settle_str body, settle_dialect dialect)
{
    struct buf findings = {0}, got = {0}, wanted = {0};
    struct chain again = {0};
    settle_status status = import_noting(&again, body, dialect, &findings);

    REQUIRE(status == SETTLE_OK, "a request does not read back:%s%.*s", buf_text(&findings),
            SHOWN(body));
    describe_substance(&got, &again);
    describe_substance(&wanted, chain);
    require_same("an answer that was read back", buf_str(&got), buf_str(&wanted));
    chain_fini(&again);
    buf_fini(&findings);
    buf_fini(&got);
    buf_fini(&wanted);
}

static void
check_rendering(settle_message *answer)
{
    enum { RECORD_COUNT = 3 };
    struct tool tool = {.name = STR("look"), .schema = STR("{\"type\":\"object\"}")};
    settle_message *setup = setup_record(&(struct setup){.tools = &tool, .tool_count = 1}),
                   *prompt = message_new(SETTLE_ROLE_USER),
                   *records[RECORD_COUNT] = {setup, prompt, answer};

    message_add_text(prompt, STR("Go on."));
    for (size_t i = 0; i < RECORD_COUNT; i++)
        records[i]->depth = (int64_t)i + 1;
    answer->origin.model = STR(OWN_MODEL);
    FOR_EACH_DIALECT (dialect) {
        /* Without a tool, such a dialect would get the calls as text. */
        size_t first = dialect->writer->calls_need_tools ? 0 : 1;
        const struct chain chain = {.records = records + first, .count = RECORD_COUNT - first};
        struct buf body = {0};

        render_sendable(&body, &chain, dialect->id);
        check_reading_back(&chain, buf_str(&body), dialect->id);
        buf_fini(&body);
    }
    settle_message_free(setup);
    settle_message_free(prompt);
}

static void
check_body(settle_str body, const struct terms *terms, struct dice *dice)
{
    static const size_t piece_sizes[] = {3, 40, 40, 300, 300, 2000};
    const struct manner manners[] = {
        {"the fast path", .most_piece_bytes = SIZE_MAX},
        {"a split", .most_piece_bytes = PICK(dice, piece_sizes)},
        {"the portable scans", .is_portable = true, .most_piece_bytes = 2000},
    };
    struct buf wanted = {0}, got = {0};
    settle_stream *plain =
        read_body(&wanted, body, terms,
                  (struct manner){.learns_no_shapes = true, .most_piece_bytes = SIZE_MAX});

    for (size_t i = 0; i < COUNT_OF(manners); i++) {
        buf_clear(&got);
        settle_stream_free(read_body(&got, body, terms, manners[i]));
        require_same(manners[i].name, buf_str(&got), buf_str(&wanted));
    }
    if (settle_stream_message(plain))
        check_rendering(plain->message);
    settle_stream_free(plain);
    buf_fini(&wanted);
    buf_fini(&got);
}

/* Bedrock sends these two dialects in its binary framing. */
static void
check_in_frames(settle_str events, const struct terms *terms, struct dice *dice)
{
    struct buf frames = {0};

    if (!endpoint_of(&bedrock_cloud, DIALECT))
        return;
    add_events_as_frames(&frames, events);
    check_body(buf_str(&frames), terms, dice);
    buf_fini(&frames);
}

static struct terms
choose_terms(size_t body_size, struct dice *dice)
{
    const size_t most[LIMIT_COUNT] = {
        [SETTLE_LIMIT_EVENT_BYTES] = 600,
        [SETTLE_LIMIT_CONTENT_BYTES] = 1500,
        [SETTLE_LIMIT_RESPONSE_BYTES] = body_size + 1,
        [SETTLE_LIMIT_DEPTH] = 8,
        [SETTLE_LIMIT_BLOCKS] = 4,
        [SETTLE_LIMIT_ERROR_BYTES] = 100,
    };
    struct terms terms = {.limits = default_limits};
    size_t lowered = roll(dice, 4 * (size_t)LIMIT_COUNT);

    terms.dialect = one_in(dice, 4) ? SETTLE_DIALECT_AUTO : DIALECT;
    terms.max_tokens = one_in(dice, 4) ? 100 : 0;
    if (lowered < LIMIT_COUNT)
        terms.limits.of[lowered] = 1 + (int64_t)roll(dice, most[lowered]);
    return terms;
}

static void
skip_status(int status, void *body)
{
    (void)status, (void)body;
}

static void
skip_header(settle_str name, settle_str value, void *body)
{
    (void)name, (void)value, (void)body;
}

static void
keep_body(settle_str piece, void *body)
{
    buf_add(body, piece);
}

void
check_input(settle_str input)
{
    static const settle_capture_sink sink = {sizeof sink, skip_status, skip_header, keep_body};
    struct dice dice = dice_for(input);
    struct buf body = {0}, remixed = {0};
    struct terms terms = {.dialect = DIALECT, .limits = default_limits};

    /* A capture may have a head, which is the capture target's business. */
    if (settle_capture_unpack(input.data, input.size, &sink, &body) == SETTLE_OK) {
        check_body(buf_str(&body), &terms, &dice);
        remix(&remixed, buf_str(&body), &dice);
        terms = choose_terms(remixed.size, &dice);
        check_body(buf_str(&remixed), &terms, &dice);
        check_in_frames(buf_str(&remixed), &terms, &dice);
    }
    buf_fini(&body);
    buf_fini(&remixed);
}
