/*
 * Where a request asks for its prompt to be cached. Claude writes an entry at each mark, and reads
 * one only if it lies within 20 blocks before a mark. OpenAI needs only a key.
 *
 * Invariants:
 * 1. settle adds no mark that would make more than MOST_MARKS.
 * 2. If no mark of the caller's outlasts one before it, then no mark at all does.
 */
#include "base/utf8.h"
#include "plan/internal.h"
#include "json/write.h"

#include <assert.h>

#define MARK_NAME "\"cache_control\""
#define SHORT_MARK MARK_NAME ":{\"type\":\"ephemeral\"}"
#define LONG_MARK MARK_NAME ":{\"type\":\"ephemeral\",\"ttl\":\"1h\"}"

enum { MOST_MARKS = 4 };

/* Places in the order of the prefix. A block's has its message as the depth. */
enum { IN_TOOLS = -2, IN_SYSTEM = -1 };
static const struct position request_end = {INT64_MAX, 0};

/* The caller's marks, in the order of the prefix, and what they leave. */
struct marker {
    struct plan *plan;
    struct {
        struct position place;
        bool is_long;
    } given[MOST_MARKS];
    size_t given_count; /* It stops at MOST_MARKS. */
    size_t spare;
};

static void
note_mark(struct marker *marker, struct json *mark, struct position place)
{
    if (!json_has_type(mark, JSON_OBJECT) || marker->given_count == MOST_MARKS)
        return;
    marker->given[marker->given_count].place = place;
    marker->given[marker->given_count++].is_long = json_is(json_get(mark, "ttl"), "1h");
}

/* Notes those of a block or a tool, or of a list of them. */
static void
note_marks_in(struct marker *marker, struct json *value, struct position place)
{
    JSON_EACH (item, value)
        note_marks_in(marker, item, place);
    JSON_EACH_MEMBER (key, value)
        if (json_is_any(key, NAMES("content", "source")))
            note_marks_in(marker, key + 1, place);
    note_mark(marker, json_get(value, "cache_control"), place);
    note_mark(marker, json_get(value, "cachePoint"), place);
}

/* `pattern` makes an object of `json`. */
static void
note_verbatim(struct marker *marker, const char *pattern, settle_str json, struct position place)
{
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    struct buf object = {0};
    struct json *root = NULL;

    if (!str_has(json, MARK_NAME))
        return;
    JSON_WRITE(&object, pattern, json);
    if (!object.failed && json_parse(&tape, buf_str(&object), &root) == SETTLE_OK)
        note_marks_in(marker, root, place);
    else
        marker->plan->arena.failed = true;
    json_tape_fini(&tape);
    buf_fini(&object);
}

static void
note_block(struct marker *marker, const struct block *block, struct position place)
{
    for (size_t i = 0; block->kind == BLOCK_RESULT && i < block->result.part_count; i++)
        note_block(marker, &block->result.parts[i], place);
    if (block->kind == BLOCK_OPAQUE)
        note_verbatim(marker, "%r", block->opaque.json, place);
    else if (block->members.size > 0 && block->kind != BLOCK_THINKING)
        note_verbatim(marker, "{%m}", block->members, place);
}

static void
note_given(struct marker *marker)
{
    struct plan *plan = marker->plan;
    struct json_tape tape = {0};
    struct json *params = NULL;

    if (str_has(plan->target->params, "\"cache") &&
        json_parse(&tape, plan->target->params, &params) != SETTLE_OK) {
        plan->arena.failed = true;
        params = NULL;
    }
    for (size_t i = 0; plan->target->writer->marks_tools && i < plan->setup.tool_count; i++)
        note_verbatim(marker, "{%m}", plan->setup.tools[i].members,
                      (struct position){IN_TOOLS, (int64_t)i});
    note_marks_in(marker, json_find(params, plan->target->writer->tools_param),
                  (struct position){IN_TOOLS, INT64_MAX});
    note_marks_in(marker, json_get(params, "system"), (struct position){IN_SYSTEM, 0});
    for (size_t i = 0; i < plan->count; i++)
        for (size_t j = 0; j < plan->messages[i].count; j++)
            note_block(marker, &plan->messages[i].blocks[j],
                       (struct position){(int64_t)i, (int64_t)j});
    note_mark(marker, json_get(params, "cache_control"), request_end);
    marker->spare = MOST_MARKS - marker->given_count;
    json_tape_fini(&tape);
}

static bool
is_given(const struct marker *marker, struct position place)
{
    for (size_t i = 0; i < marker->given_count; i++)
        if (!is_before(place, marker->given[i].place) && !is_before(marker->given[i].place, place))
            return true;
    return false;
}

/* A mark for a place, or nothing. It lasts as long as the caller's next one, or else their last. */
static settle_str
take_mark(struct marker *marker, struct position place)
{
    bool is_long = marker->plan->target->asking.caching == SETTLE_CACHING_LONG;

    if (marker->spare == 0 || is_given(marker, place))
        return STR("");
    for (size_t i = 0; i < marker->given_count; i++) {
        is_long = marker->given[i].is_long;
        if (is_before(place, marker->given[i].place))
            break;
    }
    marker->spare--;
    marker->plan->asks_for_caching = true;
    return is_long ? STR(LONG_MARK) : STR(SHORT_MARK);
}

/* The last block that can take a mark in the first `count` messages, or NULL. */
static const struct block *
find_markable(const struct plan *plan, size_t count, struct position *place)
{
    for (size_t i = count; i-- > 0;) {
        const struct planned *message = &plan->messages[i];

        for (size_t j = message->count; j-- > 0;) {
            *place = (struct position){(int64_t)i, (int64_t)j};
            if (&message->blocks[j] != plan->demands.words &&
                plan->target->writer->takes_mark(message->role, &message->blocks[j]))
                return &message->blocks[j];
        }
    }
    return NULL;
}

static void
mark_messages(struct marker *marker, size_t count, struct block_mark *mark)
{
    struct position place;
    const struct block *block = find_markable(marker->plan, count, &place);

    if (block && block != marker->plan->caching.blocks[0].block)
        *mark = (struct block_mark){block, take_mark(marker, place)};
}

/* How many of the first `count` messages were in the request that the last answer replied to. */
static size_t
count_answered(const struct plan *plan, size_t count)
{
    while (count-- > 0) {
        const struct planned *message = &plan->messages[count];

        if (message->role == SETTLE_ROLE_ASSISTANT && message->record &&
            message->record->role == SETTLE_ROLE_ASSISTANT)
            return count;
    }
    return 0;
}

/* Nothing repeats a request for a summary, so it is marked only where an earlier request ended. */
static void
mark_summary(struct marker *marker, const struct chain *chain)
{
    struct plan *plan = marker->plan;
    const settle_message *answer = chain_last(chain, SETTLE_ROLE_ASSISTANT);
    size_t count = plan->count;

    while (count > 0 && !plan->messages[count - 1].record)
        count--;
    if (!answer || answer->depth < plan->terms.before_depth ||
        (count > 0 && plan->messages[count - 1].role == SETTLE_ROLE_ASSISTANT))
        count = count_answered(plan, count);
    mark_messages(marker, count, &plan->caching.blocks[0]);
}

/* A plan's tools are the record's own, so the mark goes on a copy. */
static void
mark_tool(struct marker *marker, size_t index)
{
    struct plan *plan = marker->plan;
    settle_str mark = str_has(plan->setup.tools[index].members, MARK_NAME)
                          ? STR("")
                          : take_mark(marker, (struct position){IN_TOOLS, (int64_t)index});
    size_t size = plan->setup.tool_count * sizeof(struct tool);
    struct tool *tools = mark.size > 0 ? arena_alloc(&plan->arena, size) : NULL;
    struct buf members = {0};

    if (!tools)
        return;
    plan->setup.tools = memcpy(tools, plan->setup.tools, size);
    JSON_WRITE(&members, "%m%m", tools[index].members, mark);
    tools[index].members = arena_adopt(&plan->arena, &members);
}

static void
mark_setup(struct marker *marker)
{
    struct plan *plan = marker->plan;
    size_t count = plan->target->writer->marks_tools ? plan->setup.tool_count : 0;

    if (!utf8_is_blank(plan->setup.system) && !(plan->target->presets & PRESET_SYSTEM)) {
        plan->caching.system_mark = take_mark(marker, (struct position){IN_SYSTEM, 0});
        return;
    }
    /* A tool that is loaded on demand is no part of the prefix. */
    while (count > 0 && str_has(plan->setup.tools[count - 1].members, "\"defer_loading\""))
        count--;
    if (count > 0)
        mark_tool(marker, count - 1);
}

/* The marks are placed in the order of their worth, in case the caller has left too few. */
static void
place_marks(struct plan *plan, const struct chain *chain)
{
    struct marker marker = {.plan = plan};

    plan->caching.has_marks = true;
    note_given(&marker);
    if (plan->terms.instruction.size > 0) {
        mark_summary(&marker, chain);
    } else {
        if (!is_given(&marker, request_end))
            mark_messages(&marker, plan->count, &plan->caching.blocks[0]);
        mark_messages(&marker, count_answered(plan, plan->count), &plan->caching.blocks[1]);
    }
    mark_setup(&marker);
    assert(marker.given_count + marker.spare <= MOST_MARKS);
}

void
plan_caching(struct plan *plan, const struct chain *chain)
{
    const struct target *target = plan->target;

    if (target->asking.caching < SETTLE_CACHING_SHORT || plan->is_unmarked)
        return;
    if (target->family.lineage == LINEAGE_CLAUDE && target->writer->takes_mark) {
        place_marks(plan, chain);
    } else if (target->traits & SERVER_IS_OPENAI) {
        if (!(target->presets & PRESET_CACHE_KEY))
            plan->caching.key = target->asking.cache_key;
        plan->caching.is_long =
            target->asking.caching == SETTLE_CACHING_LONG && !(target->presets & PRESET_CACHE_TIME);
        plan->asks_for_caching = plan->caching.key.size > 0 || plan->caching.is_long;
    }
}
