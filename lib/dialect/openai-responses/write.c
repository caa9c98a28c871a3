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
static void
fit(struct planned *answer, const struct target *target)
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
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    JSON_WRITE(out, "'model':%s,'stream':true,'store':false", plan->target->origin.model);
    if (plan->target->traits & SERVER_ENCRYPTS_REASONING)
        json_write(out, "'include':['reasoning.encrypted_content']");
    if (max_tokens > 0)
        json_write_count(out, STR("max_output_tokens"), max_tokens);
    if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'instructions':%s", plan->setup.system);
    if (plan->setup.tool_count == 0)
        return;
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{'type':'function'");
        write_tool_members(out, &plan->setup.tools[i], STR("parameters"));
        json_write(out, plan->setup.tools[i].is_strict ? "'strict':true}"
                                                                    : "'strict':false}");
    }
    json_write(out, "]");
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

/* Writes the parts of a prompt or of a result. */
static void
write_input(struct buf *out, const struct block *parts, size_t count)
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
write_result_item(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'type':'function_call_output','call_id':%s,'output':", result->call_id);
    if (result_is_text(result)) {
        JSON_WRITE(out, "'%e%e'}", error_prefix(result), result->parts->prose.text);
        return;
    }
    json_write(out, "[");
    if (result->is_error)
        JSON_WRITE(out, "{'type':'input_text','text':%s}", error_prefix(result));
    write_input(out, result->parts, result->part_count);
    json_write(out, "]}");
}

static void
write_call_item(struct buf *out, const struct block *block)
{
    JSON_WRITE(out, "{'type':'function_call'%m,'call_id':%s,'name':%s,'arguments':", block->members,
               block->call.id, block->call.name);
    write_arguments_string(out, &block->call);
    JSON_WRITE(out, "%m}", block->wrapper);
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
            write_call_item(out, block);
        else if (block->kind == BLOCK_RESULT)
            write_result_item(out, &block->result);
        else if (block->kind == BLOCK_OPAQUE)
            JSON_WRITE(out, "%r", block->opaque.json);
    }
}

static void
write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    (void)plan;
    if (message->role != SETTLE_ROLE_USER) {
        write_items(out, message->blocks, message->count, FOR_REQUEST);
        return;
    }
    json_write(out, "{'role':'user','content':[");
    write_input(out, message->blocks, message->count);
    json_write(out, "]}");
}

static void
write_answer(struct buf *out, const settle_message *answer)
{
    JSON_WRITE(out, "{%m", answer->members);
    json_write(out, "'output':[");
    write_items(out, answer->blocks, answer->block_count, FOR_READING);
    json_write(out, "]}");
}

/* An error names an item by its id. */
static const struct block *
find_named(const struct plan *plan, settle_str words)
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

const struct dialect_writer responses_writer = {
    .conversation_member = "input",
    .reserved_params = NAMES("/model", "/stream", "/input", "/max_output_tokens",
                             "/previous_response_id", "/conversation"),
    .structured_output_params = NAMES("/text/format"),
    .answer_params = NAMES("instructions", "tools", "tool_choice", "parallel_tool_calls", "text",
                           "context_management"),
    .max_id_size = 64,
    .results_hold_media = true,
    .fit = fit,
    .write_settings = write_settings,
    .write_planned = write_planned,
    .write_answer = write_answer,
    .find_named = find_named,
};
