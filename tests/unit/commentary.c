/* What a model says of its own work in the Responses API, beside its final answer. */
#include "stream/internal.h"
#include "unit/frames.h"
#include "unit/reading.h"

/* The message's text, or else its fault. */
static const char *
text_read(const char *body, bool is_structured)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_OPENAI_RESPONSES, (struct way){0});
    const settle_message *message;
    const char *text;

    reading->stream->options.is_structured = is_structured;
    reading_feed(reading, str_of(json_of("%s", body)), (struct way){0});
    message = settle_stream_message(reading->stream);
    text = message ? keep(settle_message_text(message)) : outcome_of(reading->stream);
    reading_free(reading);
    return text;
}

Test(commentary, is_set_off_from_the_answer_and_left_out_of_structured_output)
{
    /* clang-format off */
    static const struct {
        const char *body, *text, *structured;
    } cases[] = {
        {R_COMMENTARY(0, "So") R_DONE(1, R_PHASED("final_answer", "{}")) R_END, "So\n\n{}", "{}"},
        {R_COMMENTARY(0, "A") R_COMMENTARY(1, "B") R_TEXT(2, "m", "{}") R_END, "A\n\nB\n\n{}", "{}"},
        {R_TEXT(0, "m", "{") R_TEXT(1, "n", "}") R_COMMENTARY(2, "So") R_END, "{}\n\nSo", "{}"},
        {R_DONE(0, "{'type':'message','phase':'commentary','content':[{'text':'S'},{'text':'o'}]}")
         R_TEXT(1, "m", "{}") R_END, "So\n\n{}", "{}"},
        {R_WORDS(0, "So") R_DONE(0, R_PHASED("commentary", "So")) R_TEXT(1, "m", "{}") R_END,
         "So\n\n{}", "{}"},
        {R_ADDED(0, R_PHASED("commentary", "")) R_WORDS(0, "{}")
         R_DONE(0, R_PHASED("final_answer", "{}")) R_END, "{}", "{}"},
        {R_COMMENTARY(0, "") R_TEXT(1, "m", "{}") R_END, "{}", "{}"},
        {R_COMMENTARY(0, "So") R_CALL(1, "a", "{}") R_END, "So", ""},
        {R_COMMENTARY(0, "So") R_END, "So", "empty > backoff"},
        {R_COMMENTARY(0, "So") R_END_WITH("completed", "'end_turn':false"),
         "paused > continue", "paused > continue"},
    };
    /* clang-format on */

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_str_eq(text_read(cases[i].body, false), cases[i].text, "row %zu", i);
        cr_expect_str_eq(text_read(cases[i].body, true), cases[i].structured, "row %zu", i);
    }
}

static void
note_commentary(const settle_event *event, void *user)
{
    if (event->kind == SETTLE_EVENT_DELTA && event->is_commentary)
        buf_add(user, event->text);
}

Test(commentary, is_marked_in_its_deltas)
{
    struct reading *reading = reading_new(SETTLE_DIALECT_OPENAI_RESPONSES, (struct way){0});
    const char *body = R_ADDED(0, R_PHASED("commentary", "")) R_WORDS(0, "a") R_WORDS(0, "b")
        R_WORDS(0, "c") R_DONE(0, R_PHASED("commentary", "abc")) R_TEXT(1, "m", "Hi") R_END;
    struct buf marked = {0};

    settle_stream_on_event(reading->stream, note_commentary, &marked);
    ASSERT_OK(reading_feed(reading, str_of(json_of("%s", body)), (struct way){0}));
    assert_str(buf_str(&marked), "abc");
    buf_fini(&marked);
    reading_free(reading);
}
