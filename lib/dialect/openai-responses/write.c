#include "dialect/openai-responses/responses.h"

#include "plan/body.h"
#include "json/write.h"

/* A request must leave out some of what an answer had. */
enum purpose { FOR_REQUEST, FOR_READING };

static void
write_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)base_path, (void)model;
    buf_add_text(url, "/responses");
}

/* How many blocks make the item that starts with the first. */
static size_t
item_size(const settle_block *blocks, size_t count)
{
    size_t size = 1;

    while (size < count && (blocks[size].flags & BLOCK_JOINED) && blocks[size].kind == blocks->kind)
        size++;
    return size;
}

/* Without its ciphertext an item is unknown to the server, unless it has its whole text. */
static bool
is_self_contained(const settle_block *parts, size_t count, const struct target *target)
{
    for (size_t i = 0; i < count; i++)
        if ((parts[i].flags & BLOCK_SIGNED) ||
            ((parts[i].flags & RESPONSES_CONTENT) && !(target->traits & SERVER_ENCRYPTS_REASONING)))
            return true;
    return false;
}

/* Within an answer, reasoning and the ids of other items are all or nothing. */
static void
fit(struct planned *answer, const struct target *target)
{
    for (size_t i = 0, size; i < answer->count; i += size) {
        size = item_size(answer->blocks + i, answer->count - i);
        if (answer->blocks[i].kind == SETTLE_BLOCK_THINKING &&
            !is_self_contained(answer->blocks + i, size, target))
            answer->lost_reasoning = true;
    }
    planned_drop_trailing_thinking(answer);
    for (settle_block *block = answer->blocks;
         answer->lost_reasoning && block < answer->blocks + answer->count; block++) {
        if (block->kind == SETTLE_BLOCK_TEXT)
            block->id = STR("");
        else if (block->kind == SETTLE_BLOCK_CALL)
            block->members = STR("");
        else if (!str_is(block->name, "compaction"))
            block->flags |= BLOCK_LEFT_OUT;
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
        json_write(out, plan->setup.tools[i].flags & TOOL_IS_STRICT ? "'strict':true}"
                                                                    : "'strict':false}");
    }
    json_write(out, "]");
}

static void
open_item(struct buf *out, settle_str type, const settle_block *first)
{
    JSON_WRITE(out, "{'type':%s", type);
    if (first->id.size > 0)
        JSON_WRITE(out, "'id':%s", first->id);
    JSON_WRITE(out, "%m", first->outer);
}

static void
write_text_item(struct buf *out, const settle_block *parts, size_t count, enum purpose purpose)
{
    open_item(out, STR("message"), parts);
    json_write(out, "'role':'assistant','content':[");
    for (const settle_block *part = parts; part < parts + count; part++) {
        if ((part->flags & BLOCK_REFUSAL) && purpose == FOR_READING)
            JSON_WRITE(out, "{'type':'refusal','refusal':%s%m}", part->text, part->members);
        else
            JSON_WRITE(out, "{'type':'output_text','text':%s%m}", part->text, part->members);
    }
    json_write(out, "]}");
}

static void
write_reasoning_item(struct buf *out, const settle_block *parts, size_t count, enum purpose purpose)
{
    bool has_content = false;

    open_item(out, STR("reasoning"), parts);
    JSON_WRITE(out, "%m", purpose == FOR_READING ? parts->members : STR(""));
    json_write(out, "'summary':[");
    for (size_t i = 0; i < count; i++) {
        has_content |= (parts[i].flags & RESPONSES_CONTENT) != 0;
        if (parts[i].flags & RESPONSES_SUMMARY)
            JSON_WRITE(out, "{'type':'summary_text','text':%s}", parts[i].text);
    }
    if (has_content)
        json_write(out, "],'content':[");
    for (size_t i = 0; i < count; i++)
        if (parts[i].flags & RESPONSES_CONTENT)
            JSON_WRITE(out, "{'type':'reasoning_text','text':%s}", parts[i].text);
    json_write(out, "]}");
}

static void
write_items(struct buf *out, const settle_block *blocks, size_t count, enum purpose purpose)
{
    for (size_t i = 0, size; i < count; i += size) {
        const settle_block *block = &blocks[i];

        size = item_size(block, count - i);
        if (block->kind == SETTLE_BLOCK_TEXT)
            write_text_item(out, block, size, purpose);
        else if (block->kind == SETTLE_BLOCK_THINKING)
            write_reasoning_item(out, block, size, purpose);
        else if (block->kind == SETTLE_BLOCK_CALL)
            JSON_WRITE(out, "{'type':'function_call'%m,'call_id':%s,'name':%s,'arguments':%s%m}",
                       block->members, block->id, block->name, block->text, block->outer);
        else if (block->kind == SETTLE_BLOCK_RESULT)
            JSON_WRITE(out, "{'type':'function_call_output','call_id':%s,'output':'%e%e'}",
                       block->id, error_prefix(block), block->text);
        else
            JSON_WRITE(out, "%r", block->text);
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
    for (const settle_block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        if (block->kind == SETTLE_BLOCK_TEXT) {
            JSON_WRITE(out, "{'type':'input_text','text':%s}", block->text);
        } else if (block->kind == SETTLE_BLOCK_IMAGE) {
            json_write(out, "{'type':'input_image','detail':'auto','image_url':");
            write_image_url(out, block);
            json_write(out, "}");
        } else {
            JSON_WRITE(out, "%r", block->text);
        }
    }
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
static const settle_block *
find_named(const struct plan *plan, settle_str words)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++)
        for (const settle_block *block = message->blocks; block < message->blocks + message->count;
             block++)
            if (block->kind == SETTLE_BLOCK_THINKING && block->id.size > 0 &&
                str_find(words, block->id))
                return block;
    return NULL;
}

const struct dialect_writer responses_writer = {
    .base_url = "https://api.openai.com/v1",
    .url_variable = "OPENAI_BASE_URL",
    .key_variable = "OPENAI_API_KEY",
    .key_header = "authorization: Bearer ",
    .conversation_member = "input",
    .reserved_params = NAMES("/model", "/stream", "/input", "/max_output_tokens",
                             "/previous_response_id", "/conversation"),
    .structured_output_params = NAMES("/text/format"),
    .answer_params = NAMES("instructions", "tools", "tool_choice", "parallel_tool_calls", "text",
                           "context_management"),
    .max_id_size = 64,
    .write_path = write_path,
    .fit = fit,
    .write_settings = write_settings,
    .write_planned = write_planned,
    .write_answer = write_answer,
    .find_named = find_named,
};
