#include "turn/rig.h"

#include <settle/json.h>

static settle_event_queue *queue;
static struct buf pushed;

static void
set_up(void)
{
    rig_init();
    ASSERT_OK(settle_event_queue_new(&queue));
}

static void
tear_down(void)
{
    settle_event_queue_free(queue);
    buf_fini(&pushed);
    rig_fini();
}

TestSuite(queue, .init = set_up, .fini = tear_down);

static void
describe(struct buf *out, const settle_event *event)
{
    char *json;
    size_t size;

    ASSERT_OK(settle_json_event(event, SETTLE_JSON_FULL, &json, &size));
    buf_printf(out, "%s %s\n", json,
               event->attempt && event->attempt->decision ? "decided" : "undecided");
    settle_free(json);
}

static void
note_and_add(const settle_event *event)
{
    describe(&pushed, event);
    settle_event_queue_add(event, queue);
}

static const settle_event *
take(void)
{
    const settle_event *event;

    ASSERT_OK(settle_event_queue_take(queue, &event));
    return event;
}

static void
assert_pulled_as_pushed(void)
{
    struct buf pulled = {0};

    for (const settle_event *event; (event = take());)
        describe(&pulled, event);
    cr_assert_str_eq(buf_text(&pulled), buf_text(&pushed));
    buf_clear(&pushed);
    buf_fini(&pulled);
}

static void
add(settle_event_kind kind, settle_block_kind block_kind, uint64_t block, const char *text)
{
    settle_event_queue_add(
        &(settle_event){
            .kind = kind, .block_kind = block_kind, .block = block, .text = str_of(text)},
        queue);
}

Test(queue, is_empty_at_first)
{
    cr_assert_null(take());
}

Test(queue, gives_a_turns_events_as_they_were_when_they_came)
{
    rig.on_event = note_and_add;
    ASSERT_OK(RUN("Hi", OVERLOADED, CUT("Hel"), CALLS("c1")));
    assert_has(buf_text(&pushed), "\"retract\"");
    assert_has(buf_text(&pushed), "\"is_summary\":false} undecided");
    assert_pulled_as_pushed();

    ASSERT_STATUS(RUN("Again", BAD_KEY), SETTLE_ERR_FAULT);
    assert_has(buf_text(&pushed), "\"fail\"");
    assert_pulled_as_pushed();
}

Test(queue, outlasts_its_stream)
{
    const char *body = stream_of(text_block(0, "Hello"), "end_turn");
    settle_stream *stream;

    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    settle_stream_on_event(stream, settle_event_queue_add, queue);
    ASSERT_OK(settle_stream_feed(stream, body, strlen(body)));
    ASSERT_OK(settle_stream_finish(stream));
    settle_stream_free(stream);

    cr_assert_eq(take()->kind, SETTLE_EVENT_BLOCK_START);
    assert_str(take()->text, "Hello");
    cr_assert_eq(take()->kind, SETTLE_EVENT_BLOCK_END);
    cr_assert_null(take());
}

Test(queue, keeps_the_order_however_adding_and_taking_alternate)
{
    uint64_t seed = 1;
    int added = 0, taken = 0;

    while (taken < 2000) {
        const settle_event *event;

        if (random_below(&seed, 2) == 0)
            add(SETTLE_EVENT_DELTA, SETTLE_BLOCK_TEXT, 1, text_of("%d", added++));
        else if ((event = take()))
            assert_str(event->text, text_of("%d", taken++));
        else
            cr_assert_eq(taken, added);
    }
}

Test(queue, previews_each_call_as_far_as_it_was_taken)
{
    const settle_preview *preview;

    add(SETTLE_EVENT_BLOCK_START, SETTLE_BLOCK_CALL, 2, "write");
    add(SETTLE_EVENT_BLOCK_START, SETTLE_BLOCK_CALL, 3, "read");
    add(SETTLE_EVENT_DELTA, SETTLE_BLOCK_CALL, 2, json_of("{'path':'a.c','text':'in"));
    add(SETTLE_EVENT_DELTA, SETTLE_BLOCK_CALL, 3, json_of("{'line':7}"));
    add(SETTLE_EVENT_DELTA, SETTLE_BLOCK_CALL, 2, "t main");
    add(SETTLE_EVENT_RETRACT, SETTLE_BLOCK_CALL, 2, "");

    ASSERT_STATUS(settle_event_queue_preview(queue, 2, &preview), SETTLE_ERR_USAGE);
    for (int i = 0; i < 4; i++)
        take();
    ASSERT_OK(settle_event_queue_preview(queue, 3, &preview));
    assert_str(preview->members[0].text, "7");
    ASSERT_OK(settle_event_queue_preview(queue, 2, &preview));
    assert_str(preview->members[0].text, "a.c");
    assert_str(preview->text, "in");
    take();
    ASSERT_OK(settle_event_queue_preview(queue, 2, &preview));
    assert_str(preview->text, "int main");
    take();
    ASSERT_STATUS(settle_event_queue_preview(queue, 2, &preview), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_event_queue_preview(queue, 1, &preview), SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_event_queue_preview(queue, UINT64_MAX, &preview), SETTLE_ERR_USAGE);
}
