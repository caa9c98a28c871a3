#include "dialect/gemini/gemini.h"

#include "plan/body.h"
#include "json/write.h"

static void
write_path(struct buf *url, settle_str base_path, settle_str model)
{
    /* A base for Vertex, or one with a version in it, goes as far as the models. */
    buf_add_text(url, str_has(base_path, "/v1") ? "/models/" : "/v1beta/models/");
    url_add_segment(url, str_without_prefix(model, "models/"));
    buf_add_text(url, ":streamGenerateContent?alt=sse");
}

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
    if (plan->setup.tool_count == 0)
        return;
    json_write(out, "'tools':[{'functionDeclarations':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{");
        write_tool_members(out, &plan->setup.tools[i], STR("parametersJsonSchema"));
        json_write(out, "}");
    }
    json_write(out, "]}]");
}

/* Some endpoints refuse an id, so only one that Gemini gave is sent. */
static void
open_function(struct buf *out, settle_str type, const settle_block *block)
{
    JSON_WRITE(out, "{%s:{'name':%s", type, block->name);
    if (!(block->flags & BLOCK_LOCAL_ID))
        JSON_WRITE(out, "'id':%s", block->id);
}

/* All but its closing brace. */
static void
open_part(struct buf *out, const settle_block *block)
{
    switch (block->kind) {
    case SETTLE_BLOCK_TEXT:
        JSON_WRITE(out, "{'text':%s%m", block->text, block->members);
        break;
    case SETTLE_BLOCK_THINKING:
        JSON_WRITE(out, "{'text':%s,'thought':true%m", block->text, block->members);
        break;
    case SETTLE_BLOCK_CALL:
        open_function(out, STR("functionCall"), block);
        JSON_WRITE(out, "'args':%r%m}", block->text, block->members);
        break;
    case SETTLE_BLOCK_RESULT:
        open_function(out, STR("functionResponse"), block);
        JSON_WRITE(out, "'response':{%s:%s}}",
                   block->flags & BLOCK_ERROR ? STR("error") : STR("output"), block->text);
        break;
    case SETTLE_BLOCK_IMAGE:
        if (block->name.size > 0)
            JSON_WRITE(out, "{'inlineData':{'mimeType':%s,'data':%s}", block->name, block->text);
        else
            JSON_WRITE(out, "{'fileData':{'fileUri':%s}", block->text);
        break;
    default:
        JSON_WRITE(out, "%r", str_prefix(block->text, block->text.size - 1));
    }
    JSON_WRITE(out, "%m", block->outer);
}

static void
write_content(struct buf *out, const struct planned *message, bool needs_signature,
              settle_str members)
{
    JSON_WRITE(out, "{'role':%s,'parts':[",
               message->role == SETTLE_ROLE_ASSISTANT ? STR("model") : STR("user"));
    for (const settle_block *block = message->blocks; block < message->blocks + message->count;
         block++) {
        open_part(out, block);
        if (block->kind == SETTLE_BLOCK_CALL) {
            if (needs_signature && !(block->flags & BLOCK_SIGNED))
                json_write(out, "'thoughtSignature':'" GEMINI_STAND_IN_SIGNATURE "'");
            needs_signature = false;
        }
        json_write(out, "}");
    }
    JSON_WRITE(out, "]%m}", members);
}

static void
write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    write_content(out, message, !(plan->target->traits & SERVER_LEAVES_CALLS_UNSIGNED), STR(""));
}

static void
write_answer(struct buf *out, const settle_message *answer)
{
    write_content(out,
                  &(struct planned){
                      .role = answer->role, .blocks = answer->blocks, .count = answer->block_count},
                  false, answer->members);
}

const struct dialect_writer gemini_writer = {
    .base_url = "https://generativelanguage.googleapis.com",
    .url_variable = "GEMINI_BASE_URL",
    .key_variable = "GEMINI_API_KEY",
    .key_header = "x-goog-api-key: ",
    .conversation_member = "contents",
    .reserved_params =
        NAMES("/contents", "/generationConfig/maxOutputTokens", "/generation_config"),
    .structured_output_params =
        NAMES("/generationConfig/responseMimeType", "/generationConfig/responseSchema",
              "/generationConfig/responseJsonSchema"),
    .answer_params =
        NAMES("systemInstruction", "tools", "toolConfig", "generationConfig", "cachedContent"),
    .joins_answers = true,
    .write_path = write_path,
    .write_settings = write_settings,
    .write_planned = write_planned,
    .write_answer = write_answer,
};
