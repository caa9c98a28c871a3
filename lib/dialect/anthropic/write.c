#include "dialect/anthropic/anthropic.h"

#include "base/utf8.h"
#include "plan/body.h"
#include "json/write.h"

static void
write_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)model;
    buf_add_text(url, str_ends(base_path, "/v1") ? "/messages" : "/v1/messages");
}

static void
fit(struct planned *answer, const struct target *target)
{
    /* DeepSeek and Kimi want their unsigned thinking back, so it goes to a server that sent it. */
    bool takes_unsigned =
        !(target->traits & SERVER_CHECKS_THINKING) && answer->record->origin.server.size > 0;

    for (size_t i = 0; i < answer->count; i++) {
        settle_block *block = &answer->blocks[i];

        if ((block->kind == SETTLE_BLOCK_TEXT && utf8_is_blank(block->text)) ||
            (block->kind == SETTLE_BLOCK_THINKING && !(block->flags & BLOCK_SIGNED) &&
             !takes_unsigned))
            block->flags |= BLOCK_LEFT_OUT;
    }
    planned_drop_trailing_thinking(answer);
}

/* A call made from code execution can be answered only in its container. */
static void
write_container(struct buf *out, const struct plan *plan)
{
    const struct planned *answer = plan->count >= 2 ? &plan->messages[plan->count - 2] : NULL;
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    struct buf members = {0};
    struct json *root = NULL;

    if (!answer || answer[1].role != SETTLE_ROLE_TOOL || !answer->is_native ||
        !str_has(answer->record->members, "\"container\""))
        return;
    JSON_WRITE(&members, "{%m}", answer->record->members);
    if (members.failed || json_parse(&tape, buf_str(&members), &root) == SETTLE_ERR_NOMEM)
        buf_fail(out);
    else if (json_has_text(json_find(root, "/container/id")))
        JSON_WRITE(out, "'container':%r", json_raw(json_find(root, "/container/id")));
    json_tape_fini(&tape);
    buf_fini(&members);
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    JSON_WRITE(out, "'model':%s,'stream':true", plan->target->origin.model);
    json_write_count(out, STR("max_tokens"), max_tokens);
    write_container(out, plan);
    if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'system':%s", plan->setup.system);
    if (plan->setup.tool_count == 0)
        return;
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        const settle_block *tool = &plan->setup.tools[i];

        json_write(out, "{");
        write_tool_members(out, tool, STR("input_schema"));
        JSON_WRITE(out, "%m%m}", tool->flags & TOOL_IS_STRICT ? STR("\"strict\":true") : STR(""),
                   tool->members);
    }
    json_write(out, "]");
}

static void
write_block(struct buf *out, const settle_block *block)
{
    switch (block->kind) {
    case SETTLE_BLOCK_TEXT:
        JSON_WRITE(out, "{'type':'text','text':%s", block->text);
        break;
    case SETTLE_BLOCK_THINKING:
        if (block->flags & ANTHROPIC_REDACTED)
            json_write(out, "{'type':'redacted_thinking'");
        else
            JSON_WRITE(out, "{'type':'thinking','thinking':%s", block->text);
        break;
    case SETTLE_BLOCK_CALL:
        JSON_WRITE(out, "{'type':'tool_use','id':%s,'name':%s,'input':%r", block->id, block->name,
                   block->text);
        break;
    case SETTLE_BLOCK_RESULT:
        JSON_WRITE(out, "{'type':'tool_result','tool_use_id':%s", block->id);
        if (!utf8_is_blank(block->text))
            JSON_WRITE(out, "'content':%s", block->text);
        if (block->flags & BLOCK_ERROR)
            json_write(out, "'is_error':true");
        break;
    case SETTLE_BLOCK_IMAGE:
        if (block->name.size > 0)
            JSON_WRITE(out, "{'type':'image','source':{'type':'base64','media_type':%s,'data':%s}",
                       block->name, block->text);
        else
            JSON_WRITE(out, "{'type':'image','source':{'type':'url','url':%s}", block->text);
        break;
    default:
        JSON_WRITE(out, "%r", block->text);
        return;
    }
    JSON_WRITE(out, "%m}", block->members);
}

static void
write_message(struct buf *out, settle_role role, const settle_block *blocks, size_t count,
              settle_str members)
{
    JSON_WRITE(out, "{'role':%s,'content':[",
               role == SETTLE_ROLE_ASSISTANT ? STR("assistant") : STR("user"));
    for (size_t i = 0; i < count; i++)
        write_block(out, &blocks[i]);
    JSON_WRITE(out, "]%m}", members);
}

static void
write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    (void)plan;
    write_message(out, message->role, message->blocks, message->count, STR(""));
}

static void
write_answer(struct buf *out, const settle_message *answer)
{
    write_message(out, answer->role, answer->blocks, answer->block_count, answer->members);
}

/* "messages.3.content.0: ...". The blocks are counted on through messages that the server merged.
 */
static const settle_block *
find_named(const struct plan *plan, settle_str words)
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

const struct dialect_writer anthropic_writer = {
    .base_url = "https://api.anthropic.com",
    .url_variable = "ANTHROPIC_BASE_URL",
    .key_variable = "ANTHROPIC_API_KEY",
    .key_header = "x-api-key: ",
    .extra_header = "anthropic-version: 2023-06-01",
    .default_max_tokens = 32000,
    .conversation_member = "messages",
    .reserved_params = NAMES("/model", "/stream", "/messages", "/max_tokens"),
    .structured_output_params = NAMES("/output_config/format", "/output_format"),
    .answer_params = NAMES("system", "tools", "tool_choice", "mcp_servers", "output_config",
                           "output_format", "stop_sequences", "context_management"),
    .max_id_size = 64,
    .checks_id_alphabet = true,
    .write_path = write_path,
    .fit = fit,
    .write_settings = write_settings,
    .write_planned = write_planned,
    .write_answer = write_answer,
    .find_named = find_named,
};
