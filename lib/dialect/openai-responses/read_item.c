/* Items, as blocks. */
#include "dialect/openai-responses/responses.h"

#include "message/extras.h"

enum { PART_BITS = 31 };

struct item_type
responses_type_of(struct json *json)
{
    struct json *name = json_get(json, "type");
    struct item_type type = {.kind = ITEM_OTHER};

    if (json_is(name, "message") || (!name && json_get(json, "role")))
        type.kind = ITEM_MESSAGE;
    else if (json_is(name, "reasoning"))
        type.kind = ITEM_REASONING;
    else if (responses_is_call(json, &type.form))
        type.kind = ITEM_CALL;
    return type;
}

static int64_t
next_rank(struct item *item)
{
    return (item->order << PART_BITS) + item->part_count++;
}

static struct draft_key
part_key(const struct item *item, unsigned flags, int64_t index)
{
    return (struct draft_key){KEY_PARTS + flags, item->number, MAX(index, 0)};
}

static struct item_part *
add_part(struct draft *draft, struct item *item, struct draft_block *block, unsigned flags,
         int64_t index)
{
    struct item_part *part = draft_alloc(draft, sizeof *part);

    if (!part)
        return NULL;
    part->block = block;
    part->block->flags = flags | (item->is_commentary ? DRAFT_COMMENTARY : 0);
    part->block->rank = next_rank(item);
    if (!item->parts && (item->kind == ITEM_MESSAGE || item->kind == ITEM_REASONING))
        part->block->id = item->id;
    part->next = item->parts;
    item->parts = part;
    draft_bind(draft, part_key(item, flags, index), part);
    return part;
}

struct item_part *
responses_part(struct draft *draft, struct item *item, unsigned flags, int64_t index)
{
    settle_block_kind kind = item->kind == ITEM_MESSAGE ? SETTLE_BLOCK_TEXT : SETTLE_BLOCK_THINKING;
    struct item_part *part;

    if (item->kind == ITEM_CALL || item->kind == ITEM_OTHER)
        return item->parts;
    part = draft_lookup(draft, part_key(item, flags, index));
    return part ? part : add_part(draft, item, draft_open(draft, kind, NULL), flags, index);
}

/* Some items could never be answered or sent back, so would brick the conversation. */
static void
check_other(struct draft *draft, struct json *json)
{
    struct json *type = json_get(json, "type");

    draft->has_effects |= json_is(type, "mcp_call");
    if (!json_has_text(type) || responses_is_result(json) || json_is(type, "item_reference"))
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "an item has no type that an answer may have");
    if (json_is_any(type, NAMES("computer_call", "local_shell_call", "mcp_approval_request")) ||
        (json_is(type, "shell_call") && !json_find(json, "/environment/container_id")) ||
        (json_is(type, "tool_search_call") && json_is(json_get(json, "execution"), "client")))
        draft_fail(draft, SETTLE_FAULT_WRONG_FORMAT,
                   "a %.*s is for the client to run, which settle does not support",
                   STR_ARG(json_body(type), 100));
}

/* The phase may come with either form of a message, and the finished one overrules the other. */
static void
read_phase(struct item *item, struct json *json)
{
    struct json *phase = item->kind == ITEM_MESSAGE ? json_get(json, "phase") : NULL;

    if (!phase)
        return;
    item->is_commentary = json_is(phase, "commentary");
    for (struct item_part *part = item->parts; part; part = part->next) {
        part->block->flags &= ~(unsigned)DRAFT_COMMENTARY;
        part->block->flags |= item->is_commentary ? DRAFT_COMMENTARY : 0;
    }
}

struct item *
responses_add_item(struct draft *draft, struct item_type type, struct json *json, int64_t order)
{
    enum item_kind kind = type.kind;
    struct responses_state *state = draft->state;
    struct item *item = draft_alloc(draft, sizeof *item);

    if (state->item_count >= draft->limits->of[SETTLE_LIMIT_BLOCKS])
        draft_fail_limit(draft, SETTLE_LIMIT_BLOCKS);
    if (kind == ITEM_OTHER)
        check_other(draft, json);
    if (!item || draft->has_failed)
        return NULL;
    item->kind = kind;
    read_phase(item, json);
    item->number = state->item_count++;
    state->count_of[kind]++;
    item->order = order >= 0 && order < INT32_MAX ? order : state->next_order;
    item->id = draft_copy(draft, json_get(json, "id"));
    state->next_order = MAX(state->next_order, item->order + 1);
    state->latest = item;
    if (kind == ITEM_CALL)
        add_part(draft, item, responses_open_call(draft, json, type.form), 0, 0);
    else if (kind == ITEM_OTHER)
        add_part(draft, item, draft_open(draft, SETTLE_BLOCK_OTHER, json_get(json, "type")), 0, 0);
    return draft->has_failed ? NULL : item;
}

static void
confirm(struct item *item, struct item_part *part)
{
    part->is_confirmed = true;
    part->block->rank = next_rank(item);
    item->lead = item->lead ? item->lead : part->block;
}

static void
confirm_list(struct draft *draft, struct item *item, struct json *list, unsigned flags)
{
    int64_t index = 0;

    JSON_EACH (json, list) {
        struct json *refusal = json_get(json, "refusal"),
                    *text = refusal ? refusal : json_get(json, "text");
        struct item_part *part =
            text ? responses_part(draft, item, refusal ? DRAFT_REFUSAL : flags, index) : NULL;

        index++;
        if (!part)
            continue;
        part->block = draft_replace(draft, part->block, text);
        if (item->kind == ITEM_MESSAGE)
            extras_keep(draft, &part->block->own, json, NAMES("type", "text", "refusal"));
        confirm(item, part);
    }
}

/* Some gateways finish an item without its parts. Then the deltas stand. */
static void
confirm_shown(struct draft *draft, struct item *item)
{
    if (!item->parts && item->kind == ITEM_REASONING)
        responses_part(draft, item, 0, 0);
    for (struct item_part *part = item->parts; part; part = part->next) {
        part->is_confirmed = true;
        item->lead = part->block;
    }
}

/* The lead alone has what the parts share, so it must not be one that is dropped as empty. */
static void
pass_over_empty_lead(struct item *item)
{
    if (!item->lead || (item->kind == ITEM_REASONING && item->id.size > 0))
        return;
    for (struct item_part *part = item->parts; part; part = part->next)
        if (part->is_confirmed && part->block->text.size > 0 &&
            (item->lead->text.size == 0 || part->block->rank < item->lead->rank))
            item->lead = part->block;
}

static void
finish_prose(struct draft *draft, struct item *item, struct json *json)
{
    struct json *content = json_get(json, "content");
    struct item_part *part;

    read_phase(item, json);
    if (json_has_type(content, JSON_STRING) && (part = responses_part(draft, item, 0, 0)) != NULL)
        part->block = draft_replace(draft, part->block, content);
    if (item->kind == ITEM_REASONING)
        confirm_list(draft, item, json_get(json, "summary"), RESPONSES_SUMMARY);
    confirm_list(draft, item, content, item->kind == ITEM_REASONING ? RESPONSES_CONTENT : 0);
    if (!item->lead)
        confirm_shown(draft, item);
    pass_over_empty_lead(item);
    for (part = item->parts; part; part = part->next) {
        if (!part->is_confirmed || !item->lead || part->block->rank < item->lead->rank) {
            draft_retract(draft, part->block);
            continue;
        }
        part->block->id = part->block == item->lead ? item->id : STR("");
        part->block->flags |= part->block == item->lead ? 0 : DRAFT_JOINED;
    }
    if (item->kind == ITEM_MESSAGE && item->lead)
        extras_keep(draft, &item->lead->wrapper, json, NAMES("type", "id", "role", "content"));
    if (item->kind == ITEM_REASONING && item->lead)
        extras_keep(draft, &item->lead->own, json,
                    NAMES("type", "id", "summary", "content", "encrypted_content"));
}

void
responses_complete_item(struct draft *draft, struct item *item, struct json *json)
{
    struct json *encrypted = json_get(json, "encrypted_content");

    if (item->kind != ITEM_REASONING || !item->lead || (item->lead->flags & DRAFT_SIGNED) ||
        !json_has_text(encrypted))
        return;
    extras_assign(draft, &item->lead->wrapper, "encrypted_content", encrypted);
    for (struct item_part *part = item->parts; part; part = part->next)
        part->block->flags |= DRAFT_SIGNED;
}

void
responses_finish_item(struct draft *draft, struct item *item, struct json *json)
{
    struct responses_state *state = draft->state;

    draft_touch(draft);
    item->is_done = true;
    state->done_count++;
    state->has_incomplete_item |=
        item->kind != ITEM_OTHER && json_is(json_get(json, "status"), "incomplete");
    if (json_has_text(json_get(json, "id")))
        item->id = draft_copy(draft, json_get(json, "id"));
    if (item->kind == ITEM_CALL) {
        item->parts->block = responses_finish_call(draft, item->parts->block, json);
    } else if (item->kind == ITEM_OTHER) {
        check_other(draft, json);
        extras_keep(draft, &item->parts->block->own, json, NULL);
    } else {
        finish_prose(draft, item, json);
    }
    responses_complete_item(draft, item, json);
    for (struct item_part *part = item->parts; part; part = part->next)
        draft_close(draft, part->block);
}
