#include "dialect/anthropic/anthropic.h"

#include "plan/body.h"
#include "json/write.h"

static void
write_thinking(struct buf *out, struct thinking thinking)
{
    if (thinking.budget > 0) {
        json_write(out, "'thinking':{'type':'enabled'");
        json_write_count(out, STR("budget_tokens"), thinking.budget);
        json_write(out, "}");
    } else if (thinking.depth == DEPTH_OFF) {
        json_write(out, "'thinking':{'type':'disabled'}");
    } else if (thinking.depth == DEPTH_BETWEEN_TOOLS) {
        json_write(out, "'thinking':{'type':'between_tools'}");
    } else {
        json_write(out, thinking.asks_to_show
                            ? "'thinking':{'type':'adaptive','display':'summarized'}"
                            : "'thinking':{'type':'adaptive'}");
    }
}

static void
write_output_config(struct buf *out, struct thinking thinking, settle_str schema)
{
    bool has_effort = thinking.depth > DEPTH_BETWEEN_TOOLS && thinking.budget == 0;

    if (!has_effort && schema.size == 0)
        return;
    json_write(out, "'output_config':{");
    if (has_effort)
        JSON_WRITE(out, "'effort':%s", depth_word(MAX(thinking.depth, DEPTH_LOW)));
    if (schema.size > 0)
        JSON_WRITE(out, "'format':{'type':'json_schema','schema':%r}", schema);
    json_write(out, "}");
}

void
anthropic_write_thinking(struct buf *out, struct thinking thinking, settle_str schema)
{
    if (thinking.is_said)
        write_thinking(out, thinking);
    write_output_config(out, thinking, schema);
}

static void
write_tool_choice(struct buf *out, const struct demands *demands)
{
    if (demands->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        JSON_WRITE(out, "'tool_choice':{'type':'tool','name':%s}", demands->tool_name);
    else if (demands->tool_choice == SETTLE_TOOL_CHOICE_REQUIRED)
        json_write(out, "'tool_choice':{'type':'any'}");
    else if (demands->tool_choice != SETTLE_TOOL_CHOICE_UNSET)
        JSON_WRITE(out, "'tool_choice':{'type':%s}", tool_choice_word(demands->tool_choice));
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    struct thinking thinking = effort_fit(plan, max_tokens);

    if (plan->target->body_version.size > 0)
        JSON_WRITE(out, "'anthropic_version':%s", plan->target->body_version);
    else
        JSON_WRITE(out, "'model':%s", plan->target->origin.model);
    if (!(plan->target->traits & SERVER_STREAMS_UNASKED))
        json_write(out, "'stream':true");
    json_write_count(out, STR("max_tokens"), max_tokens);
    anthropic_write_thinking(out, thinking, plan->demands.schema.json);
    write_tool_choice(out, &plan->demands);
    if (plan->container.size > 0)
        JSON_WRITE(out,
                   plan->target->presets & PRESET_CONTAINER_OPTIONS ? "'container':{'id':%s}"
                                                                    : "'container':%s",
                   plan->container);
    if (plan->caching.system_mark.size > 0)
        JSON_WRITE(out, "'system':[{'type':'text','text':%s%m}]", plan->setup.system,
                   plan->caching.system_mark);
    else if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'system':%s", plan->setup.system);
    if (plan->setup.tool_count > 0)
        anthropic_write_tools(out, plan);
}

const struct dialect_writer anthropic_writer = {
    .default_max_tokens = 32000,
    .least_budget = 1024,
    .schema_subset = SUBSET_CLAUDE,
    .conversation_member = "messages",
    .tools_param = "/tools",
    .reserved_params = NAMES("/model", "/stream", "/messages", "/max_tokens"),
    .structured_output_params = NAMES("/output_config/format", "/output_format"),
    .effort_params = NAMES("/thinking/type", "/thinking/budget_tokens", "/output_config/effort"),
    .tool_choice_params = NAMES("/tool_choice/type", "/tool_choice/name"),
    .answer_params = NAMES("system", "tools", "tool_choice", "mcp_servers", "output_config",
                           "output_format", "stop_sequences", "context_management"),
    .max_id_size = 64,
    .checks_id_alphabet = true,
    .results_hold_media = true,
    .tool_names = {64, "_-", false},
    .marks_tools = true,
    .has_containers = true,
    .takes_mark = anthropic_takes_mark,
    .fit = anthropic_fit,
    .write_settings = write_settings,
    .write_planned = anthropic_write_planned,
    .write_answer = anthropic_write_answer,
    .find_named = anthropic_find_named,
};
