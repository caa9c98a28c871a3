#include "dialect/bedrock/bedrock.h"

#include "dialect/anthropic/anthropic.h"
#include "message/extras.h"

#define EVENT_NAMES                                                                              \
    "messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", \
        "metadata"

/*
 * Text and reasoning have no start, so the first delta of each kind at an index opens a block. A
 * call, a server's block and a citation of the web are each what the index has started.
 */
enum slot { SLOT_TEXT, SLOT_THINKING, SLOT_STARTED, SLOT_STOPPED };

static struct draft_key
key_of(int64_t index, enum slot slot)
{
    return (struct draft_key){slot, index, 0};
}

static struct draft_block *
open_other(struct draft *draft, struct json *key, const char *const *except)
{
    struct draft_block *block = draft_open(draft, SETTLE_BLOCK_OTHER, key);

    block->id = draft_copy(draft, json_get(key + 1, "toolUseId"));
    extras_keep(draft, &block->own, key + 1, except);
    return block;
}

/* Opens the block of a start, or of a whole message, from the key of its one member. */
static struct draft_block *
open_started(struct draft *draft, struct json *key)
{
    struct json *value = key + 1;
    struct draft_block *block;

    if (json_is(key, "toolResult")) {
        block = open_other(draft, key, NAMES("content"));
        block->flags = DRAFT_SERVER_RESULT;
        extras_list(draft, &block->own, "content", json_get(value, "content"));
    } else if (!json_is(key, "toolUse")) {
        block = open_other(draft, key, NULL);
    } else if (json_is(json_get(value, "type"), "server_tool_use")) {
        block = open_other(draft, key, NAMES("input"));
        block->flags = DRAFT_SERVER_CALL;
        block->has_input = true;
    } else {
        block = draft_open(draft, SETTLE_BLOCK_CALL, json_get(value, "name"));
        block->id = draft_copy(draft, json_get(value, "toolUseId"));
    }
    if (json_is(key, "toolUse"))
        draft_append_arguments(draft, block, json_get(value, "input"));
    return block;
}

/* `fields` is a delta's reasoningContent, or what a whole block has of the same. */
static void
read_reasoning(struct draft *draft, struct draft_block *block, struct json *fields)
{
    struct json *signature = json_get(fields, "signature"),
                *redacted = json_get(fields, "redactedContent");
    bool has_signature = json_has_text(signature) ||
                         ((block->flags & DRAFT_SIGNED) && !(block->flags & BEDROCK_REDACTED));

    draft_append(draft, block, json_get(fields, "text"));
    if (json_has_text(signature)) {
        draft_touch(draft);
        block->flags |= DRAFT_SIGNED;
        extras_extend(draft, &block->own, "signature", signature);
    }
    if (json_has_text(redacted)) {
        draft_touch(draft);
        block->flags |= DRAFT_SIGNED | BEDROCK_REDACTED;
        extras_extend_base64(draft, &block->own, "redactedContent", redacted);
    }
    /* A request has no block that could hold both. */
    if ((block->flags & BEDROCK_REDACTED) && (block->text.size > 0 || has_signature))
        draft_fail(draft, SETTLE_FAULT_MALFORMED,
                   "a block of reasoning is both shown and redacted");
}

static struct draft_block *
prose_at(struct draft *draft, int64_t index, enum slot slot)
{
    struct draft_block *block = draft_lookup(draft, key_of(index, slot));

    if (!block) {
        block =
            draft_open(draft, slot == SLOT_TEXT ? SETTLE_BLOCK_TEXT : SETTLE_BLOCK_THINKING, NULL);
        draft_bind(draft, key_of(index, slot), block);
    }
    return block;
}

/* Claude's citation comes before the text that it is for. Nova's has an index of its own. */
static void
read_citation(struct draft *draft, int64_t index, struct json *citation)
{
    struct draft_block *block = draft_lookup(draft, key_of(index, SLOT_STARTED));

    if (draft_lookup(draft, key_of(index, SLOT_TEXT)) || !json_find(citation, "/location/web")) {
        block = prose_at(draft, index, SLOT_TEXT);
        draft_touch(draft);
        block->flags |= BEDROCK_CITED;
    } else if (!block) {
        block = draft_open_named(draft, SETTLE_BLOCK_OTHER, STR("citationsContent"));
        draft_bind(draft, key_of(index, SLOT_STARTED), block);
    }
    extras_push(draft, &block->own, "citations", citation);
}

static void
extend_started(struct draft *draft, struct draft_block *block, struct json *key)
{
    if (json_is(key, "toolUse") && (block->kind == SETTLE_BLOCK_CALL || block->has_input))
        draft_append_arguments(draft, block, json_get(key + 1, "input"));
    else if (json_is(key, "toolResult") && (block->flags & DRAFT_SERVER_RESULT))
        extras_list(draft, &block->own, "content", key + 1);
    else if (json_is(key, "image") && block->kind == SETTLE_BLOCK_OTHER)
        extras_push(draft, &block->own, "pieces", key + 1);
    else
        draft_fail(draft, SETTLE_FAULT_MALFORMED,
                   "a block cannot be rebuilt from a delta of the kind %.*s",
                   STR_ARG(json_body(key), 100));
}

/* `key` is that of a member of the delta. */
static void
read_delta(struct draft *draft, int64_t index, struct json *key)
{
    struct draft_block *started;

    if (json_is(key, "text")) {
        if (json_has_text(key + 1))
            draft_append(draft, prose_at(draft, index, SLOT_TEXT), key + 1);
    } else if (json_is(key, "reasoningContent")) {
        read_reasoning(draft, prose_at(draft, index, SLOT_THINKING), key + 1);
    } else if (json_is(key, "citation")) {
        read_citation(draft, index, key + 1);
    } else if ((started = draft_lookup(draft, key_of(index, SLOT_STARTED))) != NULL) {
        extend_started(draft, started, key);
    } else if (json_is_any(key, NAMES("toolUse", "toolResult"))) {
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a delta came for a block that had not started");
    }
}

static void
start_block(struct draft *draft, int64_t index, struct json *key)
{
    if (draft_lookup(draft, key_of(index, SLOT_STARTED)))
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a block started for a second time");
    else
        draft_bind(draft, key_of(index, SLOT_STARTED), open_started(draft, key));
}

static void
stop_block(struct draft *draft, int64_t index)
{
    for (enum slot slot = SLOT_TEXT; slot < SLOT_STOPPED; slot++) {
        struct draft_block *block = draft_lookup(draft, key_of(index, slot));

        if (block)
            draft_close(draft, block);
    }
    draft_bind(draft, key_of(index, SLOT_STOPPED), draft);
}

static void
read_block_event(struct draft *draft, struct json *event, settle_str name)
{
    int64_t index = json_count(json_get(event, "contentBlockIndex"));
    bool is_delta = str_is(name, "contentBlockDelta");

    if (str_is(name, "contentBlockStop")) {
        stop_block(draft, index);
        return;
    }
    if (draft->ending != ENDING_NONE || draft_lookup(draft, key_of(index, SLOT_STOPPED)))
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "content arrived for a block that had ended");
    /* A gateway may write the members that are not set as nulls. */
    JSON_EACH_MEMBER (key, json_get(event, is_delta ? "delta" : "start"))
        if (key[1].type != JSON_NULL && !draft->has_failed)
            (is_delta ? read_delta : start_block)(draft, index, key);
}

static struct draft_block *
open_cited(struct draft *draft, struct json *cited)
{
    struct draft_block *block = draft_open(draft, SETTLE_BLOCK_TEXT, NULL);

    block->flags = BEDROCK_CITED;
    extras_keep(draft, &block->own, cited, NAMES("content"));
    JSON_EACH (part, json_get(cited, "content"))
        draft_append(draft, block, json_get(part, "text"));
    return block;
}

void
bedrock_read_block(struct draft *draft, struct json *whole)
{
    JSON_EACH_MEMBER (key, whole) {
        struct json *value = key + 1, *shown = json_get(value, "reasoningText");
        struct draft_block *block;

        if (value->type == JSON_NULL || json_is(key, "cachePoint"))
            continue;
        if (json_is(key, "text")) {
            block = draft_open(draft, SETTLE_BLOCK_TEXT, NULL);
            draft_append(draft, block, value);
        } else if (json_is(key, "reasoningContent")) {
            block = draft_open(draft, SETTLE_BLOCK_THINKING, NULL);
            read_reasoning(draft, block, shown ? shown : value);
        } else if (json_is(key, "citationsContent") &&
                   json_has_text(json_find(value, "/content/0/text"))) {
            block = open_cited(draft, value);
        } else {
            block = open_started(draft, key);
        }
        draft_close(draft, block);
    }
}

static void
read_stop(struct draft *draft, struct json *event)
{
    struct json *reason = json_get(event, "stopReason");

    extras_assign(draft, &draft->extras, "stopReason", reason);
    extras_assign(draft, &draft->extras, "additionalModelResponseFields",
                  json_get(event, "additionalModelResponseFields"));
    if (json_has_text(reason))
        draft_stop(draft, stop_find(json_body(reason)), json_body(reason), NULL);
    draft_end(draft, ENDING_FINAL);
}

static void
read_metadata(struct draft *draft, struct json *event)
{
    struct json *usage = json_get(event, "usage");

    draft_count(draft, COUNTER_INPUT, json_get(usage, "inputTokens"));
    draft_count(draft, COUNTER_OUTPUT, json_get(usage, "outputTokens"));
    draft_count(draft, COUNTER_CACHE_READ, json_get(usage, "cacheReadInputTokens"));
    draft_count(draft, COUNTER_CACHE_WRITE, json_get(usage, "cacheWriteInputTokens"));
    extras_assign(draft, &draft->extras, "trace", json_get(event, "trace"));
    if (draft->ending == ENDING_FINAL)
        draft_end(draft, ENDING_CLOSED);
}

/* Outside the binary framing, as in the SDKs, an event is the one member that has its name. */
static struct json *
wrapping_key(struct json *frame)
{
    struct json *key = json_first(frame, JSON_OBJECT);

    return key && !json_next(frame, key + 1) && json_is_any(key, NAMES(EVENT_NAMES)) ? key : NULL;
}

static void
read_frame(struct draft *draft, struct json *frame, settle_str name)
{
    struct json *key = name.size == 0 ? wrapping_key(frame) : NULL;

    if (key) {
        read_frame(draft, key + 1, json_body(key));
    } else if (str_is(name, "contentBlockDelta") || str_is(name, "contentBlockStart") ||
               str_is(name, "contentBlockStop")) {
        read_block_event(draft, frame, name);
    } else if (str_is(name, "messageStart") && draft_block_count(draft) > 0) {
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a second message started inside the first");
    } else if (str_is(name, "messageStop")) {
        read_stop(draft, frame);
    } else if (str_is(name, "metadata")) {
        read_metadata(draft, frame);
    } else if (name.size == 0 && json_find(frame, "/output/message")) {
        JSON_EACH (whole, json_find(frame, "/output/message/content"))
            bedrock_read_block(draft, whole);
        read_stop(draft, frame);
        read_metadata(draft, frame);
    }
}

static bool
recognises(struct json *frame)
{
    struct json *key = wrapping_key(frame);

    return json_get(frame, "contentBlockIndex") || json_get(frame, "stopReason") ||
           (key && !json_is(key, "metadata"));
}

/* As in Anthropic's dialect, the count of input leaves out what was cached. */
const struct dialect_reader bedrock_reader = {
    .recognises = recognises, .read_frame = read_frame, .usage = anthropic_usage};
