#include "dialect/anthropic/anthropic.h"

#include "plan/body.h"
#include "json/write.h"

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
    if (plan->setup.tool_count > 0)
        anthropic_write_tools(out, plan);
}

const struct dialect_writer anthropic_writer = {
    .default_max_tokens = 32000,
    .conversation_member = "messages",
    .reserved_params = NAMES("/model", "/stream", "/messages", "/max_tokens"),
    .structured_output_params = NAMES("/output_config/format", "/output_format"),
    .answer_params = NAMES("system", "tools", "tool_choice", "mcp_servers", "output_config",
                           "output_format", "stop_sequences", "context_management"),
    .max_id_size = 64,
    .checks_id_alphabet = true,
    .results_hold_media = true,
    .tool_names = {128, "_-", false},
    .fit = anthropic_fit,
    .write_settings = write_settings,
    .write_planned = anthropic_write_planned,
    .write_answer = anthropic_write_answer,
    .find_named = anthropic_find_named,
};
