#include "dialect/bedrock/bedrock.h"

#include "base/utf8.h"
#include "dialect/anthropic/anthropic.h"
#include "plan/effort.h"
#include "json/write.h"

#define OWN_FIELDS "additionalModelRequestFields"

/* Each maker's models take an effort in their own words. The first row that a name fits decides. */
static const struct speller {
    const char *part_of_name;
    const char *pattern; /* It takes the depth's word. NULL if the model has no depths. */
} spellers[] = {
    {"amazon.nova-2",
     "'" OWN_FIELDS "':{'reasoningConfig':{'type':'enabled','maxReasoningEffort':%s}}"},
    {"openai.", "'" OWN_FIELDS "':{'reasoning_effort':%s}"},
    {"qwen.", "'" OWN_FIELDS "':{'reasoning_config':%s}"},
    {"amazon.", NULL},
    {"meta.", NULL},
    {"mistral.", NULL},
    {"cohere.", NULL},
    {"ai21.", NULL},
    {"deepseek.r1", NULL},
};

static const struct speller *
find_speller(settle_str model)
{
    for (size_t i = 0; i < COUNT_OF(spellers); i++)
        if (str_has_nocase(model, spellers[i].part_of_name))
            return &spellers[i];
    return NULL;
}

/* Gives the word that is left for Converse's own member, or nothing. */
static settle_str
write_effort(struct buf *out, const struct target *target, struct thinking thinking)
{
    const struct speller *speller = find_speller(target->origin.model);
    settle_str word = depth_word(MAX(thinking.depth, DEPTH_LOW));

    if (thinking.is_said && target_thinks_as_claude(target)) {
        json_write(out, "'" OWN_FIELDS "':{");
        anthropic_write_thinking(out, thinking, STR(""));
        json_write(out, "}");
        return STR("");
    }
    /* The others think only when they are told to. */
    if (!thinking.is_said || thinking.depth == DEPTH_OFF)
        return STR("");
    if (speller && speller->pattern)
        JSON_WRITE(out, speller->pattern, word);
    return speller ? STR("") : word;
}

static void
write_output_config(struct buf *out, settle_str effort, settle_str schema)
{
    if (effort.size == 0 && schema.size == 0)
        return;
    json_write(out, "'outputConfig':{");
    if (effort.size > 0)
        JSON_WRITE(out, "'effort':%s", effort);
    /* The schema goes as a string. */
    if (schema.size > 0)
        JSON_WRITE(out,
                   "'textFormat':{'type':'json_schema',"
                   "'structure':{'jsonSchema':{'name':'answer','schema':%s}}}",
                   schema);
    json_write(out, "}");
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    if (max_tokens > 0) {
        json_write(out, "'inferenceConfig':{");
        json_write_count(out, STR("maxTokens"), max_tokens);
        json_write(out, "}");
    }
    write_output_config(out, write_effort(out, plan->target, effort_fit(plan, max_tokens)),
                        plan->demands.schema.json);
    if (!utf8_is_blank(plan->setup.system)) {
        JSON_WRITE(out, "'system':[{'text':%s}", plan->setup.system);
        bedrock_write_cache_point(out, plan->caching.system_mark);
        json_write(out, "]");
    }
    if (plan->setup.tool_count > 0 || choice_forces_call(plan->demands.tool_choice))
        bedrock_write_tools(out, plan);
}

/* Without a limit Claude stops at 4,096 tokens, though other models go on to their own highest. */
const struct dialect_writer bedrock_writer = {
    .default_max_tokens = 32000,
    .limits_only_claude = true,
    .least_budget = 1024,
    .schema_subset = SUBSET_CLAUDE,
    .conversation_member = "messages",
    .tools_param = "/toolConfig/tools",
    .reserved_params = NAMES("/modelId", "/messages", "/inferenceConfig/maxTokens"),
    .structured_output_params =
        NAMES("/outputConfig/textFormat", "/" OWN_FIELDS "/output_config/format"),
    .effort_params =
        NAMES("/outputConfig/effort", "/" OWN_FIELDS "/thinking/type",
              "/" OWN_FIELDS "/thinking/budget_tokens", "/" OWN_FIELDS "/output_config/effort",
              "/" OWN_FIELDS "/reasoningConfig", "/" OWN_FIELDS "/reasoning_effort",
              "/" OWN_FIELDS "/reasoning_config"),
    .tool_choice_params = NAMES("/toolConfig/toolChoice"),
    .answer_params = NAMES("system", "toolConfig", "outputConfig", "inferenceConfig"),
    .max_id_size = 64,
    .joins_answers = true,
    .alternates = true,
    .calls_need_tools = true,
    .lacks_choice_none = true,
    .may_want_calls_apart = true,
    .results_hold_media = true,
    .tool_names = {64, "_-", false},
    .marks_tools = true,
    .takes_mark = anthropic_takes_mark,
    .takes_media = bedrock_takes_media,
    .fit = bedrock_fit,
    .write_settings = write_settings,
    .write_planned = bedrock_write_planned,
    .write_answer = bedrock_write_answer,
    .find_named = anthropic_find_named,
};
