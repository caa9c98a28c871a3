#include "dialect/openai-responses/responses.h"

#include "plan/body.h"
#include "plan/effort.h"
#include "json/write.h"

static void
write_demands(struct buf *out, const struct demands *demands)
{
    if (demands->tool_form == INPUT_PATCH && demands->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        json_write(out, "'tool_choice':{'type':'apply_patch'}");
    else if (demands->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        JSON_WRITE(out, "'tool_choice':{'type':%s,'name':%s}",
                   demands->tool_form == INPUT_JSON ? STR("function") : STR("custom"),
                   demands->tool_name);
    else if (demands->tool_choice != SETTLE_TOOL_CHOICE_UNSET)
        JSON_WRITE(out, "'tool_choice':%s", tool_choice_word(demands->tool_choice));
    if (demands->schema.json.size > 0) {
        json_write(out, "'text':{'format':{'type':'json_schema'");
        write_schema_members(out, demands->schema);
        json_write(out, "}}");
    }
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    struct thinking thinking = effort_fit(plan, max_tokens);

    JSON_WRITE(out, "'model':%s,'stream':true,'store':false", plan->target->origin.model);
    if (plan->target->traits & SERVER_ENCRYPTS_REASONING)
        json_write(out, "'include':['reasoning.encrypted_content']");
    if (max_tokens > 0)
        json_write_count(out, STR("max_output_tokens"), max_tokens);
    if (thinking.is_said)
        JSON_WRITE(out,
                   thinking.asks_to_show ? "'reasoning':{'effort':%s,'summary':'auto'}"
                                         : "'reasoning':{'effort':%s}",
                   depth_word(thinking.depth));
    write_demands(out, &plan->demands);
    write_cache_key(out, plan);
    if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'instructions':%s", plan->setup.system);
    if (plan->setup.tool_count > 0)
        responses_write_tools(out, plan);
}

const struct dialect_writer responses_writer = {
    .conversation_member = "input",
    .tools_param = "/tools",
    .reserved_params = NAMES("/model", "/stream", "/input", "/max_output_tokens",
                             "/previous_response_id", "/conversation"),
    .structured_output_params = NAMES("/text/format"),
    .effort_params = NAMES("/reasoning/effort"),
    .tool_choice_params = NAMES("/tool_choice"),
    .answer_params = NAMES("instructions", "tools", "tool_choice", "parallel_tool_calls", "text",
                           "context_management"),
    .max_id_size = 64,
    .results_hold_media = true,
    .takes_every_form = true,
    .tool_names = {64, "_-", false},
    .fit = responses_fit,
    .write_settings = write_settings,
    .write_planned = responses_write_planned,
    .write_answer = responses_write_answer,
    .find_named = responses_find_named,
};
