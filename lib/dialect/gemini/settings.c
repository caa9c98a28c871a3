#include "dialect/gemini/gemini.h"

#include "plan/body.h"
#include "json/write.h"

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    if (max_tokens > 0) {
        json_write(out, "'generationConfig':{");
        json_write_count(out, STR("maxOutputTokens"), max_tokens);
        json_write(out, "}");
    }
    if (plan->setup.system.size > 0)
        JSON_WRITE(out, "'systemInstruction':{'parts':[{'text':%s}]}", plan->setup.system);
    if (plan->setup.tool_count > 0)
        gemini_write_tools(out, plan);
}

const struct dialect_writer gemini_writer = {
    .conversation_member = "contents",
    .continuation_member = "continuationToken",
    .reserved_params =
        NAMES("/contents", "/generationConfig/maxOutputTokens", "/generation_config"),
    .structured_output_params =
        NAMES("/generationConfig/responseMimeType", "/generationConfig/responseSchema",
              "/generationConfig/responseJsonSchema"),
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
