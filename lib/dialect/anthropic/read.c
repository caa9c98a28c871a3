#include "dialect/anthropic/anthropic.h"

#include "message/extras.h"

/* A block by its index; and one that a gateway streams inside a block of another kind. */
enum { KEY_BLOCK, KEY_NESTED };

/* What clients and gateways leave in a block, and the API would reject. */
#define STRAY_NAMES "index", "partial_json", "parsed_output", "cache_control"

struct state {
    bool has_started;
    bool has_restarted; /* the same start came again, after content */
    int64_t message_key;
    size_t abandoned; /* so many blocks came before the last fallback */
};

_Static_assert(sizeof(struct state) <= DRAFT_STATE_BYTES, "the state must fit");

static void
take_whole_input(struct draft *draft, struct draft_block *block, struct json *input)
{
    struct buf text = {0};

    if (input)
        json_add_public_text(&text, input);
    block->whole_input = draft_adopt(draft, &text);
}

static void
take_signature(struct draft *draft, struct draft_block *block, struct json *signature)
{
    extras_extend(draft, &block->own, "signature", signature);
    if (json_has_text(signature) && !(block->flags & DRAFT_SIGNED)) {
        draft_touch(draft);
        block->flags |= DRAFT_SIGNED;
    }
}

/* Another model has taken over, and of what came before only text and finished tools stand. */
static void
fall_back(struct draft *draft, struct json *start)
{
    struct state *state = draft->state;

    for (; state->abandoned < draft_block_count(draft); state->abandoned++) {
        struct draft_block *block = draft_block_at(draft, state->abandoned);

        if (block->kind == SETTLE_BLOCK_THINKING || block->kind == SETTLE_BLOCK_CALL ||
            str_is(block->name, "connector_text"))
            draft_retract(draft, block);
    }
    if (json_has_text(json_find(start, "/to/model")))
        draft->model = draft_copy(draft, json_find(start, "/to/model"));
}

static struct draft_block *
open_other(struct draft *draft, struct json *start, struct json *type)
{
    struct draft_block *block;

    if (json_is(type, "fallback"))
        fall_back(draft, start);
    block = draft_open(draft, SETTLE_BLOCK_OTHER, type);
    if (str_ends(block->name, "_tool_use")) {
        draft->has_effects |= json_is(type, "mcp_tool_use");
        block->flags = DRAFT_SERVER_CALL;
        block->id = draft_copy(draft, json_get(start, "id"));
        block->has_input = true;
        take_whole_input(draft, block, json_get(start, "input"));
        extras_keep(draft, &block->own, start, NAMES("input", STRAY_NAMES));
    } else if (json_is(type, "compaction")) {
        extras_keep(draft, &block->own, start, NAMES("content", "encrypted_content"));
        extras_assign(draft, &block->own, "content", json_find(start, "/content"));
        extras_assign(draft, &block->own, "encrypted_content",
                      json_get(start, "encrypted_content"));
    } else {
        block->id = draft_copy(draft, json_get(start, "tool_use_id"));
        block->flags = block->id.size > 0 || json_is(type, "tool_result") ? DRAFT_SERVER_RESULT : 0;
        extras_keep(draft, &block->own, start, NULL);
    }
    return block;
}

static struct draft_block *
open_block(struct draft *draft, struct json *start)
{
    struct json *type = json_get(start, "type");
    struct draft_block *block;

    if (json_is(type, "text")) {
        block = draft_open(draft, SETTLE_BLOCK_TEXT, NULL);
        extras_keep(draft, &block->own, start, NAMES("type", "text", "citations", STRAY_NAMES));
        extras_list(draft, &block->own, "citations", json_get(start, "citations"));
        draft_append(draft, block, json_get(start, "text"));
    } else if (json_is(type, "thinking")) {
        block = draft_open(draft, SETTLE_BLOCK_THINKING, NULL);
        extras_keep(draft, &block->own, start, NAMES("type", "thinking", "signature", STRAY_NAMES));
        take_signature(draft, block, json_get(start, "signature"));
        draft_append(draft, block, json_get(start, "thinking"));
    } else if (json_is(type, "redacted_thinking")) {
        block = draft_open(draft, SETTLE_BLOCK_THINKING, NULL);
        block->flags =
            ANTHROPIC_REDACTED | (json_has_text(json_get(start, "data")) ? DRAFT_SIGNED : 0);
        extras_keep(draft, &block->own, start, NAMES("type", STRAY_NAMES));
    } else if (json_is(type, "tool_use")) {
        block = draft_open(draft, SETTLE_BLOCK_CALL, json_get(start, "name"));
        block->id = draft_copy(draft, json_get(start, "id"));
        take_whole_input(draft, block, json_get(start, "input"));
        extras_keep(draft, &block->own, start, NAMES("type", "id", "name", "input", STRAY_NAMES));
    } else {
        if (!json_has_text(type))
            draft_fail(draft, SETTLE_FAULT_MALFORMED, "a block has no type");
        block = open_other(draft, start, type);
    }
    return block;
}

void
anthropic_read_content(struct draft *draft, struct json *content)
{
    if (json_has_type(content, JSON_STRING))
        draft_append(draft, draft_open(draft, SETTLE_BLOCK_TEXT, NULL), content);
    JSON_EACH (whole, content)
        draft_close(draft, open_block(draft, whole));
}

static struct draft_key
key_of(struct json *frame)
{
    return (struct draft_key){KEY_BLOCK, json_count(json_get(frame, "index")), 0};
}

/* LiteLLM has sent thinking inside a text block. It gets a block of its own, before that one. */
static struct draft_block *
block_of_kind(struct draft *draft, struct draft_block *block, settle_block_kind kind)
{
    struct draft_key key = {KEY_NESTED, (int64_t)block->number, kind};
    struct draft_block *nested = block->kind == kind ? block : draft_lookup(draft, key);

    if (!nested) {
        nested = draft_open(draft, kind, NULL);
        nested->rank = block->rank + (kind == SETTLE_BLOCK_THINKING ? -1 : 1);
        draft_bind(draft, key, nested);
    }
    return nested;
}

static void
read_delta(struct draft *draft, struct draft_block *block, struct json *delta)
{
    struct json *type = json_get(delta, "type");

    if (json_is(type, "text_delta")) {
        draft_append(draft, block_of_kind(draft, block, SETTLE_BLOCK_TEXT),
                     json_get(delta, "text"));
    } else if (json_is(type, "thinking_delta")) {
        draft_append(draft, block_of_kind(draft, block, SETTLE_BLOCK_THINKING),
                     json_get(delta, "thinking"));
    } else if (json_is(type, "signature_delta")) {
        take_signature(draft, block_of_kind(draft, block, SETTLE_BLOCK_THINKING),
                       json_get(delta, "signature"));
    } else if (json_is(type, "input_json_delta") &&
               (block->kind == SETTLE_BLOCK_CALL || block->has_input)) {
        draft_append(draft, block, json_get(delta, "partial_json"));
    } else if (json_is(type, "citations_delta") && block->kind == SETTLE_BLOCK_TEXT) {
        extras_push(draft, &block->own, "citations", json_get(delta, "citation"));
    } else if (json_is(type, "compaction_delta") && str_is(block->name, "compaction")) {
        extras_assign(draft, &block->own, "content", json_get(delta, "content"));
        extras_assign(draft, &block->own, "encrypted_content",
                      json_get(delta, "encrypted_content"));
    } else if (block->kind == SETTLE_BLOCK_OTHER || block->kind == SETTLE_BLOCK_CALL ||
               json_has_text(json_get(delta, "partial_json"))) {
        draft_fail(draft, SETTLE_FAULT_MALFORMED,
                   "a block cannot be rebuilt from a delta of the type %.*s",
                   STR_ARG(json_body(type), 100));
    }
}

static void
read_block_frame(struct draft *draft, struct json *frame, bool is_delta)
{
    struct draft_block *block = draft_lookup(draft, key_of(frame));

    if (!block && is_delta)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a delta came for a block that had not started");
    else if (is_delta)
        read_delta(draft, block, json_get(frame, "delta"));
    else if (block && json_has_type(json_get(frame, "incomplete"), JSON_TRUE))
        draft_retract(draft, block);
    else if (block)
        draft_close(draft, block);
}

/* `fields` is a message, or a message_delta's delta. */
static void
read_outcome(struct draft *draft, struct json *fields, struct json *usage)
{
    static const char *const kept[] = {"stop_reason", "stop_sequence", "stop_details", "container"};
    struct json *reason = json_get(fields, "stop_reason");

    anthropic_read_usage(draft, usage);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        extras_assign(draft, &draft->extras, kept[i], json_get(fields, kept[i]));
    if (json_has_text(reason))
        draft_stop(draft, stop_find(json_body(reason)), json_body(reason),
                   json_find(fields, "/stop_details/explanation"));
    /* The count that a stream starts with is only a stub. */
    if (draft->stop.reason || !json_get(fields, "content"))
        draft_count(draft, COUNTER_OUTPUT, json_get(usage, "output_tokens"));
}

static void
read_message(struct draft *draft, struct json *message)
{
    struct state *state = draft->state;
    int64_t key = draft_key_of(json_get(message, "id"));

    if (state->has_started) {
        /* A gateway may repeat the start; with another id it has spliced two answers. */
        if (key != state->message_key)
            draft_fail(draft, SETTLE_FAULT_MALFORMED, "a second message started inside the first");
        state->has_restarted = draft_block_count(draft) > 0;
        return;
    }
    state->has_started = true;
    state->message_key = key;
    draft_name_model(draft, json_get(message, "model"));
    extras_keep(draft, &draft->extras, message,
                NAMES("role", "content", "usage", "stop_reason", "stop_sequence", "stop_details",
                      "container"));
    if (json_first(json_get(message, "content"), JSON_ARRAY))
        anthropic_read_content(draft, json_get(message, "content"));
    read_outcome(draft, message, json_get(message, "usage"));
}

static void
start_block(struct draft *draft, struct json *frame)
{
    const struct state *state = draft->state;
    struct json *start = json_get(frame, "content_block");
    struct draft_block *earlier = draft_lookup(draft, key_of(frame));
    bool is_open = earlier && earlier->state == DRAFT_OPEN;

    /* A fallback or a gateway may use an index again, but an answer must not come twice. */
    if ((earlier && state->has_restarted) || (is_open && earlier->text.size > 0))
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a block started for a second time");
    else if (is_open && json_equals(json_get(start, "id"), earlier->id))
        draft_retract(draft, earlier);
    draft_bind(draft, key_of(frame), open_block(draft, start));
}

/* InvokeModel leaves Claude's own stop reason as it is, and adds this member. */
static void
read_guardrail(struct draft *draft, struct json *frame)
{
    const settle_str reason = STR("guardrail_intervened");

    if (json_is(json_get(frame, "amazon-bedrock-guardrailAction"), "INTERVENED"))
        draft_stop(draft, stop_find(reason), reason, NULL);
}

static void
read_frame(struct draft *draft, struct json *frame, settle_str name)
{
    struct json *named = json_get(frame, "type");
    settle_str type = named ? json_body(named) : name;

    if (str_is(type, "content_block_delta") || str_is(type, "content_block_stop")) {
        read_block_frame(draft, frame, str_ends(type, "delta"));
    } else if (str_is(type, "content_block_start")) {
        start_block(draft, frame);
    } else if (str_is(type, "message_start")) {
        read_message(draft, json_get(frame, "message"));
    } else if (str_is(type, "message_delta")) {
        read_outcome(draft, json_get(frame, "delta"), json_get(frame, "usage"));
    } else if (str_is(type, "message_stop")) {
        read_guardrail(draft, frame);
        draft_end(draft, ENDING_CLOSED);
    } else if (str_is(type, "message")) {
        read_message(draft, frame);
        read_guardrail(draft, frame);
        draft_end(draft, ENDING_CLOSED);
    }
}

static bool
recognises(struct json *frame)
{
    struct json *type = json_get(frame, "type");

    return json_is_any(type, NAMES("message_start", "content_block_start", "content_block_delta",
                                   "message_delta", "message_stop", "message")) ||
           (!type && json_is(json_find(frame, "/message/type"), "message"));
}

const struct dialect_reader anthropic_reader = {
    .recognises = recognises, .read_frame = read_frame, .usage = anthropic_usage};
