/* The public view of a message's content, in which every kind of block has a text and a name. */
#include "message/media.h"
#include "message/message.h"

#include <assert.h>
#include <settle/media.h>

struct settle_block {
    settle_block_kind kind;
    bool is_error;
    settle_str text;
    const char *name;
    const settle_str *id; /* Not a copy, since a commit may rename a call. NULL if it has none. */
    settle_media *media;
    size_t media_count;
};

struct message_view {
    settle_str text, thinking;
    const settle_block **calls;
    size_t call_count;
    size_t block_count;
    settle_block blocks[];
};

static settle_block
view_of(settle_block_kind kind, settle_str text, settle_str name)
{
    return (settle_block){.kind = kind, .text = text, .name = name.data};
}

static settle_block
view_of_block(struct arena *arena, const struct block *block)
{
    settle_block view;

    switch (block->kind) {
    case BLOCK_TEXT:
        return view_of(SETTLE_BLOCK_TEXT, block->prose.text, STR(""));
    case BLOCK_THINKING:
        return view_of(SETTLE_BLOCK_THINKING, block->prose.text, STR(""));
    case BLOCK_CALL:
        view = view_of(SETTLE_BLOCK_CALL, call_arguments(arena, &block->call), block->call.name);
        view.id = &block->call.id;
        return view;
    case BLOCK_RESULT:
        view = view_of(SETTLE_BLOCK_RESULT, result_text(arena, &block->result), STR(""));
        view.id = &block->result.call_id;
        view.is_error = block->result.is_error;
        return view;
    case BLOCK_MEDIA:
        return view_of(block->media->kind == MEDIA_IMAGE ? SETTLE_BLOCK_IMAGE
                                                         : SETTLE_BLOCK_DOCUMENT,
                       media_text(arena, block->media),
                       media_is_inline(block->media) ? block->media->type : STR(""));
    case BLOCK_OPAQUE:
        break;
    }
    return view_of(SETTLE_BLOCK_OTHER, block->opaque.json, block->opaque.type);
}

static settle_media
view_of_media(const struct media *media, settle_dialect of_record)
{
    settle_media view = {.size = sizeof view,
                         .type = media->type.size > 0 ? media->type.data : NULL};

    if (media->source == MEDIA_BYTES) {
        view.bytes = media->payload;
    } else if (media->source == MEDIA_URL) {
        view.url = media->payload.data;
    } else if (media->source == MEDIA_FILE_ID) {
        view.file_id = media->payload.data;
        view.dialect = media->dialect == SETTLE_DIALECT_AUTO ? of_record : media->dialect;
    }
    return view;
}

static void
list_media(settle_message *message, const struct block *block, settle_block *view)
{
    const struct block *parts = block->kind == BLOCK_RESULT ? block->result.parts : block;
    size_t count = block->kind == BLOCK_RESULT ? block->result.part_count : 1;

    for (size_t i = 0; i < count; i++) {
        if (parts[i].kind != BLOCK_MEDIA)
            continue;
        if (!view->media)
            view->media = arena_alloc(&message->arena, (count - i) * sizeof *view->media);
        if (!view->media)
            return;
        view->media[view->media_count++] = view_of_media(parts[i].media, message->origin.dialect);
    }
}

/* A setup shows its system prompt as text, a compaction its summary, and a repair what it does. */
static settle_str
leading_text(const settle_message *message)
{
    static const char *const repairs[] = {
        [REPAIR_REASONING] = "",
        [REPAIR_PLAIN] = "Earlier answers are sent plain, and roles alternate.",
        [REPAIR_MEDIA] = "Earlier attachments are left out.",
        [REPAIR_CLIP] = "Earlier strings of over 1 MiB are clipped.",
        [REPAIR_WITHHOLD] = "Earlier tool results are withheld.",
        [REPAIR_CALLS_AS_TEXT] = "Earlier calls and results are told as text.",
        [REPAIR_CLEAR] = "Earlier tool results are cleared.",
        [REPAIR_UNMARKED] = "Requests ask for no caching.",
        [REPAIR_CONTAINER] = "Earlier containers are not asked for again.",
    };
    static_assert(COUNT_OF(repairs) == LAST_REPAIR_KIND + 1, "each kind of repair has its words");

    if (message->role == SETTLE_ROLE_REPAIR)
        return str_of(repairs[message->repair->kind]);
    if (message->role == SETTLE_ROLE_SYSTEM)
        return message->setup->system;
    return message->role == SETTLE_ROLE_COMPACTION ? message->compaction->summary : STR("");
}

static bool
is_part_of(const struct block *block, enum block_kind kind)
{
    return block->kind == kind && !block->prose.is_aside;
}

/* The text or the thinking. It is copied only if more than one block has any. */
static settle_str
join_prose(settle_message *message, enum block_kind kind)
{
    const struct block *end = message->blocks + message->block_count, *before = NULL;
    struct buf joined = {0};
    settle_str longest = STR("");
    size_t size = 0;

    for (const struct block *block = message->blocks; block < end; block++) {
        if (is_part_of(block, kind)) {
            size += block->prose.text.size;
            longest = block->prose.text.size > longest.size ? block->prose.text : longest;
        }
    }
    if (size == longest.size)
        return longest;
    buf_reserve(&joined, size);
    for (const struct block *block = message->blocks; block < end; block++) {
        if (is_part_of(block, kind)) {
            buf_add(&joined, before ? text_gap(before, block) : STR(""));
            buf_add(&joined, block->prose.text);
            before = block;
        }
    }
    return arena_adopt(&message->arena, &joined);
}

settle_status
message_index(settle_message *message)
{
    struct arena *arena = &message->arena;
    settle_str lead = leading_text(message);
    size_t tool_count = message->role == SETTLE_ROLE_SYSTEM ? message->setup->tool_count : 0;
    size_t count = (lead.size > 0) + tool_count + message->block_count;
    struct message_view *view =
        arena_alloc(arena, sizeof *view + count * (sizeof *view->blocks + sizeof(void *)));
    settle_block *next;

    if (!view)
        return SETTLE_ERR_NOMEM;
    *view = (struct message_view){.calls = (void *)(view->blocks + count), .block_count = count};
    next = view->blocks;
    if (lead.size > 0)
        *next++ = view_of(SETTLE_BLOCK_TEXT, lead, STR(""));
    for (size_t i = 0; i < tool_count; i++)
        *next++ = view_of(SETTLE_BLOCK_TOOL, message->setup->tools[i].description,
                          message->setup->tools[i].name);
    for (size_t i = 0; i < message->block_count; i++, next++) {
        *next = view_of_block(arena, &message->blocks[i]);
        list_media(message, &message->blocks[i], next);
        if (next->kind == SETTLE_BLOCK_CALL)
            view->calls[view->call_count++] = next;
    }
    view->text = lead.size > 0 ? lead : join_prose(message, BLOCK_TEXT);
    view->thinking = join_prose(message, BLOCK_THINKING);
    message->view = view;
    return arena->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

settle_str
settle_message_text(const settle_message *message)
{
    return message->view->text;
}

settle_str
settle_message_thinking(const settle_message *message)
{
    return message->view->thinking;
}

size_t
settle_message_block_count(const settle_message *message)
{
    return message->view->block_count;
}

const settle_block *
settle_message_block(const settle_message *message, size_t index)
{
    return index < message->view->block_count ? &message->view->blocks[index] : NULL;
}

size_t
settle_message_call_count(const settle_message *message)
{
    return message->view->call_count;
}

const settle_block *
settle_message_call(const settle_message *message, size_t index)
{
    return index < message->view->call_count ? message->view->calls[index] : NULL;
}

settle_block_kind
settle_block_kind_of(const settle_block *block)
{
    return block->kind;
}

settle_str
settle_block_text(const settle_block *block)
{
    return block->text;
}

const char *
settle_block_id(const settle_block *block)
{
    return block->id ? block->id->data : "";
}

const char *
settle_block_name(const settle_block *block)
{
    return block->name;
}

bool
settle_block_is_error(const settle_block *block)
{
    return block->is_error;
}

size_t
settle_block_media_count(const settle_block *block)
{
    return block->media_count;
}

const settle_media *
settle_block_media(const settle_block *block, size_t index)
{
    return index < block->media_count ? &block->media[index] : NULL;
}
