/* Frames, and the items that they belong to. */
#include "dialect/openai-responses/responses.h"

#include "message/extras.h"
#include "message/free_form.h"

/* The frames "response.NAME.delta" and "response.NAME.done". */
static const struct channel {
    settle_str name;
    struct item_type type;
    unsigned flags;
    const char *index, *whole;
} channels[] = {
    {STR_INIT("output_text."), {.kind = ITEM_MESSAGE}, 0, "content_index", "text"},
    {STR_INIT("function_call_arguments."), {ITEM_CALL, INPUT_JSON}, 0, "", "arguments"},
    {STR_INIT("reasoning_summary_text."),
     {.kind = ITEM_REASONING},
     RESPONSES_SUMMARY,
     "summary_index",
     "text"},
    {STR_INIT("reasoning_text."),
     {.kind = ITEM_REASONING},
     RESPONSES_CONTENT,
     "content_index",
     "text"},
    {STR_INIT("refusal."), {.kind = ITEM_MESSAGE}, DRAFT_REFUSAL, "content_index", "refusal"},
    {STR_INIT("custom_tool_call_input."), {ITEM_CALL, INPUT_FREE_FORM}, 0, "", "input"},
    {STR_INIT("apply_patch_call_operation_diff."), {ITEM_CALL, INPUT_PATCH}, 0, "", "diff"},
};

static struct item *
lookup(struct draft *draft, int64_t space, struct json *value)
{
    if (space == KEY_INDEX ? json_count(value) < 0 : !json_has_text(value))
        return NULL;
    return draft_lookup(
        draft,
        (struct draft_key){space, space == KEY_INDEX ? json_count(value) : draft_key_of(value), 0});
}

static void
bind_ids(struct draft *draft, struct item *item, struct json *json)
{
    if (json_has_text(json_get(json, "id")))
        draft_bind(draft, (struct draft_key){KEY_ID, draft_key_of(json_get(json, "id")), 0}, item);
    if (item->kind == ITEM_CALL && json_has_text(json_get(json, "call_id")))
        draft_bind(draft,
                   (struct draft_key){KEY_CALL_ID, draft_key_of(json_get(json, "call_id")), 0},
                   item);
}

/* Proxies reuse output_index, or leave it out; the item then goes last. */
static struct item *
add_item(struct draft *draft, struct item_type type, struct json *json, int64_t index)
{
    const struct responses_state *state = draft->state;
    struct draft_key key = {KEY_INDEX, index >= 0 ? index : state->item_count, 0};
    struct item *item =
        responses_add_item(draft, type, json, index >= 0 && !draft_lookup(draft, key) ? index : -1);

    if (!item)
        return NULL;
    draft_bind(draft, key, item);
    bind_ids(draft, item, json);
    if (type.kind == ITEM_CALL)
        item->parts->block->id = draft_copy(draft, json_get(json, "call_id"));
    return item;
}

/* Copilot changes an item's id in every frame, so the index comes first. NULL if it is new. */
static struct item *
find_item(struct draft *draft, enum item_kind kind, struct json *frame, struct json *id)
{
    const struct responses_state *state = draft->state;
    struct json *index = json_get(frame, "output_index");
    struct item *item = lookup(draft, KEY_INDEX, index), *named;

    if (item && item->kind == kind && !item->is_done && !state->reuses_indexes)
        return item;
    named = lookup(draft, KEY_ID, id);
    if (named)
        item = named;
    else if (!index)
        item = state->latest;
    if (item && item->is_done && json_has_text(id) && !json_equals(id, item->id))
        return NULL;
    return item && item->kind == kind ? item : NULL;
}

static void
read_channel(struct draft *draft, struct json *frame, const struct channel *channel, bool is_delta)
{
    struct item *item = find_item(draft, channel->type.kind, frame, json_get(frame, "item_id"));
    struct json *text = json_get(frame, is_delta ? "delta" : channel->whole);
    struct item_part *part;

    if (!json_has_text(text))
        return;
    if (!item)
        item = add_item(draft, channel->type, NULL, json_count(json_get(frame, "output_index")));
    if (!item || item->is_done)
        return;
    part = responses_part(draft, item, channel->flags, json_count(json_get(frame, channel->index)));
    /* The finished item settles the text, so a whole copy matters only where no deltas came. */
    if (!is_delta)
        draft_touch(draft);
    if (!part || (!is_delta && part->block->text.size > 0))
        return;
    if (part->block->form == INPUT_JSON)
        draft_append(draft, part->block, text);
    else
        free_form_append(draft, part->block, text);
}

static void
read_item_added(struct draft *draft, struct json *frame)
{
    struct responses_state *state = draft->state;
    struct json *json = json_get(frame, "item"), *index = json_get(frame, "output_index");

    state->reuses_indexes |= lookup(draft, KEY_INDEX, index) != NULL;
    if (json)
        add_item(draft, responses_type_of(json), json, json_count(index));
}

static void
read_item_done(struct draft *draft, struct json *frame)
{
    struct json *json = json_get(frame, "item");
    struct item *item = find_item(draft, responses_kind_of(json), frame, json_get(json, "id"));

    if (json && (!item || (item->is_done && !json_has_text(json_get(json, "id")))))
        item = add_item(draft, responses_type_of(json), json,
                        json_count(json_get(frame, "output_index")));
    if (!json || !item || item->is_done)
        return;
    responses_finish_item(draft, item, json);
    bind_ids(draft, item, json);
}

/* The final output only fills gaps: it may be empty, and its ciphertext is made afresh. */
static void
read_output(struct draft *draft, struct json *output)
{
    const struct responses_state *state = draft->state;
    int64_t position = 0, count_of[ITEM_KIND_COUNT] = {0};

    JSON_EACH (json, output)
        count_of[responses_kind_of(json)]++;
    JSON_EACH (json, output) {
        struct item *item = lookup(draft, KEY_ID, json_get(json, "id"));
        enum item_kind kind = responses_kind_of(json);

        if (!item || item->kind != kind)
            item = kind == ITEM_CALL ? lookup(draft, KEY_CALL_ID, json_get(json, "call_id")) : NULL;
        if (!item)
            item = draft_lookup(draft, (struct draft_key){KEY_INDEX, position, 0});
        if ((!item || item->kind != kind) && state->count_of[kind] < count_of[kind])
            item = add_item(draft, responses_type_of(json), json, position);
        if (item && item->kind == kind && item->is_done)
            responses_complete_item(draft, item, json);
        else if (item && item->kind == kind)
            responses_finish_item(draft, item, json);
        position++;
    }
}

static void
read_usage(struct draft *draft, struct json *usage)
{
    draft_count(draft, COUNTER_INPUT, json_get(usage, "input_tokens"));
    draft_count(draft, COUNTER_OUTPUT, json_get(usage, "output_tokens"));
    draft_count(draft, COUNTER_CACHE_READ, json_find(usage, "/input_tokens_details/cached_tokens"));
    draft_count(draft, COUNTER_CACHE_WRITE,
                json_find(usage, "/input_tokens_details/cache_write_tokens"));
    draft_count(draft, COUNTER_THINKING,
                json_find(usage, "/output_tokens_details/reasoning_tokens"));
}

/* An item that has no neutral view is nothing without its finished form. */
static void
drop_unfinished_others(struct draft *draft)
{
    for (size_t i = 0; i < draft_block_count(draft); i++)
        if (draft_block_at(draft, i)->kind == SETTLE_BLOCK_OTHER &&
            draft_block_at(draft, i)->state == DRAFT_OPEN)
            draft_retract(draft, draft_block_at(draft, i));
}

static void
read_stop(struct draft *draft, struct json *response, settle_str status)
{
    const struct responses_state *state = draft->state;
    struct json *detail = json_find(response, "/incomplete_details/reason");
    bool is_incomplete = str_is(status, "incomplete");
    settle_str reason = is_incomplete && json_has_text(detail) ? json_body(detail) : status;
    struct stop_row meaning = stop_find(reason);

    if (stop_is_success(&meaning) && is_incomplete && meaning.stop != SETTLE_STOP_PAUSE) {
        meaning = (struct stop_row)STOP_FAULT(NULL, SETTLE_FAULT_CUT);
    } else if (stop_is_success(&meaning) &&
               (state->has_incomplete_item || state->done_count < state->item_count)) {
        meaning = (struct stop_row)STOP_FAULT(NULL, SETTLE_FAULT_CUT);
        reason = STR("completed, though an item is not");
    } else if (stop_is_success(&meaning) &&
               json_has_type(json_get(response, "end_turn"), JSON_FALSE)) {
        meaning.stop = SETTLE_STOP_PAUSE;
    }
    draft_stop(draft, meaning, reason, NULL);
}

/* `status` is what the frame's name says, which its response may contradict only for the worse. */
static void
read_ending(struct draft *draft, struct json *response, settle_str status)
{
    struct json *own = json_get(response, "status");

    if (str_is(status, "done") || (str_is(status, "completed") &&
                                   json_is_any(own, NAMES("incomplete", "failed", "cancelled"))))
        status = json_body(own);
    draft_name_model(draft, json_get(response, "model"));
    extras_assign(draft, &draft->extras, "id", json_get(response, "id"));
    extras_assign(draft, &draft->extras, "model", json_get(response, "model"));
    read_usage(draft, json_get(response, "usage"));
    read_output(draft, json_get(response, "output"));
    drop_unfinished_others(draft);
    read_stop(draft, response, status);
    draft_end(draft, ENDING_CLOSED);
}

static void
read_created(struct draft *draft, struct json *response)
{
    const struct responses_state *state = draft->state;

    if (state->item_count > 0)
        draft_fail(draft, SETTLE_FAULT_MALFORMED, "a second response started inside the first");
    draft_name_model(draft, json_get(response, "model"));
}

static void
read_counts(struct draft *draft, struct json *frame)
{
    read_usage(draft, json_find(frame, json_get(frame, "response") ? "/response/usage" : "/usage"));
}

static void
read_frame(struct draft *draft, struct json *frame, settle_str name)
{
    struct json *named = json_get(frame, "type");
    settle_str type = named ? json_body(named) : name;

    if (!str_starts(type, "response.")) {
        if (json_is(json_get(frame, "object"), "response"))
            read_ending(draft, frame, STR("done"));
        return;
    }
    type = str_after(type, strlen("response."));
    for (const struct channel *channel = channels; channel < channels + COUNT_OF(channels);
         channel++) {
        settle_str step = str_after(type, channel->name.size);

        if ((str_is(step, "delta") || str_is(step, "done")) &&
            str_equal(str_prefix(type, channel->name.size), channel->name)) {
            read_channel(draft, frame, channel, str_is(step, "delta"));
            return;
        }
    }
    if (str_is(type, "output_item.added"))
        read_item_added(draft, frame);
    else if (str_is(type, "output_item.done"))
        read_item_done(draft, frame);
    else if (str_is(type, "created"))
        read_created(draft, json_get(frame, "response"));
    else if (str_is(type, "completed") || str_is(type, "incomplete") || str_is(type, "failed") ||
             str_is(type, "done"))
        read_ending(draft, json_get(frame, "response"), type);
}

static bool
recognises(struct json *frame)
{
    return str_starts(json_body(json_get(frame, "type")), "response.") ||
           json_is(json_get(frame, "object"), "response") ||
           json_is(json_find(frame, "/response/object"), "response");
}

static settle_usage
usage(const int64_t counters[COUNTER_COUNT])
{
    return (settle_usage){counters[COUNTER_INPUT], counters[COUNTER_OUTPUT],
                          counters[COUNTER_CACHE_READ], counters[COUNTER_CACHE_WRITE],
                          counters[COUNTER_THINKING]};
}

const struct dialect_reader responses_reader = {
    .recognises = recognises,
    .read_frame = read_frame,
    .read_counts = read_counts,
    .usage = usage,
    .hides_max_tokens = true,
};
