#include "dialect/bedrock/bedrock.h"

#include "base/utf8.h"
#include "plan/body.h"
#include "json/write.h"

#define BESIDE_DOCUMENT "See the attached document."

/* Where a block is in its request. With no plan, it is in an answer that is shown. */
struct place {
    const struct plan *plan;
    size_t message, block;
    size_t part; /* It counts a result's parts from 1. */
};

/* Only Claude takes reasoning back, and only what it has sealed. */
void
bedrock_fit(struct planned *answer, const struct target *target)
{
    (void)target;
    for (struct block *block = answer->blocks; block < answer->blocks + answer->count; block++)
        if ((block->kind == BLOCK_TEXT && utf8_is_blank(block->prose.text)) ||
            (block->kind == BLOCK_THINKING && !block->is_signed) ||
            (block->kind == BLOCK_OPAQUE && block->opaque.step == SERVER_STEP_NONE))
            block->is_left_out = true;
    planned_drop_trailing_thinking(answer);
}

void
bedrock_write_cache_point(struct buf *out, settle_str members)
{
    if (str_has(members, "\"cache_control\":{"))
        json_write(out, str_has(members, "\"ttl\":\"1h\"")
                            ? "{'cachePoint':{'type':'default','ttl':'1h'}}"
                            : "{'cachePoint':{'type':'default'}}");
}

static void
write_media(struct buf *out, const struct block *block, struct place place)
{
    bool is_image = block->media->kind == MEDIA_IMAGE;

    JSON_WRITE(out, "{%s:{'format':%s%m", is_image ? STR("image") : STR("document"),
               str_of(bedrock_format_of(block->media)), block->members);
    /* No two documents of a request may have one name, so each is named by its place. */
    if (!is_image && !str_has(block->members, "\"name\":"))
        buf_printf(out, ",\"name\":\"document %zu-%zu-%zu\"", place.message, place.block,
                   place.part);
    json_write(out, "'source':{'bytes':");
    write_media_text(out, block->media);
    json_write(out, "}}}");
}

static void write_block(struct buf *out, const struct block *block, struct place place);

static void
write_result(struct buf *out, const struct result *result, struct place place)
{
    bool has_flag = !(place.plan && (place.plan->target->traits & SERVER_NO_ERROR_FLAG));

    JSON_WRITE(out, "{'toolResult':{'toolUseId':%s,'content':[", result->call_id);
    if (result->is_error && !has_flag && result_is_text(result))
        JSON_WRITE(out, "{'text':'%e%e'}", error_prefix(result), result->parts->prose.text);
    else
        for (place.part = 1; place.part <= result->part_count; place.part++)
            write_block(out, &result->parts[place.part - 1], place);
    json_write(out, result->is_error && has_flag ? "],'status':'error'}}" : "]}}");
}

static void
write_text(struct buf *out, const struct block *block)
{
    if (block->form & BEDROCK_CITED)
        JSON_WRITE(out, "{'citationsContent':{'content':[{'text':%s}]%m}}", block->prose.text,
                   block->members);
    else
        JSON_WRITE(out, "{'text':%s}", block->prose.text);
}

static void
write_block(struct buf *out, const struct block *block, struct place place)
{
    switch (block->kind) {
    case BLOCK_TEXT:
        if (!place.plan || !utf8_is_blank(block->prose.text))
            write_text(out, block);
        break;
    case BLOCK_THINKING:
        if (block->form & BEDROCK_REDACTED)
            JSON_WRITE(out, "{'reasoningContent':{%m}}", block->members);
        else
            JSON_WRITE(out, "{'reasoningContent':{'reasoningText':{'text':%s%m}}}",
                       block->prose.text, block->members);
        break;
    case BLOCK_CALL:
        JSON_WRITE(out, "{'toolUse':{'toolUseId':%s,'name':%s,'input':", block->call.id,
                   block->call.name);
        call_add_arguments(out, &block->call);
        json_write(out, "}}");
        break;
    case BLOCK_RESULT:
        write_result(out, &block->result, place);
        break;
    case BLOCK_MEDIA:
        write_media(out, block, place);
        break;
    case BLOCK_OPAQUE:
        /* What an import kept of a user's message is a whole block, and has no type. */
        if (block->opaque.type.size > 0)
            JSON_WRITE(out, "{%s:%r}", block->opaque.type, block->opaque.json);
        else
            JSON_WRITE(out, "%r", block->opaque.json);
    }
}

static bool
has_lone_document(const struct planned *message)
{
    bool has_document = false;

    for (const struct block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (block->kind == BLOCK_TEXT && !utf8_is_blank(block->prose.text))
            return false;
        has_document |= block->kind == BLOCK_MEDIA && block->media->kind == MEDIA_DOCUMENT;
    }
    return has_document;
}

void
bedrock_write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    struct place place = {.plan = plan, .message = (size_t)(message - plan->messages)};

    JSON_WRITE(out, "{'role':%s,'content':[",
               message->role == SETTLE_ROLE_ASSISTANT ? STR("assistant") : STR("user"));
    if (has_lone_document(message))
        JSON_WRITE(out, "{'text':%s}", STR(BESIDE_DOCUMENT));
    for (; place.block < message->count; place.block++) {
        write_block(out, &message->blocks[place.block], place);
        bedrock_write_cache_point(out, plan_mark_on(plan, &message->blocks[place.block]));
    }
    json_write(out, "]}");
}

void
bedrock_write_answer(struct buf *out, const settle_message *answer)
{
    json_write(out, "{'role':'assistant','content':[");
    for (size_t i = 0; i < answer->block_count; i++)
        write_block(out, &answer->blocks[i], (struct place){0});
    JSON_WRITE(out, "]%m}", answer->members);
}
