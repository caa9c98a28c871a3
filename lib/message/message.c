#include "message/message.h"

#include "base/utf8.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* The struct of a role lies right behind its message. */
static size_t
size_for(settle_role role)
{
    static const size_t role_sizes[] = {[SETTLE_ROLE_SYSTEM] = sizeof(struct setup),
                                        [SETTLE_ROLE_COMPACTION] = sizeof(struct compaction),
                                        [SETTLE_ROLE_REPAIR] = sizeof(struct repair)};

    assert((size_t)role < COUNT_OF(role_sizes));
    return sizeof(settle_message) + role_sizes[role];
}

static settle_message *
init(settle_message *message, settle_role role, bool is_pooled)
{
    void *behind;

    if (!message)
        return NULL;
    behind = message + 1;
    *message = (settle_message){
        .role = role,
        .blocks = behind, /* There are none, but loops may add 0 to this. */
        .origin = {.server = STR(""), .model = STR("")},
        .is_pooled = is_pooled,
        .usage = USAGE_UNREPORTED,
        .context_tokens = SETTLE_UNREPORTED,
        .members = STR(""),
        .metadata = STR(""),
    };
    if (role == SETTLE_ROLE_SYSTEM)
        *(message->setup = behind) = (struct setup){.system = STR("")};
    else if (role == SETTLE_ROLE_COMPACTION)
        *(message->compaction = behind) = (struct compaction){
            .summary = STR(""), .introduction = STR(""), .kept_prompt = STR("")};
    else if (role == SETTLE_ROLE_REPAIR)
        *(message->repair = behind) = (struct repair){0};
    return message;
}

settle_message *
message_new(settle_role role)
{
    return init(malloc(size_for(role)), role, false);
}

settle_message *
message_new_in(struct arena *pool, settle_role role)
{
    return init(arena_alloc(pool, size_for(role)), role, true);
}

void
settle_message_free(settle_message *message)
{
    if (!message)
        return;
    arena_fini(&message->arena);
    if (!message->is_pooled)
        free(message);
}

/* An array with the `used` items and room for `wanted`, which may be the same one; or NULL. */
static void *
make_room(settle_message *message, void *items, size_t item_size, size_t used, size_t wanted)
{
    void *larger;

    if (wanted <= message->capacity)
        return items;
    wanted = MAX(wanted, 2 * message->capacity);
    larger = arena_alloc(&message->arena, wanted * item_size);
    if (!larger)
        return NULL;
    if (used > 0)
        memcpy(larger, items, used * item_size);
    message->capacity = wanted;
    return larger;
}

bool
message_reserve(settle_message *message, size_t count)
{
    struct block *blocks =
        make_room(message, message->blocks, sizeof *blocks, message->block_count, count);

    assert(message->role <= SETTLE_ROLE_TOOL);
    if (blocks)
        message->blocks = blocks;
    return blocks != NULL;
}

struct block *
message_add(settle_message *message, struct block block)
{
    if (!message_reserve(message, message->block_count + 1))
        return NULL;
    message->blocks[message->block_count] = block;
    return &message->blocks[message->block_count++];
}

struct block *
message_add_text(settle_message *message, settle_str text)
{
    return message_add(message, block_of_text(utf8_copy_mended(&message->arena, text)));
}

struct block *
message_add_result(settle_message *message, settle_str call_id, settle_str text, bool is_error)
{
    struct block block = block_of(BLOCK_RESULT);

    block.result.call_id = utf8_copy_mended(&message->arena, call_id);
    block.result.is_error = is_error;
    result_set_text(&message->arena, &block.result, utf8_copy_mended(&message->arena, text));
    return message_add(message, block);
}

struct block *
message_add_media(settle_message *message, struct media *media)
{
    struct block block = block_of(BLOCK_MEDIA);

    block.media = media;
    return media ? message_add(message, block) : NULL;
}

void
message_add_copy(settle_message *message, const struct block *block)
{
    message_add(message, block_copy(&message->arena, block));
}

struct tool *
message_add_tool(settle_message *message)
{
    struct setup *setup = message->setup;
    struct tool *tools =
        make_room(message, setup->tools, sizeof *tools, setup->tool_count, setup->tool_count + 1);

    assert(message->role == SETTLE_ROLE_SYSTEM);
    if (!tools)
        return NULL;
    setup->tools = tools;
    tools[setup->tool_count] = (struct tool){.name = STR(""),
                                             .description = STR(""),
                                             .schema = STR(""),
                                             .members = STR(""),
                                             .grammar = STR("")};
    return &tools[setup->tool_count++];
}

void
message_set_origin(settle_message *message, const struct origin *origin)
{
    message->origin.dialect = origin->dialect;
    message->origin.server = arena_copy(&message->arena, origin->server);
    message->origin.model = arena_copy(&message->arena, origin->model);
}

settle_message *
message_join(settle_message *const *records, size_t count, bool with_calls)
{
    settle_message *whole = message_new(SETTLE_ROLE_ASSISTANT);

    for (size_t i = 0; whole && i < count; i++) {
        const settle_message *piece = records[i];

        if (piece->role != SETTLE_ROLE_ASSISTANT)
            continue;
        for (size_t j = 0; j < piece->block_count; j++)
            if (with_calls || piece->blocks[j].kind != BLOCK_CALL)
                message_add_copy(whole, &piece->blocks[j]);
        usage_add(&whole->usage, &piece->usage);
        message_set_origin(whole, &piece->origin);
        whole->members = arena_copy(&whole->arena, piece->members);
        whole->metadata = arena_copy(&whole->arena, piece->metadata);
        whole->flags = piece->flags;
        whole->stop = piece->stop;
        whole->context_tokens = piece->context_tokens;
        whole->turn = piece->turn;
        whole->id = piece->id;
        whole->time_ms = piece->time_ms;
    }
    if (whole && message_index(whole) != SETTLE_OK) {
        settle_message_free(whole);
        return NULL;
    }
    return whole;
}

settle_status
message_pass_on_calls(settle_message *piece, settle_message *next)
{
    const struct block *own = next->blocks;
    size_t own_count = next->block_count, first = 0;

    while (first < piece->block_count && piece->blocks[first].kind != BLOCK_CALL)
        first++;
    if (first == piece->block_count)
        return SETTLE_OK;
    next->blocks = NULL;
    next->block_count = next->capacity = 0;
    for (size_t i = first; i < piece->block_count; i++)
        message_add_copy(next, &piece->blocks[i]);
    for (size_t i = 0; i < own_count; i++)
        message_add(next, own[i]);
    piece->block_count = first;
    if (next->stop == SETTLE_STOP_END)
        next->stop = SETTLE_STOP_TOOL_USE;
    return message_index(piece) == SETTLE_OK ? message_index(next) : SETTLE_ERR_NOMEM;
}

/* Only the last piece can have calls, so its blocks are the last of the joined answer. */
void
message_follow_stored(settle_message *joined, const settle_message *last)
{
    struct block *copies = joined->blocks + joined->block_count - last->block_count;

    assert(joined->block_count >= last->block_count);
    for (size_t i = 0; i < last->block_count; i++)
        if (last->blocks[i].kind == BLOCK_CALL)
            copies[i].call.id = last->blocks[i].call.id;
    joined->turn = last->turn;
    joined->id = last->id;
    joined->time_ms = last->time_ms;
}

settle_str
message_text(settle_message *message)
{
    struct buf joined = {0};

    if (message->block_count == 1 && message->blocks->kind == BLOCK_TEXT)
        return message->blocks->prose.text;
    for (size_t i = 0; i < message->block_count; i++)
        if (message->blocks[i].kind == BLOCK_TEXT)
            buf_add(&joined, message->blocks[i].prose.text);
    return arena_adopt(&message->arena, &joined);
}

bool
message_has(const settle_message *message, enum block_kind kind)
{
    for (size_t i = 0; i < message->block_count; i++)
        if (message->blocks[i].kind == kind)
            return true;
    return false;
}

void
message_rename_call(settle_message *message, struct call *call, uint64_t salt)
{
    settle_str id = arena_printf(&message->arena, "call_%016" PRIx64, str_hash(call->id, salt));

    if (id.size > 0)
        call->id = id;
}

static void
add_count(int64_t *total, int64_t term)
{
    if (term != SETTLE_UNREPORTED)
        *total = MIN(MAX(*total, 0) + term, NUMBER_MAX);
}

void
usage_add(settle_usage *total, const settle_usage *term)
{
    add_count(&total->input, term->input);
    add_count(&total->output, term->output);
    add_count(&total->cache_read, term->cache_read);
    add_count(&total->cache_write, term->cache_write);
    add_count(&total->thinking, term->thinking);
}
