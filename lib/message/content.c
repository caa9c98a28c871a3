#include "message/content.h"

#include "message/media.h"
#include "json/write.h"

static void
copy_parts(struct arena *arena, struct result *result)
{
    const struct block *parts = result->parts;

    result->parts = arena_alloc(arena, result->part_count * sizeof *parts);
    if (!result->parts)
        result->part_count = 0;
    for (size_t i = 0; i < result->part_count; i++)
        result->parts[i] = block_copy(arena, &parts[i]);
}

struct block
block_copy(struct arena *arena, const struct block *block)
{
    struct block copy = *block;

    copy.members = arena_copy(arena, block->members);
    copy.wrapper = arena_copy(arena, block->wrapper);
    switch (block->kind) {
    case BLOCK_TEXT:
    case BLOCK_THINKING:
        copy.prose.text = arena_copy(arena, block->prose.text);
        copy.prose.item_id = arena_copy(arena, block->prose.item_id);
        break;
    case BLOCK_CALL:
        copy.call.id = arena_copy(arena, block->call.id);
        copy.call.name = arena_copy(arena, block->call.name);
        copy.call.input = arena_copy(arena, block->call.input);
        break;
    case BLOCK_RESULT:
        copy.result.call_id = arena_copy(arena, block->result.call_id);
        copy.result.tool_name = arena_copy(arena, block->result.tool_name);
        copy_parts(arena, &copy.result);
        break;
    case BLOCK_MEDIA:
        copy.media = media_copy(arena, block->media);
        return copy.media ? copy : block_of(BLOCK_TEXT);
    case BLOCK_OPAQUE:
        copy.opaque.type = arena_copy(arena, block->opaque.type);
        copy.opaque.json = arena_copy(arena, block->opaque.json);
        copy.opaque.step_id = arena_copy(arena, block->opaque.step_id);
        break;
    }
    return copy;
}

size_t
block_size(const struct block *block)
{
    size_t size = FRAMING_BYTES + block->members.size + block->wrapper.size;

    switch (block->kind) {
    case BLOCK_TEXT:
    case BLOCK_THINKING:
        return size + block->prose.text.size + block->prose.item_id.size;
    case BLOCK_CALL:
        return size + block->call.id.size + block->call.name.size + block->call.input.size;
    case BLOCK_RESULT:
        for (size_t i = 0; i < block->result.part_count; i++)
            size += block_size(&block->result.parts[i]) - (i == 0 ? FRAMING_BYTES : 0);
        return size + block->result.call_id.size + block->result.tool_name.size;
    case BLOCK_MEDIA:
        return size + block->media->type.size + media_text_size(block->media);
    case BLOCK_OPAQUE:
        break;
    }
    return size + block->opaque.type.size + block->opaque.json.size + block->opaque.step_id.size;
}

void
call_add_arguments(struct buf *out, const struct call *call)
{
    if (call->form == INPUT_JSON)
        buf_add(out, call->input);
    else
        JSON_WRITE(out, "{'input':%s}", call->input);
}

settle_str
call_arguments(struct arena *arena, const struct call *call)
{
    struct buf json = {0};

    if (call->form == INPUT_JSON)
        return call->input;
    call_add_arguments(&json, call);
    return arena_adopt(arena, &json);
}

void
result_set_text(struct arena *arena, struct result *result, settle_str text)
{
    result->parts = arena_alloc(arena, sizeof *result->parts);
    result->part_count = result->parts != NULL;
    if (result->parts)
        result->parts[0] = block_of_text(text);
}

settle_str
result_text(struct arena *arena, const struct result *result)
{
    struct buf joined = {0};

    if (result_is_text(result))
        return result->parts->prose.text;
    for (size_t i = 0; i < result->part_count; i++) {
        if (result->parts[i].kind != BLOCK_TEXT)
            continue;
        buf_add_text(&joined, joined.size > 0 ? "\n" : "");
        buf_add(&joined, result->parts[i].prose.text);
    }
    return arena_adopt(arena, &joined);
}
