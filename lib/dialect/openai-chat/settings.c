#include "dialect/openai-chat/chat.h"

#include "plan/body.h"
#include "plan/effort.h"
#include "json/write.h"

/* llama.cpp ignores reasoning_effort, but hands these arguments to the model's chat template. */
static void
write_effort(struct buf *out, const struct target *target, enum depth depth)
{
    JSON_WRITE(out,
               target->traits & SERVER_NESTS_EFFORT ? "'reasoning':{'effort':%s}"
                                                    : "'reasoning_effort':%s",
               depth_word(depth));
    if (!target_is_self_hosted(target) || (target->asking.concessions & CONCEDE_TEMPLATE))
        return;
    json_write(out, target->asking.effort == SETTLE_EFFORT_NONE
                        ? "'chat_template_kwargs':{'enable_thinking':false"
                        : "'chat_template_kwargs':{'enable_thinking':true");
    if (depth > DEPTH_OFF)
        JSON_WRITE(out, "'reasoning_effort':%s", depth_word(depth));
    json_write(out, "}");
}

static void
write_demands(struct buf *out, const struct demands *demands)
{
    settle_str type = demands->tool_form == INPUT_JSON ? STR("function") : STR("custom");

    if (demands->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        JSON_WRITE(out, "'tool_choice':{'type':%s,%s:{'name':%s}}", type, type, demands->tool_name);
    else if (demands->tool_choice != SETTLE_TOOL_CHOICE_UNSET)
        JSON_WRITE(out, "'tool_choice':%s", tool_choice_word(demands->tool_choice));
    if (demands->schema.json.size > 0) {
        json_write(out, "'response_format':{'type':'json_schema','json_schema':{");
        write_schema_members(out, demands->schema);
        json_write(out, "}}");
    }
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    const struct target *target = plan->target;
    struct thinking thinking = effort_fit(plan, max_tokens);
    settle_str usual_field =
        target->traits & SERVER_COMPLETION_LIMIT ? STR("max_completion_tokens") : STR("max_tokens");

    JSON_WRITE(out, "'model':%s,'stream':true", target->origin.model);
    if (!(target->traits & SERVER_NO_STREAM_OPTIONS))
        json_write(out, "'stream_options':{'include_usage':true}");
    if (max_tokens > 0)
        json_write_count(out, target->limit_field.size > 0 ? target->limit_field : usual_field,
                         max_tokens);
    if (thinking.is_said)
        write_effort(out, target, thinking.depth);
    write_demands(out, &plan->demands);
    write_cache_key(out, plan);
    if (plan->setup.tool_count > 0)
        chat_write_tools(out, plan);
}

const struct dialect_writer chat_writer = {
    .conversation_member = "messages",
    .tools_param = "/tools",
    .reserved_params =
        NAMES("/model", "/stream", "/messages", "/max_tokens", "/max_completion_tokens"),
    .structured_output_params = NAMES("/response_format"),
    .effort_params = NAMES("/reasoning_effort", "/reasoning/effort", "/reasoning/max_tokens",
                           "/reasoning/enabled", "/chat_template_kwargs/enable_thinking",
                           "/chat_template_kwargs/reasoning_effort"),
    .tool_choice_params = NAMES("/tool_choice", "/function_call"),
    .answer_params =
        NAMES("tools", "tool_choice", "parallel_tool_calls", "response_format", "stop"),
    .max_id_size = 40,
    .joins_answers = true,
    .lists_system_prompt = true,
    .tool_names = {64, "_-", false},
    .takes_mark = chat_takes_mark,
    .takes_media = chat_takes_media,
    .fit = chat_fit,
    .write_settings = write_settings,
    .write_planned = chat_write_planned,
    .write_answer = chat_write_answer,
};
