/* Reading the Responses API. */
#include "unit/frames.h"
#include "unit/reading.h"

#define RESPONSES SETTLE_DIALECT_OPENAI_RESPONSES

/* clang-format off */
#define SEALED(text) R_REASONING("rs", "'summary':[],'encrypted_content':'" text "'")
#define HI R_TEXT(1, "m1", "Hi")

static const struct stream_case items[] = {
    {"the ciphertext of the finished item counts",
     R_START R_ADDED(0, SEALED("early")) R_DONE(0, SEALED("right")) HI
     R_OUTPUT(SEALED("afresh") "," R_MESSAGE("m1", "Hi")),
     "end thinking() text(Hi)", "{'type':'reasoning','id':'rs','encrypted_content':'right','summary':[]}"},
    {"ciphertext that only the end has",
     R_START R_DONE(0, R_REASONING("rs", "'summary':[]")) HI R_OUTPUT(SEALED("late")),
     "end thinking() text(Hi)", "'encrypted_content':'late'"},
    {"a summary in parts",
     R_START R_ADDED(0, SEALED("")) R_SUMMARY(0, 0, "A") R_SUMMARY(0, 1, "B")
     R_DONE(0, R_REASONING("rs", "'summary':[{'text':'A'},{'text':'B'}]")) HI R_END,
     "end thinking(A) thinking(B) text(Hi)",
     "'summary':[{'type':'summary_text','text':'A'},{'type':'summary_text','text':'B'}]"},
    {"plain reasoning",
     R_START R_AT("reasoning_text.delta", 0, "'content_index':0,'delta':'Hm'")
     R_DONE(0, R_REASONING("rs", "'content':[{'type':'reasoning_text','text':'Hm'}]")) HI R_END,
     "end thinking(Hm) text(Hi)", "'content':[{'type':'reasoning_text','text':'Hm'}]"},
    {"messages stay apart, with their phase and annotations",
     R_START R_DONE(0, "{'type':'message','id':'m0','phase':'commentary','content':["
                       "{'type':'output_text','text':'So','annotations':[1]}]}") HI R_END,
     "end text(So) text(Hi)",
     "{'type':'message','id':'m0','phase':'commentary','role':'assistant','content':["
     "{'type':'output_text','text':'So','annotations':[1]}]}"},
    {"a message whose first part is empty",
     R_DONE(0, "{'type':'message','phase':'p','content':[{'text':''},{'text':'H'},{'text':'i'}]}") R_END,
     "end text(H) text(i)",
     "[{'type':'message','phase':'p','role':'assistant','content':[{'type':'output_text','text':'H'},"},
    {"reasoning with no id, whose first part is empty",
     R_DONE(0, SEALED("E")) R_DONE(1, "{'type':'reasoning','summary':[{'text':''},{'text':'A'},{'text':'B'}]}")
     R_TEXT(2, "m1", "Hi") R_END,
     "end thinking() thinking(A) thinking(B) text(Hi)",
     "'summary':[]},{'type':'reasoning','summary':[{'type':'summary_text','text':'A'},{'type':'summary_text','text':'B'}]}"},
    {"a refusal",
     R_START R_AT("refusal.delta", 0, "'delta':'No'")
     R_DONE(0, "{'type':'message','content':[{'type':'refusal','refusal':'No'}]}") R_END,
     "refusal text(No)", "{'type':'refusal','refusal':'No'}"},
    {"interleaved calls",
     R_START R_ADDED(0, R_FUNCTION("a", "")) R_ADDED(1, R_FUNCTION("b", "")) R_INPUT(1, "{`n`")
     R_INPUT(0, "{") R_DONE(1, R_FUNCTION("b", "{`n`:2}")) R_DONE(0, R_FUNCTION("a", "{}")) R_END,
     "tool_use call(a ls {}) call(b ls {'n':2})", "'id':'fc_a','call_id':'a'"},
    {"a hosted tool is kept as it is, and its progress ignored",
     R_START R_ADDED(0, "{'type':'web_search_call'}") R_AT("web_search_call.searching", 0, "'x':1")
     EVENT("keepalive", "") R_DONE(0, "{'type':'web_search_call','action':{'q':1}}") HI R_END DONE,
     "end other(web_search_call) text(Hi)", "{'type':'web_search_call','action':{'q':1}}"},
    {"one whole response",
     "{'object':'response','status':'completed','error':null,'output':["
     SEALED("E") "," R_FUNCTION("a", "{}") "]}",
     "tool_use thinking() call(a ls {})", NULL},
};

static const struct stream_case gateways[] = {
    {"the finished item overrules its deltas",
     R_START R_WORDS(0, "Bye") R_DONE(0, R_MESSAGE("m1", "Hi")) R_END, "end text(Hi)", NULL},
    {"a part that the finished item lacks",
     R_START R_AT("refusal.delta", 0, "'delta':'No'") R_DONE(0, R_MESSAGE("m1", "Hi")) R_END,
     "end text(Hi)", NULL},
    {"a finished item with no parts",
     R_START R_WORDS(0, "Hi") R_DONE(0, "{'type':'message','content':[]}") R_END,
     "end text(Hi)", NULL},
    {"whole copies do not double",
     R_START R_AT("output_text.done", 0, "'text':'Hi'") R_AT("output_text.done", 0, "'text':'Hi'")
     R_DONE(0, R_MESSAGE("m1", "Hi")) R_DONE(0, R_MESSAGE("m1", "Hi"))
     R_OUTPUT(R_MESSAGE("m1", "Hi")), "end text(Hi)", NULL},
    {"an id that changes in every event",
     R_START R_ADDED(0, R_MESSAGE("x1", "")) R_AT("output_text.delta", 0, "'item_id':'x2','delta':'Hi'")
     R_DONE(0, R_MESSAGE("x3", "Hi")) R_OUTPUT(R_MESSAGE("x4", "Hi")), "end text(Hi)", "'id':'x3'"},
    {"one index for every item", R_START R_CALL(0, "a", "{}") R_CALL(0, "b", "{`n`:2}") R_END,
     "tool_use call(a ls {}) call(b ls {'n':2})", NULL},
    {"one index for calls that are open at once",
     R_ADDED(0, R_FUNCTION("a", "")) R_ADDED(0, R_FUNCTION("b", ""))
     R_AT("function_call_arguments.delta", 0, "'item_id':'fc_a','delta':'{`n`:1}'")
     R_DONE(0, R_FUNCTION("a", "")) R_DONE(0, R_FUNCTION("b", "")) R_END,
     "tool_use call(a ls {'n':1}) call(b ls {})", NULL},
    {"one index for items that only finish",
     R_DONE(0, R_MESSAGE("m1", "A")) R_DONE(0, R_MESSAGE("m2", "B")) R_END, "end text(A) text(B)", NULL},
    {"no indexes",
     R_START EVENT("response.output_item.added", ",'item':" R_FUNCTION("a", ""))
     EVENT("response.function_call_arguments.delta", ",'delta':'{`n`:1}'")
     EVENT("response.output_item.done", ",'item':" R_FUNCTION("a", "")) R_END,
     "tool_use call(a ls {'n':1})", NULL},
    {"an item that is finished only at the end",
     R_START R_ADDED(0, R_FUNCTION("a", "")) R_INPUT(0, "{") R_OUTPUT(R_FUNCTION("a", "{}")),
     "tool_use call(a ls {})", NULL},
    {"a call that only the end has, which lacks the reasoning",
     R_START R_DONE(0, SEALED("E")) HI R_OUTPUT(R_MESSAGE("m1", "Hi") "," R_FUNCTION("a", "{}")),
     "tool_use thinking() text(Hi) call(a ls {})", NULL},
    {"an end with other ids, which lacks the reasoning",
     R_START R_DONE(0, SEALED("E")) R_CALL(1, "a", "{}") R_OUTPUT(R_FUNCTION("z", "{}")),
     "tool_use thinking() call(a ls {})", NULL},
    {"response.done", R_START HI R_END_WITH("done", "'status':'completed'"), "end text(Hi)", NULL},
};

static const struct stream_case endings[] = {
    {"finished items prove nothing", R_START R_CALL(0, "a", "{}") DONE, "cut > backoff", NULL},
    {"an item that never finished", R_START R_WORDS(0, "Hi") R_END, "cut > backoff", NULL},
    {"an incomplete item",
     R_START R_DONE(0, "{'type':'function_call','status':'incomplete','name':'ls'}") R_END,
     "cut > backoff", NULL},
    {"only reasoning", R_START R_DONE(0, SEALED("E")) R_END, "empty > backoff", NULL},
    {"bad arguments", R_START R_CALL(0, "a", "{") R_END, "invalid_call > backoff", NULL},
    {"the limit in text",
     R_START R_WORDS(0, "Hi") R_ADDED(1, "{'type':'web_search_call'}") R_INCOMPLETE("max_output_tokens"),
     "max_tokens > continue", NULL},
    {"the limit in reasoning", R_START R_SUMMARY(0, 0, "Hm") R_INCOMPLETE("max_output_tokens"),
     "max_tokens > raise", NULL},
    {"the limit, under the name of a completion",
     R_START HI R_END_WITH("completed",
         "'status':'incomplete','incomplete_details':{'reason':'max_output_tokens'}"),
     "max_tokens > continue", NULL},
    {"a filter", R_START HI R_INCOMPLETE("content_filter"), "filtered > fail", NULL},
    {"another reason", R_START HI R_INCOMPLETE("sunset"), "unknown_stop > backoff", "sunset"},
    {"an incomplete response is no success, whatever its reason", R_START HI R_INCOMPLETE("stop"),
     "cut > backoff", NULL},
    {"more is to come", R_START HI R_END_WITH("completed", "'end_turn':false"),
     "paused > continue", NULL},
    {"a failure with no words", R_START HI R_END_WITH("failed", "'error':null"),
     "server_error > backoff", NULL},
    {"a failure", R_START R_END_WITH("failed", "'error':{'code':'context_length_exceeded'}"),
     "overflow > compact", NULL},
    {"a flat error", R_START EVENT("error", ",'code':'rate_limit_exceeded','message':'Slow'"),
     "rate_limit > backoff", "Slow"},
    {"a nested error", R_START EVENT("error", ",'error':{'type':'insufficient_quota'}"),
     "billing > fail", NULL},
    {"a cut after an MCP call began", R_START R_ADDED(0, "{'type':'mcp_call'}"), "cut > fail", NULL},
    {"two responses spliced", R_START HI R_START, "malformed > backoff", "second response"},
    {"an item with no type", R_START R_DONE(0, "{'n':1}"), "malformed > backoff", "no type"},
    {"a tool's result", R_START R_DONE(0, "{'type':'function_call_output'}"), "malformed > backoff", NULL},
    {"a reference", R_START R_DONE(0, "{'type':'item_reference'}"), "malformed > backoff", NULL},
    {"a tool for the client that is no function", R_START R_ADDED(0, "{'type':'computer_call'}"),
     "wrong_format > fail", "computer_call"},
};

Test(responses, reads_each_kind_of_item) { CHECK_CASES(RESPONSES, items); }
Test(responses, bears_with_gateways) { CHECK_CASES(RESPONSES, gateways); }
Test(responses, judges_each_ending) { CHECK_CASES(RESPONSES, endings); }

Test(responses, retracts_deltas_that_the_finished_item_contradicts)
{
    assert_events(RESPONSES, R_START R_WORDS(0, "H") R_DONE(0, R_MESSAGE("m1", "Hi")) R_END,
                  "+1 text; 1 H; 1 i; -1; ");
    assert_events(RESPONSES, R_START R_WORDS(0, "Bye") R_DONE(0, R_MESSAGE("m1", "Hi")) R_END,
                  "+1 text; 1 Bye; x1 Bye; +2 text; 2 Hi; -2; ");
}

Test(responses, reads_usage)
{
    assert_usage(RESPONSES,
                 R_END_WITH("completed", "'usage':{'input_tokens':9,'output_tokens':5,"
                            "'input_tokens_details':{'cached_tokens':4,'cache_write_tokens':3},"
                            "'output_tokens_details':{'reasoning_tokens':2}}"),
                 (settle_usage){9, 5, 4, 3, 2});
}

Test(responses, takes_output_that_equals_the_limit_for_a_cut)
{
    struct reading *reading = reading_new(RESPONSES, (struct way){0});

    settle_stream_set_max_tokens(reading->stream, 16);
    reading_feed(reading, str_of(json_of(HI R_END_WITH("completed", "'usage':{'output_tokens':16}"))),
                 (struct way){0});
    assert_str(str_of(outcome_of(reading->stream)), "max_tokens > continue");
    reading_free(reading);
}
/* clang-format on */
