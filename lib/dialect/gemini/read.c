#include "dialect/gemini/gemini.h"

#include "message/extras.h"
#include "json/text.h"

#define SIGNATURE_NAMES "thoughtSignature", "thought_signature"

static void
end_prose(struct draft *draft)
{
    struct gemini_state *state = draft->state;

    if (state->prose)
        draft_close(draft, state->prose);
    state->prose = NULL;
}

static void
take_signature(struct draft *draft, struct draft_block *block, struct json *part)
{
    struct json *signature = gemini_get(part, SIGNATURE_NAMES);

    if (json_has_text(signature)) {
        draft_touch(draft);
        extras_assign(draft, &block->wrapper, "thoughtSignature", signature);
        block->flags |= DRAFT_SIGNED;
    }
}

static struct draft_block *
open_part(struct draft *draft, settle_block_kind kind, struct json *name, struct json *part)
{
    struct draft_block *block;

    end_prose(draft);
    block = draft_open(draft, kind, name);
    take_signature(draft, block, part);
    return block;
}

struct json *
gemini_payload_key(struct json *part)
{
    JSON_EACH_MEMBER (key, part)
        if (key[1].type != JSON_NULL &&
            !json_is_any(key, NAMES("text", "thought", SIGNATURE_NAMES)))
            return key;
    return NULL;
}

/* A part that has a signature, or anything else, beside its text is never merged with another. */
static void
read_text(struct draft *draft, struct json *part, struct json *text)
{
    struct gemini_state *state = draft->state;
    settle_block_kind kind = json_has_type(json_get(part, "thought"), JSON_TRUE)
                                 ? SETTLE_BLOCK_THINKING
                                 : SETTLE_BLOCK_TEXT;
    struct draft_block *block;

    if (json_has_text(gemini_get(part, SIGNATURE_NAMES)) || gemini_payload_key(part)) {
        block = open_part(draft, kind, NULL, part);
        extras_keep(draft, &block->own, part, NAMES("text", "thought", SIGNATURE_NAMES));
        draft_append(draft, block, text);
        draft_close(draft, block);
    } else if (text && json_has_text(text)) {
        if (!state->prose || state->prose->kind != kind)
            state->prose = open_part(draft, kind, NULL, NULL);
        draft_append(draft, state->prose, text);
    }
}

static void
end_call(struct draft *draft)
{
    struct gemini_state *state = draft->state;

    gemini_end_arguments(draft);
    draft_close(draft, state->call);
    state->call = NULL;
}

static void
read_call(struct draft *draft, struct json *part, struct json *call)
{
    struct gemini_state *state = draft->state;
    bool goes_on = json_has_type(json_get(call, "willContinue"), JSON_TRUE);

    if (state->call && json_has_text(json_get(call, "name")))
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "a call began inside another");
    if (state->call) {
        take_signature(draft, state->call, part);
    } else if (json_first(call, JSON_OBJECT)) {
        state->call = open_part(draft, SETTLE_BLOCK_CALL, json_get(call, "name"), part);
        state->call->id = draft_copy(draft, json_get(call, "id"));
        extras_keep(draft, &state->call->own, call,
                    NAMES("name", "id", "args", "willContinue", "partialArgs"));
        if (!goes_on || json_first(json_get(call, "args"), JSON_OBJECT))
            draft_append_arguments(draft, state->call, json_get(call, "args"));
    } else {
        return; /* it closes a call that its last assignment had closed already */
    }
    JSON_EACH (assignment, json_get(call, "partialArgs")) {
        gemini_assign(draft, assignment);
        goes_on |= json_has_type(json_get(assignment, "willContinue"), JSON_TRUE);
    }
    if (!goes_on)
        end_call(draft);
}

void
gemini_read_part(struct draft *draft, struct json *part)
{
    struct json *text = json_get(part, "text"),
                *call = gemini_get(part, "functionCall", "function_call");
    struct draft_block *block;

    if (call) {
        read_call(draft, part, call);
    } else if (text || !gemini_payload_key(part)) {
        read_text(draft, part, text);
    } else if (gemini_get(part, "functionResponse", "function_response")) {
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "an answer has a tool's result in it");
    } else {
        block = open_part(draft, SETTLE_BLOCK_OTHER, gemini_payload_key(part), part);
        extras_keep(draft, &block->own, part, NAMES(SIGNATURE_NAMES));
        draft_close(draft, block);
    }
}

static bool
is_specified(struct json *reason)
{
    return json_has_text(reason) && !str_ends(json_body(reason), "_UNSPECIFIED");
}

static void
read_ending(struct draft *draft, struct json *candidate, settle_str reason)
{
    const struct gemini_state *state = draft->state;
    struct json *token = json_get(candidate, "continuationToken");
    struct stop_row meaning = stop_find(reason);
    struct buf mended = {0};

    if (state->call && stop_is_success(&meaning)) {
        meaning = (struct stop_row)STOP_FAULT(NULL, SETTLE_FAULT_CUT);
        reason = STR("STOP inside a call");
    } else if (!state->call && str_is_nocase(reason, "CONTINUATION") && json_has_text(token)) {
        meaning.stop = SETTLE_STOP_PAUSE;
        json_add_raw(&mended, token);
        draft->continuation = draft_adopt(draft, &mended);
    }
    draft_stop(draft, meaning, reason, json_get(candidate, "finishMessage"));
    draft_end(draft, ENDING_FINAL);
}

static void
read_candidate(struct draft *draft, struct json *candidate)
{
    static const char *const kept[] = {"groundingMetadata", "citationMetadata",
                                       "urlContextMetadata"};
    const struct gemini_state *state = draft->state;
    struct json *reason = json_get(candidate, "finishReason");

    JSON_EACH (part, json_get(json_get(candidate, "content"), "parts"))
        gemini_read_part(draft, part);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (json_first(json_get(candidate, kept[i]), JSON_OBJECT))
            extras_assign(draft, &draft->extras, kept[i], json_get(candidate, kept[i]));
    if (is_specified(reason)) {
        read_ending(draft, candidate, json_body(reason));
    } else if (state->call && draft->ending != ENDING_NONE) {
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a call began after the answer had finished");
    }
}

static void
read_usage(struct draft *draft, struct json *usage)
{
    draft_count(draft, COUNTER_INPUT, json_get(usage, "promptTokenCount"));
    draft_count(draft, COUNTER_OUTPUT, json_get(usage, "candidatesTokenCount"));
    draft_count(draft, COUNTER_THINKING, json_get(usage, "thoughtsTokenCount"));
    draft_count(draft, COUNTER_CACHE_READ, json_get(usage, "cachedContentTokenCount"));
    draft_count(draft, COUNTER_TOOL_INPUT, json_get(usage, "toolUsePromptTokenCount"));
}

static void
read_frame(struct draft *draft, struct json *frame, settle_str name)
{
    struct json *block_reason = json_get(json_get(frame, "promptFeedback"), "blockReason");

    (void)name;
    draft_name_model(draft, json_get(frame, "modelVersion"));
    read_usage(draft, json_get(frame, "usageMetadata"));
    JSON_EACH (candidate, json_get(frame, "candidates"))
        if (json_count(json_get(candidate, "index")) <= 0)
            read_candidate(draft, candidate);
    if (is_specified(block_reason)) {
        draft_stop(draft, (struct stop_row){STOP_FILTERED, .is_about_input = true},
                   STR("a blocked prompt"), block_reason);
        draft_end(draft, ENDING_FINAL);
    }
}

static bool
recognises(struct json *frame)
{
    return json_get(frame, "candidates") || json_get(frame, "usageMetadata") ||
           json_get(frame, "promptFeedback");
}

static settle_usage
usage(const int64_t counters[COUNTER_COUNT])
{
    return (settle_usage){count_sum(counters[COUNTER_INPUT], counters[COUNTER_TOOL_INPUT]),
                          count_sum(counters[COUNTER_OUTPUT], counters[COUNTER_THINKING]),
                          counters[COUNTER_CACHE_READ], SETTLE_UNREPORTED,
                          counters[COUNTER_THINKING]};
}

const struct dialect_reader gemini_reader = {
    .recognises = recognises, .read_frame = read_frame, .usage = usage};
