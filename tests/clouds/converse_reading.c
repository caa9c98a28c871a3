/* What Converse's events add up to. */
#include "clouds/events.h"
#include "unit/reading.h"

#define SERVER_CALL \
    B_OPEN(0, "'toolUse':{'toolUseId':'s','name':'search','type':'server_tool_use'}")

Test(converse, answers)
{
    static const struct stream_case cases[] = {
        {"an empty block before a call",
         B_START B_TEXT(0, "") B_CLOSE(0) B_CALL(1, "a") B_INPUT(1, "") B_INPUT(1, "{`k`:")
             B_INPUT(1, "1}") B_CLOSE(1) B_END("tool_use"),
         "tool_use call(a look {'k':1})", NULL},
        {"a call without input", B_START B_CALL(0, "a") B_CLOSE(0) B_END("tool_use"),
         "tool_use call(a look {})", "'input':{}"},
        {"signed reasoning",
         B_START B_REASONING(0, "'text':'Hm'") B_REASONING(0, "'signature':'sig'") B_CLOSE(0)
             B_TEXT(1, "Hi") B_CLOSE(1) B_END("end_turn"),
         "end thinking(Hm) text(Hi)",
         "{'reasoningContent':{'reasoningText':{'text':'Hm','signature':'sig'}}}"},
        {"redacted pieces, each padded",
         B_START B_REASONING(0, "'redactedContent':'YQ=='") B_REASONING(
             0, "'redactedContent':'YmM='") B_CLOSE(0) B_TEXT(1, "Hi") B_CLOSE(1) B_END("end_turn"),
         "end thinking() text(Hi)", "{'reasoningContent':{'redactedContent':'YWJj'}}"},
        {"a citation before its text",
         B_START B_DELTA(0, "'citation':{'title':'T'}") B_TEXT(0, "Hi") B_CLOSE(0)
             B_END("end_turn"),
         "end text(Hi)",
         "{'citationsContent':{'content':[{'text':'Hi'}],'citations':[{'title':'T'}]}}"},
        {"a server's call is not the client's to run",
         B_START SERVER_CALL B_INPUT(0, "{}") B_CLOSE(0) B_OPEN(1, "'toolResult':{'toolUseId':'s'}")
             B_DELTA(1, "'toolResult':[{'text':'R'}]") B_CLOSE(1) B_TEXT(2, "Hi") B_CLOSE(2)
                 B_END("end_turn"),
         "end other(toolUse) other(toolResult) text(Hi)", "'content':[{'text':'R'}]"},
        {"a whole message",
         "{'output':{'message':{'role':'assistant','content':[{'text':'Hi'},{'toolUse':{'toolUseId'"
         ":'a','name':'look','input':{'k':1}}}]}},'stopReason':'tool_use'}",
         "tool_use text(Hi) call(a look {'k':1})", NULL},
        {"a guardrail that masked the answer",
         B_START B_TEXT(0, "At {ADDRESS}") B_CLOSE(0) B_END("guardrail_intervened"),
         "refusal text(At {ADDRESS})", NULL},
    };

    CHECK_CASES(SETTLE_DIALECT_BEDROCK, cases);
}

Test(converse, faults)
{
    static const struct stream_case cases[] = {
        {"no stop", B_START B_TEXT(0, "Hi") B_CLOSE(0), "cut > backoff", NULL},
        {"input without a start", B_START B_INPUT(0, "{}") B_END("tool_use"), "malformed > backoff",
         "not started"},
        {"text after its block", B_START B_TEXT(0, "a") B_CLOSE(0) B_TEXT(0, "b") B_END("end_turn"),
         "malformed > backoff", "had ended"},
        {"a splice", B_START B_TEXT(0, "a") B_SAYS("b"), "malformed > backoff", "second message"},
        {"unfinished input", B_START B_CALL(0, "a") B_INPUT(0, "{`k`") B_CLOSE(0) B_END("tool_use"),
         "invalid_call > backoff", NULL},
        {"signed, then redacted",
         B_START B_REASONING(0, "'signature':'c2ln'") B_REASONING(0, "'redactedContent':'YQ=='")
             B_END("end_turn"),
         "malformed > backoff", "both shown and redacted"},
        {"redacted, then signed",
         B_START B_REASONING(0, "'redactedContent':'YQ=='") B_REASONING(0, "'signature':'c2ln'")
             B_END("end_turn"),
         "malformed > backoff", "both shown and redacted"},
        {"shown, then redacted",
         B_START B_REASONING(0, "'text':'a'") B_REASONING(0, "'redactedContent':'YQ=='")
             B_END("end_turn"),
         "malformed > backoff", "both shown and redacted"},
        {"redacted, then shown",
         B_START B_REASONING(0, "'redactedContent':'YQ=='") B_REASONING(0, "'text':'a'")
             B_END("end_turn"),
         "malformed > backoff", "both shown and redacted"},
        {"a guardrail's own notice",
         B_START B_TEXT(0, "No.") B_CLOSE(0) B_STOP("guardrail_intervened") B_USAGE(0),
         "filtered > fail", NULL},
        {"a full window", B_START B_TEXT(0, "Hi") B_CLOSE(0) B_END("model_context_window_exceeded"),
         "overflow > compact", NULL},
    };

    CHECK_CASES(SETTLE_DIALECT_BEDROCK, cases);
}

Test(converse, cached_tokens_count_as_input)
{
    struct reading *reading = read_body(
        SETTLE_DIALECT_BEDROCK,
        B_START B_TEXT(0, "Hi") B_CLOSE(0) B_STOP("end_turn")
            B_EVENT("metadata", "'usage':{'inputTokens':12,'outputTokens':250,'"
                                "cacheReadInputTokens':1000,'cacheWriteInputTokens':28}"));
    const settle_usage *usage = settle_stream_usage(reading->stream);

    cr_assert(usage->input == 1040 && usage->cache_read == 1000 && usage->cache_write == 28 &&
              usage->output == 250);
    reading_free(reading);
}
