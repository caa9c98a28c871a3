#include "dialect/openai-responses/responses.h"

#include "plan/body.h"
#include "json/write.h"

/* A request must leave out some of what an answer had. */
enum purpose { FOR_REQUEST, FOR_READING };

/* How many blocks make the item that starts with the first. */
static size_t
item_size(const struct block *blocks, size_t count)
{
    size_t size = 1;

    while (size < count && blocks[size].is_joined && blocks[size].kind == blocks->kind)
        size++;
    return size;
}

/* Without its ciphertext an item is unknown to the server, unless it has its whole text. */
static bool
is_self_contained(const struct block *parts, size_t count, const struct target *target)
{
    for (size_t i = 0; i < count; i++)
        if (parts[i].is_signed ||
            ((parts[i].form & RESPONSES_CONTENT) && !(target->traits & SERVER_ENCRYPTS_REASONING)))
            return true;
    return false;
}

/* Within an answer, reasoning and the ids of other items are all or nothing. */
void
responses_fit(struct planned *answer, const struct target *target)
{
    for (size_t i = 0, size; i < answer->count; i += size) {
        size = item_size(answer->blocks + i, answer->count - i);
        if (answer->blocks[i].kind == BLOCK_THINKING &&
            !is_self_contained(answer->blocks + i, size, target))
            answer->lost_reasoning = true;
    }
    planned_drop_trailing_thinking(answer);
    for (struct block *block = answer->blocks;
         answer->lost_reasoning && block < answer->blocks + answer->count; block++) {
        if (block->kind == BLOCK_TEXT)
            block->prose.item_id = STR("");
        else if (block->kind == BLOCK_CALL)
            block->members = STR("");
        else if (block->kind != BLOCK_OPAQUE || !str_is(block->opaque.type, "compaction"))
            block->is_left_out = true;
    }
}

static void
open_item(struct buf *out, settle_str type, const struct block *first)
{
    JSON_WRITE(out, "{'type':%s", type);
    if (first->prose.item_id.size > 0)
        JSON_WRITE(out, "'id':%s", first->prose.item_id);
    JSON_WRITE(out, "%m", first->wrapper);
}

static void
write_text_item(struct buf *out, const struct block *parts, size_t count, enum purpose purpose)
{
    open_item(out, STR("message"), parts);
    json_write(out, "'role':'assistant','content':[");
    for (const struct block *part = parts; part < parts + count; part++) {
        if (part->prose.is_refusal && purpose == FOR_READING)
            JSON_WRITE(out, "{'type':'refusal','refusal':%s%m}", part->prose.text, part->members);
        else
            JSON_WRITE(out, "{'type':'output_text','text':%s%m}", part->prose.text, part->members);
    }
    json_write(out, "]}");
}

static void
write_reasoning_item(struct buf *out, const struct block *parts, size_t count, enum purpose purpose)
{
    bool has_content = false;

    open_item(out, STR("reasoning"), parts);
    JSON_WRITE(out, "%m", purpose == FOR_READING ? parts->members : STR(""));
    json_write(out, "'summary':[");
    for (size_t i = 0; i < count; i++) {
        has_content |= (parts[i].form & RESPONSES_CONTENT) != 0;
        if (parts[i].form & RESPONSES_SUMMARY)
            JSON_WRITE(out, "{'type':'summary_text','text':%s}", parts[i].prose.text);
    }
    if (has_content)
        json_write(out, "],'content':[");
    for (size_t i = 0; i < count; i++)
        if (parts[i].form & RESPONSES_CONTENT)
            JSON_WRITE(out, "{'type':'reasoning_text','text':%s}", parts[i].prose.text);
    json_write(out, "]}");
}

static void
write_media(struct buf *out, const struct media *media)
{
    if (media->kind == MEDIA_IMAGE)
        json_write(out, "{'type':'input_image','detail':'auto'");
    else
        json_write(out, "{'type':'input_file'");
    if (media->source == MEDIA_FILE_ID)
        json_write(out, "'file_id':");
    else if (media->kind == MEDIA_IMAGE)
        json_write(out, "'image_url':");
    else if (media->source == MEDIA_URL)
        json_write(out, "'file_url':");
    else
        JSON_WRITE(out, "'filename':%s,'file_data':", document_file_name(media));
    write_media_url(out, media);
    json_write(out, "}");
}

void
responses_write_input(struct buf *out, const struct block *parts, size_t count)
{
    for (const struct block *part = parts; part < parts + count; part++) {
        if (part->kind == BLOCK_TEXT)
            JSON_WRITE(out, "{'type':'input_text','text':%s}", part->prose.text);
        else if (part->kind == BLOCK_MEDIA)
            write_media(out, part->media);
        else
            JSON_WRITE(out, "%r", part->opaque.json);
    }
}

static void
write_items(struct buf *out, const struct block *blocks, size_t count, enum purpose purpose)
{
    for (size_t i = 0, size; i < count; i += size) {
        const struct block *block = &blocks[i];

        size = item_size(block, count - i);
        if (block->kind == BLOCK_TEXT)
            write_text_item(out, block, size, purpose);
        else if (block->kind == BLOCK_THINKING)
            write_reasoning_item(out, block, size, purpose);
        else if (block->kind == BLOCK_CALL)
            responses_write_call(out, block);
        else if (block->kind == BLOCK_RESULT)
            responses_write_result(out, &block->result);
        else if (block->kind == BLOCK_OPAQUE)
            JSON_WRITE(out, "%r", block->opaque.json);
    }
}

void
responses_write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    (void)plan;
    if (message->role != SETTLE_ROLE_USER) {
        write_items(out, message->blocks, message->count, FOR_REQUEST);
        return;
    }
    json_write(out, "{'type':'message','role':'user','content':[");
    responses_write_input(out, message->blocks, message->count);
    json_write(out, "]}");
}

void
responses_write_answer(struct buf *out, const settle_message *answer)
{
    JSON_WRITE(out, "{%m", answer->members);
    json_write(out, "'output':[");
    write_items(out, answer->blocks, answer->block_count, FOR_READING);
    json_write(out, "]}");
}

/* An error names an item by its id. */
const struct block *
responses_find_named(const struct plan *plan, settle_str words)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++)
        for (const struct block *block = message->blocks; block < message->blocks + message->count;
             block++)
            if (block->kind == BLOCK_THINKING && block->prose.item_id.size > 0 &&
                str_find(words, block->prose.item_id))
                return block;
    return NULL;
}
