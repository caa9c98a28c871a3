#include "message/stops.h"

#include "base/str.h"

/* A gateway passes on its upstream's word, whichever dialect it speaks itself. */
static const struct stop_row stops[] = {
    {"stop", .stop = SETTLE_STOP_END},
    {"end_turn", .stop = SETTLE_STOP_END},
    {"end", .stop = SETTLE_STOP_END},
    {"eos", .stop = SETTLE_STOP_END},
    {"eos_token", .stop = SETTLE_STOP_END},
    {"complete", .stop = SETTLE_STOP_END},
    {"completed", .stop = SETTLE_STOP_END},
    {"normal", .stop = SETTLE_STOP_END},
    {"stop_sequence", .stop = SETTLE_STOP_SEQUENCE},
    {"tool_use", .stop = SETTLE_STOP_TOOL_USE},
    {"tool_calls", .stop = SETTLE_STOP_TOOL_USE},
    {"tool-calls", .stop = SETTLE_STOP_TOOL_USE},
    {"tool_call", .stop = SETTLE_STOP_TOOL_USE},
    {"function_call", .stop = SETTLE_STOP_TOOL_USE},
    {"max_tokens", .stop = SETTLE_STOP_MAX_TOKENS},
    {"length", .stop = SETTLE_STOP_MAX_TOKENS},
    {"max_output_tokens", .stop = SETTLE_STOP_MAX_TOKENS},
    {"model_length", .stop = SETTLE_STOP_MAX_TOKENS},
    {"token_limit", .stop = SETTLE_STOP_MAX_TOKENS},
    {"continuation", .stop = SETTLE_STOP_MAX_TOKENS}, /* Without its token it is only a cut. */
    {"pause_turn", .stop = SETTLE_STOP_PAUSE},
    {"compaction", .stop = SETTLE_STOP_PAUSE},

    {"refusal", STOP_FILTERED},
    {"content_filter", STOP_FILTERED},
    {"content-filter", STOP_FILTERED},
    {"content_filtered", STOP_FILTERED},
    {"sensitive", STOP_FILTERED},
    {"error_toxic", STOP_FILTERED},
    {"safety", STOP_FILTERED},
    {"prohibited_content", STOP_FILTERED},
    {"blocklist", STOP_FILTERED},
    {"spii", STOP_FILTERED},
    {"model_armor", STOP_FILTERED},
    {"escalation", STOP_FILTERED},
    {"recitation", STOP_FILTERED},
    {"language", STOP_FILTERED},
    {"image_safety", STOP_FILTERED},
    {"image_prohibited_content", STOP_FILTERED},
    {"image_recitation", STOP_FILTERED},
    {"guardrail_intervened", STOP_FILTERED, .is_guardrail = true},

    {"model_context_window_exceeded", SETTLE_STOP_CONTEXT_WINDOW, .is_fault = true,
     .fault = SETTLE_FAULT_OVERFLOW},
    STOP_FAULT("repetition", SETTLE_FAULT_REPETITION),
    STOP_FAULT("repetition_detected", SETTLE_FAULT_REPETITION),
    STOP_FAULT("repetition_truncation", SETTLE_FAULT_REPETITION),
    STOP_FAULT("schema_enforcement_failed", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("function_call_filter", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("malformed_function_call", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("malformed_tool_use", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("unexpected_tool_call", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("too_many_tool_calls", SETTLE_FAULT_INVALID_CALL),
    STOP_FAULT("malformed_response", SETTLE_FAULT_MALFORMED),
    STOP_FAULT("malformed_model_output", SETTLE_FAULT_MALFORMED),
    STOP_FAULT("missing_thought_signature", SETTLE_FAULT_STALE_REASONING),
    STOP_FAULT("pup_limited_disabled", SETTLE_FAULT_AUTH),
    STOP_FAULT("insufficient_system_resource", SETTLE_FAULT_OVERLOADED),
    STOP_FAULT("server_timeout", SETTLE_FAULT_TIMEOUT),
    STOP_FAULT("timeout", SETTLE_FAULT_TIMEOUT),
    STOP_FAULT("time_limit", SETTLE_FAULT_TIMEOUT),
    STOP_FAULT("reasoning_deadline_exceeded", SETTLE_FAULT_TIMEOUT),
    STOP_FAULT("error", SETTLE_FAULT_SERVER),
    STOP_FAULT("network_error", SETTLE_FAULT_SERVER),
    STOP_FAULT("failed", SETTLE_FAULT_SERVER),
    STOP_FAULT("abort", SETTLE_FAULT_SERVER),
    STOP_FAULT("aborted", SETTLE_FAULT_SERVER),
    STOP_FAULT("cancelled", SETTLE_FAULT_SERVER),
    STOP_FAULT("interrupted", SETTLE_FAULT_CUT),
    STOP_FAULT("steered", SETTLE_FAULT_CUT),
    STOP_FAULT("max_messages", SETTLE_FAULT_CUT),
};

struct stop_row
stop_find(settle_str reason)
{
    const char *colon = str_find(reason, STR(":"));
    settle_str name = colon ? str_between(reason.data, colon) : reason;

    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (str_is_nocase(name, stops[i].reason))
            return stops[i];
    return (struct stop_row)STOP_FAULT(NULL, SETTLE_FAULT_UNKNOWN_STOP);
}
