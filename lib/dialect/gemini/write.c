#include "dialect/gemini/gemini.h"

#include "message/media.h"
#include "plan/body.h"
#include "json/write.h"

/* Some endpoints reject an id, so only one that Gemini gave is sent. */
static void
open_function(struct buf *out, settle_str type, settle_str name, settle_str id, bool has_local_id)
{
    JSON_WRITE(out, "{%s:{'name':%s", type, name);
    if (!has_local_id)
        JSON_WRITE(out, "'id':%s", id);
}

static void
open_media(struct buf *out, const struct media *media)
{
    JSON_WRITE(out, "{%s:{", media_is_inline(media) ? STR("inlineData") : STR("fileData"));
    if (media->type.size > 0)
        JSON_WRITE(out, "'mimeType':%s", media->type);
    json_write(out, media_is_inline(media) ? "'data':" : "'fileUri':");
    write_media_text(out, media);
    json_write(out, "}");
}

static void
open_result(struct buf *out, const struct result *result)
{
    struct arena arena = {0};
    bool has_media = false;

    open_function(out, STR("functionResponse"), result->tool_name, result->call_id,
                  result->has_local_id);
    JSON_WRITE(out, "'response':{%s:%s}", result->is_error ? STR("error") : STR("output"),
               result_text(&arena, result));
    for (size_t i = 0; i < result->part_count; i++) {
        if (result->parts[i].kind != BLOCK_MEDIA)
            continue;
        if (!has_media)
            json_write(out, "'parts':[");
        has_media = true;
        open_media(out, result->parts[i].media);
        json_write(out, "}");
    }
    json_write(out, has_media ? "]}" : "}");
    if (arena.failed)
        buf_fail(out);
    arena_fini(&arena);
}

/* All but its closing brace. */
static void
open_part(struct buf *out, const struct block *block)
{
    switch (block->kind) {
    case BLOCK_TEXT:
        JSON_WRITE(out, "{'text':%s%m", block->prose.text, block->members);
        break;
    case BLOCK_THINKING:
        JSON_WRITE(out, "{'text':%s,'thought':true%m", block->prose.text, block->members);
        break;
    case BLOCK_CALL:
        open_function(out, STR("functionCall"), block->call.name, block->call.id,
                      block->call.has_local_id);
        JSON_WRITE(out, "'args':%r%m}", block->call.input, block->members);
        break;
    case BLOCK_RESULT:
        open_result(out, &block->result);
        break;
    case BLOCK_MEDIA:
        open_media(out, block->media);
        break;
    case BLOCK_OPAQUE:
        JSON_WRITE(out, "%r", str_prefix(block->opaque.json, block->opaque.json.size - 1));
        break;
    }
    if (block->wrapper.size > 0)
        JSON_WRITE(out, "%m", block->wrapper);
}

static void
write_content(struct buf *out, const struct planned *message, bool needs_signature,
              settle_str members)
{
    JSON_WRITE(out, "{'role':%s,'parts':[",
               message->role == SETTLE_ROLE_ASSISTANT ? STR("model") : STR("user"));
    for (const struct block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        open_part(out, block);
        if (block->kind == BLOCK_CALL) {
            if (needs_signature && !block->is_signed)
                json_write(out, "'thoughtSignature':'" GEMINI_STAND_IN_SIGNATURE "'");
            needs_signature = false;
        }
        json_write(out, "}");
    }
    JSON_WRITE(out, "]%m}", members);
}

void
gemini_write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    write_content(out, message, !(plan->target->traits & SERVER_LEAVES_CALLS_UNSIGNED), STR(""));
}

void
gemini_write_answer(struct buf *out, const settle_message *answer)
{
    write_content(out,
                  &(struct planned){
                      .role = answer->role, .blocks = answer->blocks, .count = answer->block_count},
                  false, answer->members);
}
