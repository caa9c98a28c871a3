/* Reading Chat Completions. */
#include "unit/frames.h"
#include "unit/reading.h"

#define CHAT SETTLE_DIALECT_OPENAI_CHAT

/* clang-format off */
#define CALLED C_END("tool_calls")
#define TWO_CALLS "tool_use call(a ls {'n':1}) call(b cat {'n':2})"
#define CLAUDE_TEXT "'type':'reasoning.text','format':'anthropic-claude-v1','index':0"

static const struct stream_case prose[] = {
    {"text", C_DELTA("'role':'assistant','content':'','refusal':null") C_TEXT("H") C_TEXT("i")
     C_END("stop"), "end text(Hi)", "{'role':'assistant','content':'Hi'}"},
    {"reasoning_content", C_THOUGHT("Hm") C_TEXT("Hi") C_END("stop"),
     "end thinking(Hm) text(Hi)", "'reasoning_content':'Hm'"},
    {"two fields with the same text",
     C_DELTA("'reasoning':'Hm','reasoning_text':'Hm'") C_TEXT("Hi") C_END("stop"),
     "end thinking(Hm) text(Hi)", "'reasoning':'Hm'}"},
    {"details are merged, and signed after the content began",
     C_DELTA("'reasoning':'H','reasoning_details':[{" CLAUDE_TEXT ",'text':'H'}]")
     C_DETAIL(CLAUDE_TEXT ",'text':'m'") C_TEXT("Hi") C_DETAIL(CLAUDE_TEXT ",'signature':'S'")
     C_END("stop"),
     "end thinking(Hm) text(Hi)", "[{" CLAUDE_TEXT ",'signature':'S','text':'Hm'}]"},
    {"a summary, and encrypted reasoning",
     C_DETAIL("'type':'reasoning.summary','summary':'Hm'")
     C_DETAIL("'type':'reasoning.encrypted','data':'D'") C_TEXT("Hi") C_END("stop"),
     "end thinking(Hm) thinking() text(Hi)", "{'type':'reasoning.encrypted','data':'D'}"},
    {"details that repeat all the thinking are not shown again",
     C_DELTA("'reasoning':'H'") C_DELTA("'reasoning':'m'")
     C_DETAIL(CLAUDE_TEXT ",'text':'Hm','signature':'S'") C_TEXT("Hi") C_END("stop"),
     "end thinking(Hm) thinking() text(Hi)", "'text':'Hm','signature':'S'"},
    {"details that join in late still make one block",
     C_DELTA("'reasoning':'a'")
     C_DELTA("'reasoning':'b','reasoning_details':[{" CLAUDE_TEXT ",'text':'b'}]")
     C_DELTA("'reasoning':'c','reasoning_details':[{" CLAUDE_TEXT ",'text':'c'}]")
     C_TEXT("Hi") C_END("stop"),
     "end thinking(a) thinking(bc) text(Hi)", NULL},
    {"content as an array, then as a string",
     C_DELTA("'content':[{'type':'thinking','thinking':[{'type':'text','text':'Hm'}]}]")
     C_DELTA("'content':[{'type':'text','text':'H'}]") C_TEXT("i") C_END("stop"),
     "end thinking(Hm) text(Hi)", "{'type':'thinking','thinking':[{'type':'text','text':'Hm'}]}"},
    {"tags are text", C_TEXT("<think>") C_END("stop"), "end text(<think>)", NULL},
    {"a refusal", C_DELTA("'refusal':'No'") C_END("stop"), "refusal text(No)", "'refusal':'No'"},
    {"an image is an answer", C_DELTA("'images':[{'type':'image_url'}]") C_END("stop"),
     "end other(image_url)", NULL},
    {"annotations and citations",
     C_DELTA("'content':'Hi','annotations':[{'n':1}]") DATA("{'choices':[],'citations':['u']}")
     C_END("stop"), "end text(Hi)", "'annotations':[{'n':1}],'citations':['u']"},
    {"only choice 0 counts",
     DATA("{'choices':[{'index':1,'delta':{'content':'No'}},{'index':0,'delta':{'content':'Hi'}}]}")
     C_END("stop"), "end text(Hi)", NULL},
    {"the message so far is no delta",
     C_CHOICE("'delta':{'content':'Hi'},'message':{'content':'Hi'}")
     C_CHOICE("'message':{'content':'Hi'},'finish_reason':'stop'"), "end text(Hi)", NULL},
    {"chunks that say nothing",
     DATA("{'choices':null,'id':''}") DATA("") DATA(": ping") DATA("null") "event: ping\n\n"
     DATA("{'choices':[],'error':{'code':0,'message':'','type':null}}") C_TEXT("Hi") C_END("stop"),
     "end text(Hi)", NULL},
    {"one whole message",
     "{'object':'chat.completion','choices':[{'finish_reason':'tool_calls','message':{"
     "'content':'Hi','tool_calls':[{'id':'a'," C_FUNCTION("ls", "{}") "},"
     "{'id':'a'," C_FUNCTION("ls", "{}") "}]}}]}",
     "tool_use text(Hi) call(a ls {}) call(fresh ls {})", NULL},
};

static const struct stream_case calls[] = {
    {"interleaved, with gaps in the indexes",
     C_CALL(1, "a", "ls", "{`n`") C_CALL(70000, "b", "cat", "{`n`") C_INPUT(1, ":1}")
     C_INPUT(70000, ":2}") CALLED, TWO_CALLS, NULL},
    {"no indexes",
     C_ENTRY("'id':'a'," C_FUNCTION("ls", "{`n`")) C_ENTRY("'function':{'arguments':':1}'}")
     C_ENTRY("'id':'b'," C_FUNCTION("cat", "{`n`:2}")) CALLED, TWO_CALLS, NULL},
    {"no indexes, interleaved by id",
     C_ENTRY("'id':'a'," C_FUNCTION("ls", "{`n`")) C_ENTRY("'id':'b'," C_FUNCTION("cat", "{`n`:2}"))
     C_ENTRY("'id':'a','function':{'arguments':':1}'}") CALLED, TWO_CALLS, NULL},
    {"always index 0", C_CALL(0, "a", "ls", "{`n`:1}") C_CALL(0, "b", "cat", "{`n`:2}") CALLED,
     TWO_CALLS, NULL},
    {"always index 0, after a call with no arguments",
     C_CALL(0, "a", "ls", "") C_CALL(0, "b", "cat", "") CALLED,
     "tool_use call(a ls {}) call(b cat {})", NULL},
    {"neither ids nor indexes",
     C_ENTRY("'id':'null'," C_FUNCTION("ls", "{`n`")) C_ENTRY(C_FUNCTION("ls", ":1}"))
     C_ENTRY(C_FUNCTION("ls", "{}")) CALLED,
     "tool_use call(fresh ls {'n':1}) call(fresh ls {})", NULL},
    {"one id at two indexes", C_CALL(0, "a", "ls", "{}") C_CALL(1, "a", "ls", "{}") CALLED,
     "tool_use call(a ls {}) call(fresh ls {})", NULL},
    {"one id and one index for two calls",
     C_CALL(0, "a", "ls", "{`n`:1}") C_CALL(0, "a", "ls", "{`n`:2}") CALLED,
     "tool_use call(a ls {'n':1}) call(fresh ls {'n':2})", NULL},
    {"one index twice in a chunk",
     C_ENTRY("'index':0,'id':'a'," C_FUNCTION("ls", "{") "},{'index':0,'function':{'arguments':'}'}")
     CALLED, "tool_use call(a ls {})", NULL},
    {"the id and the name in each fragment",
     C_CALL(0, "a", "ls", "{`n`:") C_CALL(0, "a", "ls", "{}") C_CALL(0, "a", "ls", "}") CALLED,
     "tool_use call(a ls {'n':{}})", NULL},
    {"an id that is late, then changes",
     C_CALL(0, "", "ls", "{") C_CALL(0, "a", "", " ") C_CALL(0, "b", "", "}") CALLED,
     "tool_use call(a ls { })", NULL},
    {"a name that is late and split",
     C_CALL(0, "a", "", "") C_CALL(0, "", "l", "") C_CALL(0, "", "s", "{}") CALLED,
     "tool_use call(a ls {})", NULL},
    {"arguments as an object",
     C_ENTRY("'index':0,'id':'a','function':{'name':'ls','arguments':{'n':1}}") CALLED,
     "tool_use call(a ls {'n':1})", "'arguments':'{`n`:1}'"},
    {"the older function_call",
     C_DELTA("'function_call':{'name':'ls','arguments':'{'}")
     C_DELTA("'function_call':{'arguments':'}'}") C_END("function_call"),
     "tool_use call(fresh ls {})", NULL},
    {"a signature in a delta of its own",
     C_CALL(0, "a", "ls", "{}") C_ENTRY("'extra_content':{'google':{'thought_signature':'S'}}")
     C_END("stop"), "tool_use call(a ls {})", "'extra_content':{'google':{'thought_signature':'S'}}"},
    {"a call after a finish_reason",
     C_CALL(0, "a", "ls", "{`n`:1}") C_REASON("tool_calls") C_CALL(1, "b", "cat", "{`n`:2}") CALLED,
     TWO_CALLS, NULL},
    {"an entry with nothing in it is no call",
     C_TEXT("Hi") C_CALL(0, "", "", "") C_DELTA("'function_call':{'name':'','arguments':''}")
     C_END("stop"), "end text(Hi)", NULL},
};

#define ONE_CALL "tool_use call(a ls {'n':1})"

static const struct stream_case echoes[] = {
    {"a placeholder", C_CALL(0, "a", "ls", "{}") C_INPUT(0, "{`n`") C_INPUT(0, ":1}") CALLED, ONE_CALL, NULL},
    {"placeholders in pieces",
     C_CALL(0, "a", "ls", "{") C_INPUT(0, " }") C_INPUT(0, "{}") C_INPUT(0, "{`n`:1}") CALLED, ONE_CALL, NULL},
    {"a placeholder, and the name again",
     C_CALL(0, "a", "ls", "{}") C_CALL(0, "a", "ls", "{`n`:1}") CALLED, ONE_CALL, NULL},
    {"a placeholder, and the name without the id",
     C_CALL(0, "a", "ls", "{}") C_CALL(0, "", "ls", "{`n`:1}") CALLED, ONE_CALL, NULL},
    {"a placeholder, and the name with an inner object",
     C_CALL(0, "a", "ls", "{}") C_CALL(0, "a", "ls", "{`n`:") C_CALL(0, "a", "ls", "{`m`:1}}") CALLED,
     "tool_use call(a ls {'n':{'m':1}})", NULL},
    {"a placeholder as an object, with no index",
     C_ENTRY("'id':'a','function':{'name':'ls','arguments':{}}")
     C_ENTRY("'id':'a','function':{'name':'ls','arguments':{'n':1}}") CALLED, ONE_CALL, NULL},
    {"nothing but placeholders", C_CALL(0, "a", "ls", "{}") C_CALL(0, "a", "ls", "{}") CALLED,
     "tool_use call(a ls {})", NULL},
    {"each fragment repeats all so far",
     C_CALL(0, "a", "ls", "") C_INPUT(0, "{") C_INPUT(0, "{`n") C_INPUT(0, "") C_INPUT(0, "{`n`:")
     C_INPUT(0, "{`n`:1}") C_INPUT(0, "{`n`:1}") CALLED, ONE_CALL, NULL},
    {"the same after a placeholder, with the name in each",
     C_CALL(0, "a", "ls", "{}") C_CALL(0, "a", "ls", "{`n") C_CALL(0, "a", "ls", "{`n`:1}") CALLED,
     ONE_CALL, NULL},
    {"the same in two calls at once",
     C_TEXT("Hi") C_CALL(0, "a", "ls", "{`n") C_CALL(1, "b", "cat", "{") C_INPUT(0, "{`n`:1}")
     C_INPUT(1, "{`n`:2}") CALLED, "tool_use text(Hi) call(a ls {'n':1}) call(b cat {'n':2})", NULL},
    {"fragments that repeat, yet join", C_CALL(0, "a", "ls", "{`n`:") C_INPUT(0, "{`n`:1}}") CALLED,
     "tool_use call(a ls {'n':{'n':1}})", NULL},
    {"the arguments again, with other spaces",
     C_CALL(0, "a", "ls", "{`n`") C_INPUT(0, ":1}") C_INPUT(0, "{ `n`: ") C_INPUT(0, "1 }") CALLED,
     ONE_CALL, NULL},
    {"the whole call again", C_CALL(0, "a", "ls", "{`n`:1}") C_CALL(0, "a", "ls", "{`n`:1}") CALLED,
     ONE_CALL, NULL},
    {"the whole call again, in pieces and without its id",
     C_CALL(0, "a", "ls", "{`n`:1}") C_CALL(0, "", "ls", "{`n`") C_INPUT(0, ": 1}") CALLED, ONE_CALL, NULL},
    {"one layer of string", C_CALL(0, "a", "ls", "`{\\\\`n") C_INPUT(0, "\\\\`:1}`") CALLED, ONE_CALL, NULL},
    {"equal calls with their own ids are two",
     C_CALL(0, "a", "ls", "{}") C_CALL(0, "b", "ls", "{}") CALLED,
     "tool_use call(a ls {}) call(b ls {})", NULL},
};

static const struct stream_case bad_calls[] = {
    {"a cut that is called a finish", C_CALL(0, "a", "ls", "{`n`:") CALLED,
     "invalid_call > backoff", NULL},
    {"two different objects", C_CALL(0, "a", "ls", "{`n`:1}") C_INPUT(0, "{`n`:2}") CALLED,
     "invalid_call > backoff", NULL},
    {"a copy that differs in a string's spaces",
     C_CALL(0, "a", "ls", "{`n`:` `}") C_INPUT(0, "{`n`:``}") CALLED, "invalid_call > backoff", NULL},
    {"a copy that is cut", C_CALL(0, "a", "ls", "{`n`:1}") C_INPUT(0, "{`n`:") CALLED,
     "invalid_call > backoff", NULL},
    {"a placeholder, then a cut", C_CALL(0, "a", "ls", "{}") C_INPUT(0, "{`n`:") CALLED,
     "invalid_call > backoff", NULL},
    {"a placeholder after the arguments",
     C_CALL(0, "a", "ls", "{`n`:1}") C_CALL(0, "a", "ls", "{}") CALLED, "invalid_call > backoff", NULL},
    {"a cut that only looks cumulative when it is joined",
     C_CALL(0, "a", "ls", "{`n`:{`n`") C_INPUT(0, ":1}") CALLED, "invalid_call > backoff", NULL},
    {"cumulative fragments that change their mind",
     C_CALL(0, "a", "ls", "{`n`:2") C_INPUT(0, "{`n`:1}") CALLED, "invalid_call > backoff", NULL},
    {"two layers of string", C_CALL(0, "a", "ls", "`\\\\`{}\\\\``") CALLED, "invalid_call > backoff", NULL},
    {"a string that holds no object", C_CALL(0, "a", "ls", "`null`") CALLED, "invalid_call > backoff", NULL},
    {"an empty string", C_CALL(0, "a", "ls", "``") CALLED, "invalid_call > backoff", NULL},
    {"a fragment that fits two calls",
     C_CALL(0, "a", "ls", "{") C_CALL(1, "b", "cat", "{") C_ENTRY("'function':{'arguments':'}'}"),
     "invalid_call > backoff", "several"},
    {"no name", C_INPUT(0, "{}") CALLED, "invalid_call > backoff", "no name"},
    {"no call", C_TEXT("Hi") CALLED, "invalid_call > backoff", "has none"},
    {"a custom input that is no text", C_ENTRY("'index':0,'id':'a','custom':{'name':'sh','input':1}") CALLED,
     "invalid_call > backoff", "not a string"},
};

static const struct stream_case endings[] = {
    {"eos, with no [DONE]", C_TEXT("Hi") C_REASON("eos"), "end text(Hi)", NULL},
    {"a stop sequence", C_TEXT("Hi") C_END("stop_sequence"), "stop_sequence text(Hi)", NULL},
    {"a last frame without its blank line",
     C_TEXT("Hi") "data: {'choices':[{'finish_reason':'stop'}]}", "end text(Hi)", NULL},
    {"a cut [DONE]", C_TEXT("Hi") C_REASON("stop") "data: [DO", "end text(Hi)", NULL},
    {"reasons that are none",
     C_REASON("") C_TEXT("Hi") C_REASON("null") C_END("stop"), "end text(Hi)", NULL},
    {"[DONE] after a closing chunk", C_TEXT("Hi") C_USAGE("'prompt_tokens':1") DONE,
     "end text(Hi)", NULL},
    {"[DONE] later than that", C_USAGE("'prompt_tokens':1") C_TEXT("Hi") DONE, "cut > backoff", NULL},
    {"[DONE] alone", C_TEXT("Hi") DONE, "cut > backoff", "finish_reason"},
    {"a closing chunk alone", C_TEXT("Hi") C_USAGE("'prompt_tokens':1"), "cut > backoff", NULL},
    {"only thinking", C_THOUGHT("Hm") C_END("stop"), "empty > backoff", NULL},
    {"the limit in text", C_TEXT("Hi") C_END("length"), "max_tokens > continue", NULL},
    {"the limit in a call", C_CALL(0, "a", "ls", "") C_END("model_length"), "max_tokens > raise", NULL},
    {"a filter, after a stop", C_TEXT("Hi") C_REASON("stop") C_END("content_filter"),
     "filtered > fail", NULL},
    {"a failure, before a stop", C_TEXT("Hi") C_REASON("error") C_END("stop"),
     "server_error > backoff", NULL},
    {"no resources", C_END("insufficient_system_resource"), "overloaded > backoff", NULL},
    {"a bad call", C_END("function_call_filter: MALFORMED_FUNCTION_CALL"),
     "invalid_call > backoff", "MALFORMED"},
    {"a full window", C_END("model_context_window_exceeded"), "overflow > compact", NULL},
    {"an unknown reason", C_TEXT("Hi") C_END("sunset"), "unknown_stop > backoff", "sunset"},
    {"an error beside a finish_reason",
     C_TEXT("Hi") DATA("{'choices':[{'finish_reason':'stop'}],'error':{'code':429}}") DONE,
     "rate_limit > backoff", NULL},
    {"an error in a choice", C_CHOICE("'error':{'message':'Gone'}"), "server_error > backoff", "Gone"},
    {"Groq's error", C_TEXT("Hi") DATA("{'choices':[],'x_groq':{'error':'Gone'}}"),
     "server_error > backoff", "Gone"},
    {"an error as a field of the event",
     "error: {'code':400,'message':'exceeds the available context size'}\n\n" DONE,
     "overflow > compact", NULL},
    {"an error event that is no JSON", C_TEXT("Hi") "event: error\n" DATA("Gone"),
     "server_error > backoff", "Gone"},
    {"an error event with no data", C_TEXT("Hi") C_REASON("stop") "event: error\n\n",
     "server_error > backoff", "no words"},
};

Test(chat, reads_text_and_thinking) { CHECK_CASES(CHAT, prose); }
Test(chat, finds_the_call_for_each_fragment) { CHECK_CASES(CHAT, calls); }
Test(chat, takes_the_one_lossless_reading_of_arguments) { CHECK_CASES(CHAT, echoes); }
Test(chat, never_repairs_a_call) { CHECK_CASES(CHAT, bad_calls); }
Test(chat, judges_each_ending) { CHECK_CASES(CHAT, endings); }

Test(chat, ends_prose_at_the_next_kind_and_calls_at_the_end)
{
    assert_events(CHAT,
                  C_THOUGHT("Hm") C_TEXT("Hi") C_CALL(0, "a", "ls", "{}") C_CALL(1, "b", "cat", "")
                  CALLED,
                  "+1 thinking; 1 Hm; -1; +2 text; 2 Hi; -2; +3 call ls; 3 {}; +4 call cat; -3; -4; ");
}

Test(chat, retracts_fragments_that_are_not_the_arguments)
{
    assert_events(CHAT, C_CALL(0, "a", "ls", "{}") C_INPUT(0, "{`n`:1}") CALLED,
                  "+1 call ls; 1 {}; 1 {'n':1}; -1; x1 {}{'n':1}; +2 call ls; 2 {'n':1}; -2; ");
}

Test(chat, keeps_the_last_usage_wherever_it_is)
{
    assert_usage(CHAT,
                 C_USAGE("'prompt_tokens':1,'completion_tokens':1")
                 C_USAGE("'prompt_tokens':9,'completion_tokens':5,"
                         "'prompt_tokens_details':{'cached_tokens':4,'cache_write_tokens':3},"
                         "'completion_tokens_details':{'reasoning_tokens':2}"),
                 (settle_usage){9, 5, 4, 3, 2});
    assert_usage(CHAT, C_USAGE("'prompt_tokens':9,'completion_tokens':5,'total_tokens':20"),
                 (settle_usage){9, 11, -1, -1, -1});
    assert_usage(CHAT, C_CHOICE("'usage':{'prompt_tokens':9,'prompt_cache_hit_tokens':0}"),
                 (settle_usage){9, -1, 0, -1, -1});
    assert_usage(CHAT, C_CHOICE("'usage':{'prompt_tokens':9,'cached_tokens':8}"),
                 (settle_usage){9, -1, 8, -1, -1});
    assert_usage(CHAT, DATA("{'choices':[],'x_groq':{'usage':{'completion_tokens':5}}}"),
                 (settle_usage){-1, 5, -1, -1, -1});
}
/* clang-format on */

Test(chat, rejects_a_name_that_never_ends)
{
    struct reading *reading =
        read_body(CHAT, repeated(C_CALL(0, "", "ab", "") C_CALL(0, "", "cd", ""), 300));

    assert_has(settle_stream_fault(reading->stream)->message, "name is past 1024 bytes");
    reading_free(reading);
}

Test(chat, takes_output_that_equals_the_limit_for_a_cut)
{
    static const char body[] =
        C_CALL(0, "a", "ls", "{}") C_REASON("tool_calls") C_USAGE("'completion_tokens':50") DONE;

    for (int64_t limit = 50; limit <= 51; limit++) {
        struct reading *reading = reading_new(CHAT, (struct way){0});

        settle_stream_set_max_tokens(reading->stream, limit);
        reading_feed(reading, str_of(json_of("%s", body)), (struct way){0});
        assert_str(str_of(outcome_of(reading->stream)),
                   limit == 50 ? "max_tokens > raise" : "tool_use call(a ls {})");
        reading_free(reading);
    }
}
