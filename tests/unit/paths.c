/* What a long answer gives depends on its bytes alone, and no start of it is an answer. */
#include "unit/frames.h"
#include "unit/reading.h"

#include <stdlib.h>

enum { DELTAS = 8 };

/* In a frame that is repeated, @ stands for a piece of text and # for a number. */
struct run {
    const char *before, *frame;
};

struct sample {
    settle_dialect dialect;
    struct run runs[3];
    const char *end;
    const char *signal; /* the frame that has this proves the answer whole */
};

/* clang-format off */
static const struct sample samples[] = {
    {SETTLE_DIALECT_ANTHROPIC,
     {{A_START A_OPEN_THINKING(0), A_THOUGHT(0, "@")},
      {A_SIGN(0, "S") A_CLOSE(0) A_OPEN_TEXT(1),
       DATA("{'type':'content_block_delta','index':1,'delta':{'type':'text_delta','text':'@'}  }")},
      {A_CLOSE(1) A_OPEN_CALL(2, "a") A_INPUT(2, "{`s`:`"), A_INPUT(2, "#")}},
     A_INPUT(2, "`}") A_CLOSE(2) A_END("tool_use"), "\"message_stop\""},
    {SETTLE_DIALECT_OPENAI_CHAT,
     {{"", C_THOUGHT("@")},
      {"", DATA("{'choices':[{'delta':{'content':'@'}}],'usage':{'completion_tokens':#},'pad':'#'}")},
      {C_CALL(0, "a", "ls", "{`s`:`") C_CALL(1, "b", "ls", "{`s`:`"), C_INPUT(0, "#") C_INPUT(1, "#")}},
     C_INPUT(0, "`}") C_INPUT(1, "`}") C_END("tool_calls"), "finish_reason"},
    {SETTLE_DIALECT_OPENAI_RESPONSES,
     {{R_START, R_SUMMARY(0, 0, "@")},
      {R_DONE(0, R_REASONING("rs", "'encrypted_content':'E'")),
       R_AT("output_text.delta", 1, "'sequence_number':#,'item_id':'m#','delta':'@'")},
      {R_DONE(1, "{'type':'message'}") R_ADDED(2, R_FUNCTION("a", "")) R_INPUT(2, "{`s`:`"),
       R_INPUT(2, "#")}},
     R_INPUT(2, "`}") R_DONE(2, R_FUNCTION("a", "")) R_END, "\"response.completed\""},
    {SETTLE_DIALECT_GEMINI,
     {{"", G_THOUGHT("@")},
      {"", "data: {'candidates':[{'content':{'parts':[{'text':'@'}]}}],"
           "'usageMetadata':{'candidatesTokenCount':#}}\r\n\r\n"},
      {G_PART("'text':'','thoughtSignature':'S'"), G_TEXT("@")}},
     G_CALL("'id':'a','name':'ls'") G_END("STOP"), "finishReason"},
};
/* clang-format on */

static void
add_frame(struct buf *body, const char *frame, bool has_flaws, uint64_t *seed)
{
    static const char *const pieces[] = {"a", " word", "\\n`", "\\\\", "\\u20ac",
                                         "\xe2\x82\xac\xf0\x9f\x98\x80", "\\ud83d\\ude00",
                                         "a run of text that is longer than one vector is",
                                         /* These send a frame down the other path. */
                                         "", "\\ud83d", "\\ude00", "\xff"};
    size_t choices = COUNT_OF(pieces) - (has_flaws ? 0 : 4);

    for (; *frame; frame++) {
        if (*frame == '@')
            buf_add_text(body, pieces[random_below(seed, choices)]);
        else if (*frame == '#')
            buf_printf(body, "%d", (int)random_below(seed, 2000));
        else
            buf_add_char(body, *frame);
    }
}

static settle_str
body_of(const struct sample *sample, size_t deltas, bool has_flaws, uint64_t seed)
{
    struct buf written = {0};
    const char *body;

    for (size_t run = 0; run < COUNT_OF(sample->runs); run++) {
        buf_add_text(&written, sample->runs[run].before);
        for (size_t i = 0; i < deltas; i++)
            add_frame(&written, sample->runs[run].frame, has_flaws, &seed);
    }
    body = json_of("%s%s", buf_text(&written), sample->end);
    buf_fini(&written);
    return str_of(body);
}

/* The caller frees it. */
static char *
result_of(settle_dialect dialect, settle_str body, struct way way)
{
    struct reading *reading = reading_new(dialect, way);
    char *result;

    reading_feed(reading, body, way);
    result = reading_in_full(reading);
    reading_free(reading);
    return result;
}

static void
assert_result(settle_dialect dialect, settle_str body, struct way way, const char *wanted)
{
    char *got = result_of(dialect, body, way);

    cr_assert_str_eq(got, wanted, "%s, reads of %zu then %zu:\n%s\nnot\n%s",
                     settle_dialect_name(dialect), way.first_size, way.read_size, got, wanted);
    free(got);
}

Test(paths, every_split_gives_the_same_events_and_message)
{
    for (const struct sample *sample = samples; sample < END_OF(samples); sample++) {
        settle_str body = body_of(sample, DELTAS, true, 1);
        char *wanted = result_of(sample->dialect, body, (struct way){0});

        cr_assert(str_starts(str_of(wanted), "tool_use thinking("), "%s", wanted);
        for (size_t size = 1; size < body.size; size++)
            assert_result(sample->dialect, body, (struct way){.first_size = size}, wanted);
        for (size_t size = 1; size < 200; size++)
            assert_result(sample->dialect, body, (struct way){.read_size = size}, wanted);
        assert_result(SETTLE_DIALECT_AUTO, body, (struct way){0}, wanted);
        free(wanted);
    }
}

static void
assert_paths_agree(settle_dialect dialect, settle_str body)
{
    char *wanted = result_of(dialect, body, (struct way){.learns_no_shapes = true});

    assert_result(dialect, body, (struct way){0}, wanted);
    assert_result(dialect, body, (struct way){.is_portable = true}, wanted);
    assert_result(dialect, body, (struct way){.is_portable = true, .learns_no_shapes = true},
                  wanted);
    free(wanted);
}

Test(paths, shapes_yajl_and_the_portable_scans_agree)
{
    for (const struct sample *sample = samples; sample < END_OF(samples); sample++)
        for (uint64_t seed = 1; seed <= 20; seed++)
            assert_paths_agree(sample->dialect, body_of(sample, 30, true, seed));
}

Test(paths, they_agree_when_a_byte_is_wrong)
{
    static const char wrong[] = "\"\\\n\r {}0-,:x\x1f\xff";
    uint64_t seed = 1;

    for (const struct sample *sample = samples; sample < END_OF(samples); sample++) {
        settle_str body = body_of(sample, DELTAS, false, 1);
        struct buf changed = {0};

        for (int i = 0; i < 400; i++) {
            buf_clear(&changed);
            buf_add(&changed, body);
            cr_assert_not_null(changed.data);
            changed.data[random_below(&seed, body.size)] = wrong[random_below(&seed, sizeof wrong)];
            assert_paths_agree(sample->dialect, buf_str(&changed));
        }
        buf_fini(&changed);
    }
}

Test(paths, nearly_every_delta_takes_a_shape)
{
    static const struct way ways[] = {
        {0}, {.is_portable = true}, {.read_size = 1000}, {.learns_no_shapes = true}};

    for (const struct sample *sample = samples; sample < END_OF(samples); sample++) {
        for (const struct way *way = ways; way < ways + COUNT_OF(ways); way++) {
            struct reading *reading = reading_new(sample->dialect, *way);

            ASSERT_OK(reading_feed(reading, body_of(sample, 200, false, 1), *way));
            cr_expect(way->learns_no_shapes ? reading->shape_deltas == 0
                                            : reading->shape_deltas > reading->deltas * 95 / 100,
                      "%s: %zu of %zu", settle_dialect_name(sample->dialect), reading->shape_deltas,
                      reading->deltas);
            reading_free(reading);
        }
    }
}

static void
count_message(const settle_message *message, void *count)
{
    (void)message;
    ++*(int *)count;
}

static settle_status
commit(settle_history *history, settle_dialect dialect, settle_str body)
{
    struct reading *reading = reading_new(dialect, (struct way){0});
    settle_status status;
    settle_head head;

    if (reading_feed(reading, body, (struct way){0}) != SETTLE_OK) {
        cr_assert_eq(reading->shown, 0, "%zu bytes: %s", body.size, buf_text(&reading->events));
        cr_assert_null(settle_stream_message(reading->stream));
        cr_assert_eq(settle_stream_decision(reading->stream)->kind, SETTLE_DECISION_BACKOFF);
    }
    ASSERT_OK(settle_history_head(history, "c", &head));
    status = settle_history_commit(history, "c", head, "Go", 2, reading->stream);
    reading_free(reading);
    return status;
}

Test(paths, a_cut_before_the_terminal_signal_leaves_the_history_unchanged)
{
    for (const struct sample *sample = samples; sample < END_OF(samples); sample++) {
        settle_str body = body_of(sample, 4, false, 1);
        const char *signal = strstr(body.data, sample->signal);
        size_t whole_size = (size_t)(signal - body.data) + strcspn(signal, "\n");
        settle_head before, after;
        settle_history *history;
        int count = 0;

        ASSERT_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
        ASSERT_OK(commit(history, sample->dialect, str_prefix(body, whole_size)));
        ASSERT_OK(settle_history_head(history, "c", &before));
        for (size_t size = 0; size < whole_size; size++)
            ASSERT_STATUS(commit(history, sample->dialect, str_prefix(body, size)),
                          SETTLE_ERR_FAULT);
        ASSERT_OK(settle_history_head(history, "c", &after));
        ASSERT_OK(settle_history_messages(history, "c", count_message, &count));
        cr_assert_eq(after, before);
        cr_assert_eq(count, 2);
        settle_history_close(history);
    }
}
