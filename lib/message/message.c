#include "message/message.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

static settle_message *
init(settle_message *message, settle_role role, bool is_pooled)
{
    if (message)
        *message = (settle_message){
            .role = role,
            .origin = {.server = STR(""), .model = STR("")},
            .usage = USAGE_UNREPORTED,
            .members = STR(""),
            .blocks = (settle_block *)(message + 1), /* none, but not NULL */
            .text = STR(""),
            .thinking = STR(""),
            .is_pooled = is_pooled,
        };
    return message;
}

settle_message *
message_new(settle_role role)
{
    return init(malloc(sizeof(settle_message)), role, false);
}

settle_message *
message_new_in(struct arena *pool, settle_role role)
{
    return init(arena_alloc(pool, sizeof(settle_message)), role, true);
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

bool
message_reserve(settle_message *message, size_t count)
{
    struct settle_block *blocks;

    if (count <= message->block_capacity)
        return true;
    count = MAX(count, 2 * message->block_capacity);
    blocks = arena_alloc(&message->arena, count * sizeof *blocks);
    if (!blocks)
        return false;
    if (message->block_count > 0)
        memcpy(blocks, message->blocks, message->block_count * sizeof *blocks);
    message->blocks = blocks;
    message->block_capacity = count;
    return true;
}

struct settle_block *
message_add(settle_message *message, settle_block_kind kind)
{
    if (!message_reserve(message, message->block_count + 1))
        return NULL;
    message->blocks[message->block_count] =
        (struct settle_block){kind, 0, STR(""), STR(""), STR(""), STR(""), STR("")};
    return &message->blocks[message->block_count++];
}

struct settle_block *
message_add_text(settle_message *message, settle_block_kind kind, settle_str text)
{
    struct settle_block *block = message_add(message, kind);

    if (block)
        block->text = utf8_copy_mended(&message->arena, text);
    return block;
}

void
message_add_copy(settle_message *message, const struct settle_block *block)
{
    struct settle_block *copy = message_add(message, block->kind);

    if (!copy)
        return;
    copy->flags = block->flags;
    copy->text = arena_copy(&message->arena, block->text);
    copy->id = arena_copy(&message->arena, block->id);
    copy->name = arena_copy(&message->arena, block->name);
    copy->members = arena_copy(&message->arena, block->members);
    copy->outer = arena_copy(&message->arena, block->outer);
}

void
message_set_origin(settle_message *message, const struct origin *origin)
{
    message->origin.dialect = origin->dialect;
    message->origin.server = arena_copy(&message->arena, origin->server);
    message->origin.model = arena_copy(&message->arena, origin->model);
}

static settle_str
join_blocks(settle_message *message, settle_block_kind kind)
{
    struct buf joined = {0};
    settle_str longest = STR("");
    size_t size = 0;

    for (size_t i = 0; i < message->block_count; i++) {
        const struct settle_block *block = &message->blocks[i];

        if (block->kind == kind) {
            size += block->text.size;
            longest = block->text.size > longest.size ? block->text : longest;
        }
    }
    if (size == longest.size)
        return longest;
    buf_reserve(&joined, size);
    for (size_t i = 0; i < message->block_count; i++)
        if (message->blocks[i].kind == kind)
            buf_add(&joined, message->blocks[i].text);
    return arena_adopt(&message->arena, &joined);
}

settle_status
message_index(settle_message *message)
{
    message->text = join_blocks(message, SETTLE_BLOCK_TEXT);
    message->thinking = join_blocks(message, SETTLE_BLOCK_THINKING);
    message->call_count = 0;
    message->calls = arena_alloc(&message->arena, message->block_count * sizeof(void *));
    for (size_t i = 0; message->calls && i < message->block_count; i++)
        if (message->blocks[i].kind == SETTLE_BLOCK_CALL)
            message->calls[message->call_count++] = &message->blocks[i];
    return message->arena.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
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
            if (with_calls || piece->blocks[j].kind != SETTLE_BLOCK_CALL)
                message_add_copy(whole, &piece->blocks[j]);
        usage_add(&whole->usage, &piece->usage);
        message_set_origin(whole, &piece->origin);
        whole->members = arena_copy(&whole->arena, piece->members);
        whole->stop = piece->stop;
        whole->turn = piece->turn;
    }
    if (whole && message_index(whole) != SETTLE_OK) {
        settle_message_free(whole);
        return NULL;
    }
    return whole;
}

bool
message_has(const settle_message *message, settle_block_kind kind)
{
    for (size_t i = 0; i < message->block_count; i++)
        if (message->blocks[i].kind == kind)
            return true;
    return false;
}

void
message_rename_call(settle_message *message, struct settle_block *call, uint64_t salt)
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
