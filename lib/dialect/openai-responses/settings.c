#include "dialect/openai-responses/responses.h"

#include "plan/body.h"
#include "json/write.h"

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
    if (plan->setup.tool_count > 0)
        responses_write_tools(out, plan);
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
    .takes_every_form = true,
    .tool_names = {64, "_-", false},
    .fit = responses_fit,
    .write_settings = write_settings,
    .write_planned = responses_write_planned,
    .write_answer = responses_write_answer,
    .find_named = responses_find_named,
};
