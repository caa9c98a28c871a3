#include "turn/rig.h"

#include <settle/json.h>

TestSuite(neutral, .init = rig_init, .fini = rig_fini);

static char *written;
static size_t written_size;

static const char *
kept(settle_status status)
{
    const char *copy;

    ASSERT_OK(status);
    cr_assert(strlen(written) == written_size);
    copy = keep((settle_str){written, written_size});
    settle_free(written);
    return copy;
}

#define JSON(what, ...) kept(settle_json_##what(__VA_ARGS__, &written, &written_size))

static void
assert_json(const char *got, const char *wanted)
{
    assert_str(str_of(got), json_of("%s", wanted));
}

Test(neutral, what_was_not_reported_is_null)
{
    const settle_usage usage = {INT64_MAX, 0, SETTLE_UNREPORTED, SETTLE_UNREPORTED, 7};

    assert_json(JSON(usage, &usage), "{'input':9223372036854775807,'output':0,'cache_read':null,"
                                     "'cache_write':null,'thinking':7}");
}

Test(neutral, a_hosts_own_fault_is_mended_and_has_more_in_full)
{
    const settle_fault fault = {.kind = SETTLE_FAULT_CUT, .message = "a\n\xff", .wait_ms = 5};
    const char *brief = "{'kind':'cut','message':'a\\n\xef\xbf\xbd','code':null,'status':null,"
                        "'request_id':null,'offset':0,'event':0";

    assert_json(JSON(fault, &fault, SETTLE_JSON_BRIEF), text_of("%s}", brief));
    assert_json(JSON(fault, &fault, SETTLE_JSON_FULL),
                text_of("%s,'stop':null,'wait_ms':5,'had_effects':false}", brief));
}

Test(neutral, small_values)
{
    const settle_decision decision = {SETTLE_DECISION_BACKOFF, 20, "why"};
    const settle_loss loss = {SETTLE_LOSS_MEDIA, "one image"};
    const settle_finding finding = {"missing_result", -1, "none came"};
    const settle_conversation conversation = {"main", 9, 2, 1000, STR("[1]")};

    assert_json(JSON(decision, &decision), "{'kind':'backoff','reason':'why','wait_ms':20}");
    assert_json(JSON(loss, &loss), "{'kind':'media','message':'one image'}");
    assert_json(JSON(finding, &finding),
                "{'kind':'missing_result','index':null,'message':'none came'}");
    assert_json(JSON(conversation, &conversation),
                "{'name':'main','turns':2,'time_ms':1000,'metadata':[1]}");
}

Test(neutral, a_calls_input_stays_on_one_line)
{
    ASSERT_OK(RUN("Hi", reply(call_block(0, "c1", "{\\r\\n\\t`a`:1}"), "tool_use")));
    assert_has(JSON(calls, settle_turn_message(rig.turn)), json_of("'input':{   'a':1}}]"));
}

Test(neutral, a_committed_turn_is_a_whole_message_in_full)
{
    const char *brief, *full;

    ASSERT_OK(RUN("Hi", OVERLOADED,
                  http(200, "X-Left: 3\r\n", stream_of(text_block(0, "Yes."), "end_turn"))));
    brief = JSON(turn_outcome, rig.turn, SETTLE_JSON_BRIEF);
    full = JSON(turn_outcome, rig.turn, SETTLE_JSON_FULL);
    assert_has(brief, json_of("{'outcome':'committed','dialect':'anthropic','stop':'end',"
                              "'text':'Yes.','thinking':'','tool_calls':[],'message':{"));
    assert_has(brief, json_of("'losses':[],'attempts':[{'number':1,"));
    assert_has(brief, json_of("'error':{'kind':'overloaded','message':'Overloaded'"));
    assert_lacks(brief, "blocks");
    assert_lacks(brief, "headers");
    assert_has(full, json_of("'role':'assistant'"));
    assert_has(full, json_of("'blocks':[{'kind':'text','text':'Yes.'}]"));
    assert_has(full, json_of("['X-Left','3']"));
}

Test(neutral, a_lean_answer_has_its_text_once)
{
    const char *lean;

    ASSERT_OK(RUN("Hi", http(200, "X-Left: 3\r\n", stream_of(text_block(0, "Yes."), "end_turn"))));
    lean = JSON(turn_outcome, rig.turn, SETTLE_JSON_LEAN);
    assert_has(lean, json_of("'text':'Yes.','thinking':'','tool_calls':[],'usage':{"));
    assert_lacks(strstr(lean, "Yes.") + 1, "Yes.");
    assert_has(lean, json_of("'role':'assistant'"));
    assert_has(lean, json_of("['X-Left','3']"));
}

Test(neutral, a_failed_turn_totals_its_attempts)
{
    const char *outcome;

    ASSERT_STATUS(RUN("Hi", CUT("a"), CUT("b"), BAD_KEY), SETTLE_ERR_FAULT);
    outcome = JSON(turn_outcome, rig.turn, SETTLE_JSON_FULL);
    assert_has(outcome, json_of("{'outcome':'discarded','dialect':'anthropic','stop':null,"
                                "'tool_calls':[],'usage':{'input':20,"));
    assert_has(outcome, json_of("'error':{'kind':'auth'"));
    assert_lacks(outcome, "unstored");
}

Test(neutral, what_has_not_ended_has_no_outcome)
{
    const char *body = stream_of(text_block(0, "Yes."), NULL);
    settle_stream *stream;

    rig_begin("Hi");
    ASSERT_STATUS(settle_json_turn_outcome(rig.turn, SETTLE_JSON_FULL, &written, &written_size),
                  SETTLE_ERR_USAGE);
    ASSERT_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    ASSERT_OK(settle_stream_feed(stream, body, strlen(body)));
    ASSERT_STATUS(settle_json_stream_outcome(stream, SETTLE_JSON_FULL, &written, &written_size),
                  SETTLE_ERR_USAGE);
    ASSERT_STATUS(settle_stream_finish(stream), SETTLE_ERR_FAULT);
    assert_has(JSON(stream_outcome, stream, SETTLE_JSON_BRIEF), json_of("'error':{'kind':'cut'"));
    settle_stream_free(stream);
}

static void
add_message(const settle_message *message, void *user)
{
    buf_add_text(user, JSON(message, message, SETTLE_JSON_FULL));
}

Test(neutral, a_results_media_has_its_bytes_in_full)
{
    const settle_media media = {.size = sizeof media, .bytes = STR("%PDF-1.4\n")};
    const settle_result result = {
        .size = sizeof result, .call_id = "c1", .media = &media, .media_count = 1};
    struct buf all = {0};

    ASSERT_OK(RUN("Hi", CALLS("c1")));
    ASSERT_OK(settle_history_store_result(rig.history, CONVERSATION, &result));
    ASSERT_OK(settle_history_messages(rig.history, CONVERSATION, add_message, &all));
    assert_has(buf_text(&all), json_of("'blocks':[{'kind':'text','text':'Hi'}],'text':'Hi',"));
    assert_has(buf_text(&all),
               json_of("'media':[{'type':'application/pdf','size':9,'data':'JVBERi0xLjQK'}]"));
    buf_fini(&all);
}

static struct buf events;

static void
add_event(const settle_event *event)
{
    buf_add_text(&events, JSON(event, event, SETTLE_JSON_BRIEF));
}

Test(neutral, events)
{
    rig.on_event = add_event;
    ASSERT_OK(RUN("Hi", CUT("No"), says("Yes")));
    assert_has(buf_text(&events), json_of("{'type':'request','attempt':1,'dialect':'anthropic',"
                                          "'model':'large','is_summary':false}"
                                          "{'type':'start','block':1,'kind':'text'}"
                                          "{'type':'text','block':1,'text':'No'}"));
    assert_has(buf_text(&events),
               json_of("{'type':'retract','block':1,'kind':'text','text':'No'}"));
    assert_has(buf_text(&events), json_of("{'type':'decision','attempt':1,'usage':{"));
    assert_has(buf_text(&events),
               json_of("{'type':'end','block':2,'kind':'text'}{'type':'commit'}"));
    buf_fini(&events);
}
