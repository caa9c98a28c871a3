/* Reading streamGenerateContent. */
#include "unit/frames.h"
#include "unit/reading.h"

#define GEMINI SETTLE_DIALECT_GEMINI

/* clang-format off */
#define STOP G_END("STOP")
#define OPEN G_PART("'functionCall':{'name':'ls','willContinue':true},'thoughtSignature':'S'")
#define ASSIGN(path, value) \
    G_CALL("'willContinue':true,'partialArgs':[{'jsonPath':'" path "'" value "}]")
#define CLOSE G_CALL("")

static const struct stream_case parts[] = {
    {"parts of one kind are joined", G_THOUGHT("H") G_THOUGHT("m") G_TEXT("H") G_TEXT("") G_TEXT("i") STOP,
     "end thinking(Hm) text(Hi)", "[{'text':'Hm','thought':true},{'text':'Hi'}]"},
    {"a signed part stays apart, and is no thought",
     G_TEXT("A") G_PART("'text':'B','thoughtSignature':'S'") G_TEXT("C") STOP,
     "end text(A) text(B) text(C)", "{'text':'B','thoughtSignature':'S'}"},
    {"empty text is kept for its signature",
     G_TEXT("Hi") G_PART("'text':'','thoughtSignature':'S'") STOP,
     "end text(Hi) text()", "{'text':'','thoughtSignature':'S'}"},
    {"identical calls are distinct, and made-up ids stay off the wire",
     G_PART("'functionCall':{'name':'ls'},'thoughtSignature':'S'") G_CALL("'name':'ls','args':{}") STOP,
     "tool_use call(fresh ls {}) call(fresh ls {})",
     "{'functionCall':{'name':'ls','args':{}},'thoughtSignature':'S'}"},
    {"a call with an id", G_CALL("'id':'a','name':'ls','args':{'n':1}") STOP,
     "tool_use call(a ls {'n':1})", "'id':'a'"},
    {"other parts are kept, and never run",
     G_PART("'toolCall':{'n':1},'thoughtSignature':'S'") G_PART("'inlineData':{'data':'AA'}") STOP,
     "end other(toolCall) other(inlineData)", "{'toolCall':{'n':1},'thoughtSignature':'S'}"},
    {"all in one chunk, beside another candidate",
     G_CANDIDATE("'index':1,'finishReason':'SAFETY'},{'content':{'parts':[{'text':'H'},{'text':'i'}]},"
                 "'finishReason':'STOP','groundingMetadata':{'n':1}"),
     "end text(Hi)", "'groundingMetadata':{'n':1}"},
    {"a tool's result", G_PART("'functionResponse':{}") STOP, "malformed > backoff", "result"},
    {"an array, as without alt=sse",
     "[{'candidates':[{'content':{'parts':[{'text':'Hi'}]}}]}\n,\r\n"
     "{'candidates':[{'finishReason':'STOP'}]}\n]", "end text(Hi)", NULL},
    {"one whole message", "{'candidates':[{'content':{'parts':[{'text':'Hi'}]},'finishReason':'STOP'}]}",
     "end text(Hi)", NULL},
};

static const struct stream_case streamed_arguments[] = {
    {"each kind of value",
     OPEN ASSIGN("$.a.s", ",'stringValue':'x'") ASSIGN("$.l[0]", ",'numberValue':1.5")
     ASSIGN("$.a.s", ",'stringValue':'`y'") ASSIGN("$.l[1].b", ",'boolValue':false")
     ASSIGN("$[`n.m`]", ",'nullValue':null") ASSIGN("$.e[]", "") ASSIGN("$.o{}", "") CLOSE STOP,
     "tool_use call(fresh ls {'a':{'s':'x`y'},'l':[1.5,{'b':false}],'n.m':null,'e':[],'o':{}})",
     "'thoughtSignature':'S'"},
    {"an assignment that does not go on closes the call",
     OPEN G_CALL("'partialArgs':[{'jsonPath':'$.n','numberValue':1}]") CLOSE OPEN CLOSE STOP,
     "tool_use call(fresh ls {'n':1}) call(fresh ls {})", NULL},
    {"a gap", OPEN ASSIGN("$.l[1]", ",'numberValue':1"), "invalid_call > backoff", "path"},
    {"two types", OPEN ASSIGN("$.a", ",'numberValue':1") ASSIGN("$.a", ",'stringValue':''"),
     "invalid_call > backoff", "path"},
    {"an object that closes as an array", OPEN ASSIGN("$.a.b", "") ASSIGN("$.a[]", ""),
     "invalid_call > backoff", "path"},
    {"no root", OPEN ASSIGN("a", ""), "invalid_call > backoff", "path"},
    {"no dot", OPEN ASSIGN("$a", ""), "invalid_call > backoff", "path"},
    {"no quotes", OPEN ASSIGN("$[a]", ""), "invalid_call > backoff", "path"},
    {"a call inside a call", OPEN OPEN, "invalid_call > backoff", "inside"},
    {"still open at the end", OPEN STOP, "cut > backoff", NULL},
    {"opened after the end", G_TEXT("Hi") STOP OPEN, "malformed > backoff", NULL},
};

static const struct stream_case endings[] = {
    {"a whole call proves nothing", G_CALL("'name':'ls'"), "cut > backoff", NULL},
    {"an unspecified reason", G_TEXT("Hi") G_END("FINISH_REASON_UNSPECIFIED"), "cut > backoff", NULL},
    {"only thoughts", G_THOUGHT("Hm") G_TEXT("") STOP, "empty > backoff", NULL},
    {"the limit in text", G_TEXT("Hi") G_END("MAX_TOKENS"), "max_tokens > continue", NULL},
    {"the limit in thought", G_THOUGHT("Hm") G_END("MAX_TOKENS"), "max_tokens > raise", NULL},
    {"the cap on one request, with no token", G_TEXT("Hi") G_END("CONTINUATION"), "max_tokens > continue", NULL},
    {"a filter", G_TEXT("Hi") G_END("SAFETY"), "filtered > fail", NULL},
    {"recitation", G_TEXT("Hi") G_END("RECITATION"), "filtered > fail", NULL},
    {"a bad call",
     G_CALL("'name':'ls'") G_CANDIDATE("'finishReason':'MALFORMED_FUNCTION_CALL','finishMessage':'Oh'"),
     "invalid_call > backoff", "Oh"},
    {"a missing signature", G_END("MISSING_THOUGHT_SIGNATURE"), "stale_reasoning > repair", NULL},
    {"a restricted account", G_END("PUP_LIMITED_DISABLED"), "auth > fail", NULL},
    {"another reason", G_TEXT("Hi") G_END("OTHER"), "unknown_stop > backoff", "OTHER"},
    {"a blocked prompt", DATA("{'promptFeedback':{'blockReason':'JAILBREAK'}}"),
     "filtered > fail", "JAILBREAK"},
    {"feedback that blocks nothing",
     DATA("{'promptFeedback':{'blockReason':'BLOCK_REASON_UNSPECIFIED'}}") G_TEXT("Hi") STOP,
     "end text(Hi)", NULL},
    {"a bare error after the end",
     G_TEXT("Hi") STOP "{\n  'error': {\n    'status': 'UNAVAILABLE',\n'message': 'Busy'\n  }\n}",
     "overloaded > backoff", "Busy"},
    {"a bare error that is cut", G_TEXT("Hi") STOP "{\n  'error': {\n", "cut > backoff", NULL},
};

Test(gemini, reads_each_kind_of_part) { CHECK_CASES(GEMINI, parts); }
Test(gemini, builds_arguments_from_assignments) { CHECK_CASES(GEMINI, streamed_arguments); }
Test(gemini, judges_each_ending) { CHECK_CASES(GEMINI, endings); }

Test(gemini, gives_events)
{
    assert_events(GEMINI, G_THOUGHT("Hm") G_TEXT("H") G_TEXT("i") G_CALL("'name':'ls','args':{}") STOP,
                  "+1 thinking; 1 Hm; -1; +2 text; 2 H; 2 i; -2; +3 call ls; 3 {}; -3; ");
}

Test(gemini, counts_thoughts_as_output)
{
    assert_usage(GEMINI,
                 DATA("{'usageMetadata':{'promptTokenCount':9,'candidatesTokenCount':1}}")
                 DATA("{'usageMetadata':{'candidatesTokenCount':5,'thoughtsTokenCount':20,"
                      "'cachedContentTokenCount':4,'toolUsePromptTokenCount':2}}"),
                 (settle_usage){11, 25, 4, -1, 20});
}
/* clang-format on */
