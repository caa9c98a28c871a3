#include "dialect/anthropic/anthropic.h"

#include "base/utf8.h"
#include "plan/body.h"
#include "json/write.h"

void
anthropic_fit(struct planned *answer, const struct target *target)
{
    /* DeepSeek and Kimi want their unsigned thinking back, so it goes to a server that sent it. */
    bool takes_unsigned =
        !(target->traits & SERVER_CHECKS_THINKING) && answer->record->origin.server.size > 0;

    for (size_t i = 0; i < answer->count; i++) {
        struct block *block = &answer->blocks[i];

        if ((block->kind == BLOCK_TEXT && utf8_is_blank(block->prose.text)) ||
            (block->kind == BLOCK_THINKING && !block->is_signed && !takes_unsigned))
            block->is_left_out = true;
    }
    planned_drop_trailing_thinking(answer);
}

/* Of the blocks in an answer that settle does not know, only a server's tools are known to. */
bool
anthropic_takes_mark(settle_role role, const struct block *block)
{
    if (block->kind == BLOCK_OPAQUE)
        return role == SETTLE_ROLE_USER || block->opaque.step != SERVER_STEP_NONE;
    return block->kind == BLOCK_TEXT ? !utf8_is_blank(block->prose.text)
                                     : block->kind != BLOCK_THINKING;
}

static void
open_media(struct buf *out, const struct media *media)
{
    JSON_WRITE(out, "{'type':%s,'source':{",
               media->kind == MEDIA_IMAGE ? STR("image") : STR("document"));
    if (media->source == MEDIA_URL)
        json_write(out, "'type':'url','url':");
    else if (media->source == MEDIA_FILE_ID)
        json_write(out, "'type':'file','file_id':");
    else
        JSON_WRITE(out, "'type':'base64','media_type':%s,'data':", media->type);
    write_media_text(out, media);
    json_write(out, "}");
}

static void write_block(struct buf *out, const struct block *block, settle_str mark);

static void
open_result(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'type':'tool_result','tool_use_id':%s", result->call_id);
    if (!result_is_text(result)) {
        json_write(out, "'content':[");
        for (size_t i = 0; i < result->part_count; i++)
            write_block(out, &result->parts[i], STR(""));
        json_write(out, "]");
    } else if (!utf8_is_blank(result->parts->prose.text)) {
        JSON_WRITE(out, "'content':%s", result->parts->prose.text);
    }
    if (result->is_error)
        json_write(out, "'is_error':true");
}

static void
write_block(struct buf *out, const struct block *block, settle_str mark)
{
    switch (block->kind) {
    case BLOCK_TEXT:
        JSON_WRITE(out, "{'type':'text','text':%s", block->prose.text);
        break;
    case BLOCK_THINKING:
        if (block->form & ANTHROPIC_REDACTED)
            json_write(out, "{'type':'redacted_thinking'");
        else
            JSON_WRITE(out, "{'type':'thinking','thinking':%s", block->prose.text);
        break;
    case BLOCK_CALL:
        JSON_WRITE(out, "{'type':'tool_use','id':%s,'name':%s,'input':", block->call.id,
                   block->call.name);
        call_add_arguments(out, &block->call);
        break;
    case BLOCK_RESULT:
        open_result(out, &block->result);
        break;
    case BLOCK_MEDIA:
        open_media(out, block->media);
        break;
    case BLOCK_OPAQUE:
        JSON_WRITE(out, "%r%m}", str_prefix(block->opaque.json, block->opaque.json.size - 1), mark);
        return;
    }
    JSON_WRITE(out, "%m%m}", block->members, mark);
}

static void
open_message(struct buf *out, settle_role role)
{
    JSON_WRITE(out, "{'role':%s,'content':[",
               role == SETTLE_ROLE_ASSISTANT ? STR("assistant") : STR("user"));
}

void
anthropic_write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    open_message(out, message->role);
    for (size_t i = 0; i < message->count; i++)
        write_block(out, &message->blocks[i], plan_mark_on(plan, &message->blocks[i]));
    json_write(out, "]}");
}

void
anthropic_write_answer(struct buf *out, const settle_message *answer)
{
    open_message(out, answer->role);
    for (size_t i = 0; i < answer->block_count; i++)
        write_block(out, &answer->blocks[i], STR(""));
    JSON_WRITE(out, "]%m}", answer->members);
}

/*
 * "messages.3.content.0: ...". The blocks are counted on through messages that the server merged.
 */
const struct block *
anthropic_find_named(const struct plan *plan, settle_str words)
{
    const char *path = str_find(words, STR("messages."));
    settle_str rest =
        path ? str_between(path + strlen("messages."), words.data + words.size) : STR("");
    int64_t index = str_take_number(&rest), block;

    if (index < 0 || !str_starts(rest, ".content."))
        return NULL;
    rest = str_after(rest, strlen(".content."));
    block = str_take_number(&rest);
    for (; block >= 0 && (uint64_t)index < plan->count &&
           plan->messages[index].role == SETTLE_ROLE_ASSISTANT;
         index++) {
        if ((uint64_t)block < plan->messages[index].count)
            return &plan->messages[index].blocks[block];
        block -= (int64_t)plan->messages[index].count;
    }
    return NULL;
}
