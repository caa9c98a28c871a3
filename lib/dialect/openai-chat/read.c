#include "dialect/openai-chat/chat.h"

#include "message/extras.h"

const struct chat_field chat_fields[CHAT_FIELD_COUNT] = {
    {"reasoning_content", CHAT_REASONING_CONTENT},
    {"reasoning", CHAT_REASONING},
    {"reasoning_text", CHAT_REASONING_TEXT},
};

/* Nothing in this dialect ends a block, so text or thinking ends where another kind begins. */
static void
append_prose(struct draft *draft, settle_block_kind kind, unsigned flags, struct json *text)
{
    struct chat_state *state = draft->state;

    if (!json_has_text(text))
        return;
    if (!state->prose || state->prose->kind != kind || state->prose->flags != flags) {
        if (state->prose)
            draft_close(draft, state->prose);
        state->prose = draft_open(draft, kind, NULL);
        state->prose->flags = flags;
    }
    draft_append(draft, state->prose, text);
}

static struct draft_block *
open_detail(struct draft *draft, struct json *entry, unsigned flags, const char *const *streamed)
{
    struct draft_block *block = draft_open(draft, SETTLE_BLOCK_THINKING, NULL);
    settle_str format = json_body(json_get(entry, "format"));

    block->flags = CHAT_DETAIL | flags;
    if (flags == CHAT_DETAIL_TEXT &&
        (str_starts(format, "anthropic") || str_starts(format, "google")))
        block->flags |= CHAT_NEEDS_SIGNATURE;
    extras_keep(draft, &block->own, entry, streamed);
    return block;
}

/* Returns whether the entry had text to show. Pieces are merged; the signature may come last. */
static bool
read_detail(struct draft *draft, struct json *entry)
{
    struct chat_state *state = draft->state;
    struct json *type = json_get(entry, "type"), *signature = json_get(entry, "signature");
    unsigned form = json_is(type, "reasoning.text")      ? CHAT_DETAIL_TEXT
                    : json_is(type, "reasoning.summary") ? CHAT_DETAIL_SUMMARY
                                                         : 0;
    const char *member = form == CHAT_DETAIL_TEXT ? "text" : "summary";
    int64_t index = json_count(json_get(entry, "index"));

    if (form == 0 || state->has_plain_thinking) {
        open_detail(draft, entry, form == 0 || json_has_text(signature) ? DRAFT_SIGNED : 0, NULL);
        return false;
    }
    if (!state->detail || !(state->detail->flags & form) || index != state->detail_index ||
        (state->detail->state != DRAFT_OPEN && json_has_text(json_get(entry, member)))) {
        state->detail = open_detail(draft, entry, form, NAMES(member, "signature"));
        state->detail_index = index;
    }
    if (json_has_text(signature)) {
        draft_touch(draft);
        extras_extend(draft, &state->detail->own, "signature", signature);
        state->detail->flags |= DRAFT_SIGNED;
    }
    if (!json_has_text(json_get(entry, member)))
        return false;
    if (state->prose && state->prose != state->detail)
        draft_close(draft, state->prose);
    state->prose = state->detail;
    draft_append(draft, state->detail, json_get(entry, member));
    return true;
}

/* Whether an entry is only the piece beside it, and not all that was shown before. */
static bool
mirrors_piece(struct json *entry, struct json *piece)
{
    struct json *text = json_get(entry, "text");

    return json_has_text(piece) &&
           str_equal(json_body(text ? text : json_get(entry, "summary")), json_body(piece));
}

static void
read_thinking(struct draft *draft, struct json *delta)
{
    struct chat_state *state = draft->state;
    bool is_shown = false;

    /* Several of these may hold the same text. */
    JSON_EACH (entry, json_get(delta, "reasoning_details")) {
        if (state->has_plain_thinking && mirrors_piece(entry, json_get(delta, "reasoning")))
            state->has_plain_thinking = false;
        is_shown |= read_detail(draft, entry);
    }
    for (size_t i = 0; !is_shown && i < CHAT_FIELD_COUNT; i++) {
        struct json *text = json_get(delta, chat_fields[i].name);

        is_shown = json_has_text(text);
        state->has_plain_thinking |= is_shown;
        append_prose(draft, SETTLE_BLOCK_THINKING, chat_fields[i].flag, text);
    }
}

static void
read_content(struct draft *draft, struct json *content)
{
    append_prose(draft, SETTLE_BLOCK_TEXT, 0, content);
    JSON_EACH (part, content) {
        JSON_EACH (inner, json_get(part, "thinking"))
            append_prose(draft, SETTLE_BLOCK_THINKING, CHAT_CONTENT_PART, json_get(inner, "text"));
        append_prose(draft, SETTLE_BLOCK_TEXT, 0, json_get(part, "text"));
        append_prose(draft, SETTLE_BLOCK_TEXT, DRAFT_REFUSAL, json_get(part, "refusal"));
    }
}

void
chat_read_delta(struct draft *draft, struct json *delta, bool is_whole)
{
    static const char *const lists[] = {"annotations", "executed_tools", "thinking_blocks"};

    read_thinking(draft, delta);
    read_content(draft, json_get(delta, "content"));
    append_prose(draft, SETTLE_BLOCK_TEXT, DRAFT_REFUSAL, json_get(delta, "refusal"));
    JSON_EACH (entry, json_get(delta, "tool_calls"))
        chat_read_call(draft, entry, json_get(entry, "function"), is_whole);
    if (json_first(json_get(delta, "function_call"), JSON_OBJECT))
        chat_read_call(draft, NULL, json_get(delta, "function_call"), is_whole);
    JSON_EACH (image, json_get(delta, "images"))
        extras_keep(draft, &draft_open(draft, SETTLE_BLOCK_OTHER, json_get(image, "type"))->own,
                    image, NULL);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        JSON_EACH (item, json_get(delta, lists[i]))
            extras_push(draft, &draft->extras, lists[i], item);
}

static void
read_usage(struct draft *draft, struct json *usage)
{
    struct json *input = json_get(usage, "prompt_tokens_details"),
                *cached = json_get(input, "cached_tokens");

    if (!usage)
        return;
    draft_count(draft, COUNTER_INPUT, json_get(usage, "prompt_tokens"));
    draft_count(draft, COUNTER_OUTPUT, json_get(usage, "completion_tokens"));
    draft_count(draft, COUNTER_TOTAL, json_get(usage, "total_tokens"));
    if (!cached)
        cached = json_get(usage, "prompt_cache_hit_tokens"); /* DeepSeek */
    if (!cached)
        cached = json_get(usage, "cached_tokens"); /* Moonshot */
    draft_count(draft, COUNTER_CACHE_READ, cached);
    draft_count(draft, COUNTER_CACHE_WRITE, json_get(input, "cache_write_tokens"));
    draft_count(draft, COUNTER_THINKING,
                json_get(json_get(usage, "completion_tokens_details"), "reasoning_tokens"));
}

static void
read_choice(struct draft *draft, struct json *choice)
{
    struct chat_state *state = draft->state;
    struct json *delta = json_get(choice, "delta"), *reason = json_get(choice, "finish_reason");
    /* Perplexity repeats the message so far beside each delta, and at the end instead of one. */
    bool is_whole = !delta && !state->has_deltas && json_get(choice, "message");

    state->has_deltas |= delta != NULL;
    chat_read_delta(draft, is_whole ? json_get(choice, "message") : delta, is_whole);
    read_usage(draft, json_get(choice, "usage"));
    if (chat_is_given(reason)) {
        draft_stop(draft, stop_find(json_body(reason)), json_body(reason), NULL);
        draft_end(draft, is_whole ? ENDING_FINAL : ENDING_SIGNALLED);
    }
}

static void
read_counts(struct draft *draft, struct json *frame)
{
    struct json *usage = json_get(frame, "usage");

    read_usage(draft, usage ? usage : json_get(json_get(frame, "x_groq"), "usage"));
}

static void
read_frame(struct draft *draft, struct json *frame, settle_str name)
{
    struct chat_state *state = draft->state;
    struct json *choices = json_get(frame, "choices"), *usage = json_get(frame, "usage");

    (void)name;
    draft_name_model(draft, json_get(frame, "model"));
    JSON_EACH (choice, choices)
        if (json_count(json_get(choice, "index")) <= 0)
            read_choice(draft, choice);
    read_counts(draft, frame);
    if (json_first(json_get(frame, "citations"), JSON_ARRAY))
        extras_assign(draft, &draft->extras, "citations", json_get(frame, "citations"));
    state->follows_closing_chunk = usage && !json_first(choices, JSON_ARRAY);
}

static void
read_done(struct draft *draft)
{
    const struct chat_state *state = draft->state;

    if (draft->ending == ENDING_NONE && state->follows_closing_chunk)
        draft_stop(draft, (struct stop_row){.stop = SETTLE_STOP_END}, STR("stop"), NULL);
    else if (draft->ending == ENDING_NONE)
        draft_fail(draft, SETTLE_FAULT_CUT, "the stream ended without a finish_reason");
    draft_end(draft, ENDING_CLOSED);
}

static bool
recognises(struct json *frame)
{
    return json_get(frame, "choices") ||
           str_starts(json_body(json_get(frame, "object")), "chat.completion");
}

static settle_usage
usage(const int64_t counters[COUNTER_COUNT])
{
    int64_t input = counters[COUNTER_INPUT], output = counters[COUNTER_OUTPUT];

    /* xAI leaves thinking out of completion_tokens, but not out of the total. */
    if (input >= 0)
        output = MAX(output, counters[COUNTER_TOTAL] - input);
    return (settle_usage){input, output, counters[COUNTER_CACHE_READ],
                          counters[COUNTER_CACHE_WRITE], counters[COUNTER_THINKING]};
}

const struct dialect_reader chat_reader = {
    .recognises = recognises,
    .read_frame = read_frame,
    .read_done = read_done,
    .read_counts = read_counts,
    .usage = usage,
    .hides_max_tokens = true,
};
