#include "dialect/gemini/gemini.h"

#include "plan/body.h"
#include "plan/effort.h"
#include "json/write.h"

static void
write_thinking(struct buf *out, struct thinking thinking)
{
    json_write(out, "'thinkingConfig':{");
    if (thinking.budget > 0 || thinking.depth == DEPTH_OFF)
        json_write_count(out, STR("thinkingBudget"), thinking.budget);
    else
        JSON_WRITE(out, "'thinkingLevel':%s", depth_word(thinking.depth));
    json_write(out, thinking.asks_to_show ? "'includeThoughts':true}" : "}");
}

static void
write_generation_config(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    struct thinking thinking = effort_fit(plan, max_tokens);
    settle_str schema = plan->demands.schema.json;

    if (max_tokens == 0 && !thinking.is_said && schema.size == 0)
        return;
    json_write(out, "'generationConfig':{");
    if (max_tokens > 0)
        json_write_count(out, STR("maxOutputTokens"), max_tokens);
    if (thinking.is_said)
        write_thinking(out, thinking);
    if (schema.size > 0)
        JSON_WRITE(out, "'responseMimeType':'application/json','responseJsonSchema':%r", schema);
    json_write(out, "}");
}

static void
write_tool_config(struct buf *out, const struct demands *demands)
{
    static const char *const modes[] = {[SETTLE_TOOL_CHOICE_AUTO] = "AUTO",
                                        [SETTLE_TOOL_CHOICE_NONE] = "NONE",
                                        [SETTLE_TOOL_CHOICE_REQUIRED] = "ANY",
                                        [SETTLE_TOOL_CHOICE_NAMED] = "ANY"};

    JSON_WRITE(out, "'toolConfig':{'functionCallingConfig':{'mode':%s",
               str_of(modes[demands->tool_choice]));
    if (demands->tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        JSON_WRITE(out, "'allowedFunctionNames':[%s]", demands->tool_name);
    json_write(out, "}}");
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    write_generation_config(out, plan, max_tokens);
    if (plan->demands.tool_choice != SETTLE_TOOL_CHOICE_UNSET)
        write_tool_config(out, &plan->demands);
    if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'systemInstruction':{'parts':[{'text':%s}]}", plan->setup.system);
    if (plan->setup.tool_count > 0)
        gemini_write_tools(out, plan);
}

const struct dialect_writer gemini_writer = {
    .least_budget = 1,
    .schema_subset = SUBSET_GEMINI,
    .conversation_member = "contents",
    .tools_param = "/tools",
    .continuation_member = "continuationToken",
    .reserved_params =
        NAMES("/contents", "/generationConfig/maxOutputTokens", "/generation_config"),
    .structured_output_params =
        NAMES("/generationConfig/responseMimeType", "/generationConfig/responseSchema",
              "/generationConfig/responseJsonSchema"),
    .effort_params = NAMES("/generationConfig/thinkingConfig/thinkingLevel",
                           "/generationConfig/thinkingConfig/thinkingBudget",
                           "/generationConfig/thinkingConfig/thinking_level",
                           "/generationConfig/thinkingConfig/thinking_budget",
                           "/generationConfig/thinking_config"),
    .tool_choice_params = NAMES("/toolConfig/functionCallingConfig",
                                "/toolConfig/function_calling_config", "/tool_config"),
    .answer_params =
        NAMES("systemInstruction", "tools", "toolConfig", "generationConfig", "cachedContent"),
    .joins_answers = true,
    .results_hold_media = true,
    .results_need_bytes = true,
    .tool_names = {128, "_-.:", true},
    .write_settings = write_settings,
    .write_planned = gemini_write_planned,
    .write_answer = gemini_write_answer,
};
