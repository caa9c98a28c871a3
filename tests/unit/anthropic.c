/* Reading the Messages API. */
#include "unit/frames.h"
#include "unit/reading.h"

#define ANTHROPIC SETTLE_DIALECT_ANTHROPIC

/* clang-format off */
#define SEARCH(index) \
    A_OPEN(index, "'type':'server_tool_use','id':'s1','name':'web_search','input':{}")
#define FOUND(index) \
    A_OPEN(index, "'type':'web_search_tool_result','tool_use_id':'s1','content':[]") A_CLOSE(index)

static const struct stream_case blocks[] = {
    {"thinking, text and a call",
     A_START A_THINKING(0, "Hm", "S") A_TEXT(1, "Hi") A_CALL(2, "t1", "{`a`:1}") A_END("tool_use"),
     "tool_use thinking(Hm) text(Hi) call(t1 ls {'a':1})",
     "{'type':'thinking','thinking':'Hm','signature':'S'}"},
    {"values that a block starts with count",
     A_START A_OPEN(0, "'type':'text','text':'H'") A_WORDS(0, "i") A_CLOSE(0)
     A_OPEN(1, "'type':'tool_use','id':'t1','name':'ls','input':{'a':1},'caller':{'type':'direct'}")
     A_INPUT(1, "") A_CLOSE(1) A_END("tool_use"),
     "tool_use text(Hi) call(t1 ls {'a':1})", "'caller':{'type':'direct'}"},
    {"a signature with no text, and redacted thinking",
     A_START A_THINKING(0, "", "S") A_OPEN(1, "'type':'redacted_thinking','data':'D'") A_CLOSE(1)
     A_TEXT(2, "Hi") A_END("end_turn"),
     "end thinking() thinking() text(Hi)", "{'type':'redacted_thinking','data':'D'}"},
    {"a signature in pieces",
     A_START A_OPEN_THINKING(0) A_SIGN(0, "ab") A_SIGN(0, "cd") A_TEXT(1, "Hi") A_END("end_turn"),
     "end thinking() text(Hi)", "'signature':'abcd'"},
    {"citations",
     A_START A_OPEN_TEXT(0) A_DELTA(0, "'type':'citations_delta','citation':{'n':1}")
     A_DELTA(0, "'type':'citations_delta','citation':{'n':2}") A_WORDS(0, "Hi") A_END("end_turn"),
     "end text(Hi)", "'citations':[{'n':1},{'n':2}]"},
    {"a server's tool is no call",
     A_START SEARCH(0) A_INPUT(0, "{`q`:") A_INPUT(0, "1}") A_CLOSE(0) FOUND(1) A_END("end_turn"),
     "end other(server_tool_use) other(web_search_tool_result)", "'input':{'q':1}"},
    {"a compaction is assigned, not appended",
     A_START A_OPEN(0, "'type':'compaction','content':null")
     A_DELTA(0, "'type':'compaction_delta','content':'old'")
     A_DELTA(0, "'type':'compaction_delta','content':'new'") A_TEXT(1, "Hi") A_END("end_turn"),
     "end other(compaction) text(Hi)", "{'type':'compaction','content':'new'}"},
    {"an unknown block is kept as it is",
     A_START A_OPEN(0, "'type':'hologram','x':[1, null],'y':null") A_CLOSE(0) A_END("end_turn"),
     "end other(hologram)", "{'type':'hologram','x':[1, null],'y':null}"},
    {"a fallback leaves only text of what came before it",
     A_START A_THINKING(0, "Hm", "S") A_TEXT(1, "A") A_CALL(2, "t1", "{}") A_OPEN_TEXT(3)
     A_WORDS(3, "cut") EVENT("content_block_stop", ",'index':3,'incomplete':true")
     A_OPEN(3, "'type':'fallback','to':{'model':'claude-y'}") A_TEXT(4, "B") A_END("end_turn"),
     "end text(A) other(fallback) text(B)", NULL},
    {"the start holds the whole answer",
     A_START_WITH("'content':[{'type':'tool_use','id':'t1','name':'ls','input':{}}],"
                  "'stop_reason':'tool_use'") A_STOP,
     "tool_use call(t1 ls {})", NULL},
    {"one whole message",
     "\n\n{'type':'message','id':'m1',\n'content':[{'type':'text','text':'Hi'}],"
     "'stop_reason':'end_turn'}",
     "end text(Hi)", "'id':'m1'"},
};

static const struct stream_case mended[] = {
    {"empty text", A_START A_TEXT(0, "") A_CALL(1, "t1", "") A_END("tool_use"),
     "tool_use call(t1 ls {})", NULL},
    {"a repeated id", A_START A_CALL(0, "t1", "null") A_CALL(1, "t1", "{}") A_END("end_turn"),
     "tool_use call(t1 ls {}) call(fresh ls {})", NULL},
    {"lone surrogates and bad UTF-8",
     A_START A_OPEN_TEXT(0) A_WORDS(0, "\\ud83d") A_WORDS(0, "-\xc0-\\ud83d") A_END("end_turn"),
     "end text(" FFFD "-" FFFD "-" FFFD ")", NULL},
    {"a pair that is split between deltas",
     A_START A_OPEN_TEXT(0) A_WORDS(0, "\\ud83d") A_WORDS(0, "\\ude00") A_END("end_turn"),
     "end text(\xf0\x9f\x98\x80)", NULL},
    {"a lone surrogate in arguments", A_START A_CALL(0, "t1", "{`a`:`\\\\ud83d`}") A_END("tool_use"),
     "tool_use call(t1 ls {'a':'" FFFD "'})", NULL},
};

static const struct stream_case gateways[] = {
    {"pings, unknown events and fields, and [DONE]",
     EVENT("ping", "") EVENT("vertex_event", "") A_START ": wait\n\n" A_OPEN_TEXT(0)
     A_DELTA(0, "'type':'sparkle_delta'") A_WORDS(0, "Hi") A_END("end_turn") DONE DATA("junk"),
     "end text(Hi)", NULL},
    {"the event's name stands in for a missing type",
     A_START A_TEXT(0, "Hi") A_REASON("end_turn") "event: message_stop\n" DATA("{}"),
     "end text(Hi)", NULL},
    {"the same start twice", A_START A_START A_TEXT(0, "Hi") A_END("end_turn"), "end text(Hi)", NULL},
    {"a call that starts twice is one",
     A_START A_OPEN_CALL(0, "t1") A_CALL(0, "t1", "{`a`:1}") A_END("tool_use"),
     "tool_use call(t1 ls {'a':1})", NULL},
    {"one index for every block", A_START A_TEXT(0, "Hi") A_CALL(0, "t1", "{}") A_END("tool_use"),
     "tool_use text(Hi) call(t1 ls {})", NULL},
    {"overlapping blocks",
     A_START A_OPEN_THINKING(0) A_THOUGHT(0, "Hm") A_OPEN_TEXT(1) A_WORDS(1, "Hi") A_SIGN(0, "")
     A_CLOSE(0) A_CLOSE(1) A_END("end_turn"),
     "end thinking(Hm) text(Hi)", "'signature':''"},
    {"thinking inside a text block",
     A_START A_OPEN_TEXT(0) A_THOUGHT(0, "Hm") A_WORDS(0, "Hi") A_CLOSE(0) A_END("end_turn"),
     "end thinking(Hm) text(Hi)", NULL},
};

static const struct stream_case endings[] = {
    {"a stop sequence may leave nothing", A_START A_END("stop_sequence"), "stop_sequence", NULL},
    {"nothing", A_START A_END("end_turn"), "empty > backoff", NULL},
    {"blanks and thinking", A_START A_THINKING(0, "Hm", "S") A_TEXT(1, " \\n") A_END("end_turn"),
     "empty > backoff", NULL},
    {"the limit in text", A_START A_TEXT(0, "Hi") A_END("max_tokens"), "max_tokens > continue", NULL},
    {"the limit in thinking", A_START A_THINKING(0, "Hm", "S") A_END("max_tokens"),
     "max_tokens > raise", NULL},
    {"the limit in a call", A_START A_TEXT(0, "Hi") A_OPEN_CALL(1, "t1") A_END("max_tokens"),
     "max_tokens > raise", NULL},
    {"the limit in a server's call",
     A_START A_TEXT(0, "Hi") SEARCH(1) A_INPUT(1, "{`q") A_END("max_tokens"),
     "max_tokens > continue", NULL},
    {"a pause", A_START SEARCH(0) A_CLOSE(0) A_END("pause_turn"), "paused > continue", NULL},
    {"a compaction", A_START A_OPEN(0, "'type':'compaction','content':'c'") A_END("compaction"),
     "paused > continue", NULL},
    {"a refusal",
     A_START A_TEXT(0, "Hi") EVENT("message_delta",
         ",'delta':{'stop_reason':'refusal','stop_details':{'explanation':'No.'}}") A_STOP,
     "filtered > fail", "refusal: No."},
    {"a full window", A_START A_TEXT(0, "Hi") A_END("model_context_window_exceeded"),
     "overflow > compact", NULL},
    {"a broken schema", A_START A_CALL(0, "t1", "{}") A_END("schema_enforcement_failed"),
     "invalid_call > backoff", NULL},
    {"the server's time limit", A_START A_TEXT(0, "Hi") A_END("server_timeout"),
     "timeout > backoff", NULL},
    {"an unknown reason", A_START A_TEXT(0, "Hi") A_END("bored"), "unknown_stop > backoff", "bored"},
    {"no reason", A_START A_TEXT(0, "Hi") A_STOP, "unknown_stop > backoff", NULL},
    {"no message_stop", A_START A_TEXT(0, "Hi") A_REASON("end_turn") DONE, "cut > backoff", NULL},
    {"a cut after an MCP call began", A_START A_OPEN(0, "'type':'mcp_tool_use','id':'p1'"),
     "cut > fail", NULL},
    {"an error after the end",
     A_START A_TEXT(0, "Hi") A_END("end_turn") EVENT("error", ",'error':{'type':'overloaded_error'}"),
     "overloaded > backoff", NULL},
};

static const struct stream_case broken[] = {
    {"unfinished input", A_START A_CALL(0, "t1", "{`a`:") A_END("tool_use"),
     "invalid_call > backoff", "ls"},
    {"input that is no object", A_START A_CALL(0, "t1", "[]") A_END("tool_use"),
     "invalid_call > backoff", NULL},
    {"a server's unfinished input", A_START SEARCH(0) A_INPUT(0, "{") A_END("end_turn"),
     "invalid_call > backoff", NULL},
    {"two answers spliced", A_START A_TEXT(0, "Hi") A_START_WITH("'id':'m2'"),
     "malformed > backoff", "second message"},
    {"one answer twice", A_START A_TEXT(0, "Hi") A_START A_TEXT(0, "Hi") A_END("end_turn"),
     "malformed > backoff", "second time"},
    {"a block that starts over", A_START A_OPEN_TEXT(0) A_WORDS(0, "H") A_OPEN_TEXT(0),
     "malformed > backoff", "second time"},
    {"a delta with no block", A_START A_WORDS(0, "Hi"), "malformed > backoff", "had not started"},
    {"a delta after its block",
     A_START A_OPEN_TEXT(0) A_WORDS(0, "a") A_WORDS(0, "b") A_CLOSE(0) A_WORDS(0, "c"),
     "malformed > backoff", "had ended"},
    {"an unknown delta for an unknown block",
     A_START A_OPEN(0, "'type':'hologram'") A_DELTA(0, "'type':'beam_delta'"),
     "malformed > backoff", "beam_delta"},
    {"a block with no type", A_START A_OPEN(0, "'text':'Hi'"), "malformed > backoff", "no type"},
};

Test(anthropic, reads_each_kind_of_block) { CHECK_CASES(ANTHROPIC, blocks); }
Test(anthropic, mends_what_is_harmless) { CHECK_CASES(ANTHROPIC, mended); }
Test(anthropic, bears_with_gateways) { CHECK_CASES(ANTHROPIC, gateways); }
Test(anthropic, judges_each_ending) { CHECK_CASES(ANTHROPIC, endings); }
Test(anthropic, rejects_what_cannot_be_rebuilt) { CHECK_CASES(ANTHROPIC, broken); }

Test(anthropic, gives_events)
{
    assert_events(ANTHROPIC, A_START A_TEXT(0, "Hi") A_CALL(1, "t1", "{}") A_END("tool_use"),
                  "+1 text; 1 Hi; -1; +2 call ls; 2 {}; -2; ");
    assert_events(ANTHROPIC, A_START A_TEXT(0, "Hi") A_OPEN_CALL(1, "t1") A_INPUT(1, "{"),
                  "+1 text; 1 Hi; -1; +2 call ls; 2 {; x2 {; x1 Hi; ");
}

#define COUNTED A_START_WITH("'content':[],'usage':{'input_tokens':5,'output_tokens':1," \
                             "'cache_read_input_tokens':100,'cache_creation_input_tokens':20}")

Test(anthropic, overwrites_usage_and_adds_the_cache_to_the_prompt)
{
    assert_usage(ANTHROPIC, COUNTED, (settle_usage){125, -1, 100, 20, -1});
    assert_usage(ANTHROPIC,
                 COUNTED EVENT("message_delta", ",'delta':{},'usage':{'input_tokens':7,"
                               "'output_tokens':9,'cache_read_input_tokens':null,"
                               "'output_tokens_details':{'thinking_tokens':4}}"),
                 (settle_usage){127, 9, 100, 20, 4});
    assert_usage(ANTHROPIC, A_START, (settle_usage){-1, -1, -1, -1, -1});
}
/* clang-format on */
