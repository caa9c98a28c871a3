#include "dialect/openai-chat/chat.h"

#include "dialect/gemini/gemini.h"
#include "plan/body.h"
#include "json/text.h"
#include "json/write.h"

/* The blocks of one message. */
struct blocks {
    const settle_block *at;
    size_t count;
};

/* Blocks of a kind that have one of the flags in `any`, unless that is 0, and none in `none`. */
struct pick {
    settle_block_kind kind;
    unsigned any, none;
};

static bool
is_picked(const settle_block *block, struct pick pick)
{
    return block->kind == pick.kind && (pick.any == 0 || (block->flags & pick.any)) &&
           !(block->flags & pick.none);
}

static size_t
count_picked(struct blocks blocks, struct pick pick)
{
    size_t count = 0;

    for (size_t i = 0; i < blocks.count; i++)
        count += is_picked(&blocks.at[i], pick);
    return count;
}

static void
write_joined(struct buf *out, settle_str name, struct blocks blocks, struct pick pick)
{
    JSON_WRITE(out, "%s:'", name);
    for (size_t i = 0; i < blocks.count; i++)
        if (is_picked(&blocks.at[i], pick))
            json_add_escaped(out, blocks.at[i].text);
    buf_add_char(out, '"');
}

static void
write_path(struct buf *url, settle_str base_path, settle_str model)
{
    (void)base_path, (void)model;
    buf_add_text(url, "/chat/completions");
}

static void
fit(struct planned *answer, const struct target *target)
{
    bool refuses_thinking = target->reasoning_field.data && target->reasoning_field.size == 0;

    for (size_t i = 0; i < answer->count; i++) {
        settle_block *block = &answer->blocks[i];

        if (block->kind == SETTLE_BLOCK_OTHER ||
            (block->kind == SETTLE_BLOCK_THINKING && refuses_thinking) ||
            (block->flags & (CHAT_NEEDS_SIGNATURE | BLOCK_SIGNED)) == CHAT_NEEDS_SIGNATURE)
            block->flags |= BLOCK_LEFT_OUT;
    }
}

static void
write_settings(struct buf *out, const struct plan *plan, int64_t max_tokens)
{
    const struct target *target = plan->target;
    settle_str usual_field =
        target->traits & SERVER_COMPLETION_LIMIT ? STR("max_completion_tokens") : STR("max_tokens");

    JSON_WRITE(out, "'model':%s,'stream':true", target->origin.model);
    if (!(target->traits & SERVER_NO_STREAM_OPTIONS))
        json_write(out, "'stream_options':{'include_usage':true}");
    if (max_tokens > 0)
        json_write_count(out, target->limit_field.size > 0 ? target->limit_field : usual_field,
                         max_tokens);
    if (plan->setup.tool_count == 0)
        return;
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{'type':'function','function':{");
        write_tool_members(out, &plan->setup.tools[i], STR("parameters"));
        if (plan->setup.tools[i].flags & TOOL_IS_STRICT)
            json_write(out, "'strict':true");
        json_write(out, "}}");
    }
    json_write(out, "]");
}

static void
write_parts(struct buf *out, struct blocks blocks)
{
    json_write(out, "'content':[");
    for (const settle_block *block = blocks.at; block < blocks.at + blocks.count; block++) {
        if (block->kind == SETTLE_BLOCK_TEXT) {
            JSON_WRITE(out, "{'type':'text','text':%s%m}", block->text, block->members);
        } else if (block->flags & CHAT_CONTENT_PART) {
            JSON_WRITE(out, "{'type':'thinking','thinking':[{'type':'text','text':%s}]}",
                       block->text);
        } else if (block->kind == SETTLE_BLOCK_IMAGE) {
            json_write(out, "{'type':'image_url','image_url':{'url':");
            write_image_url(out, block);
            json_write(out, "}}");
        } else if (block->kind == SETTLE_BLOCK_OTHER) {
            JSON_WRITE(out, "%r", block->text);
        }
    }
    json_write(out, "]");
}

static void
write_details(struct buf *out, struct blocks blocks)
{
    struct pick details = {SETTLE_BLOCK_THINKING, CHAT_DETAIL, 0};

    if (count_picked(blocks, details) == 0)
        return;
    json_write(out, "'reasoning_details':[");
    for (const settle_block *block = blocks.at; block < blocks.at + blocks.count; block++) {
        if (!is_picked(block, details))
            continue;
        JSON_WRITE(out, "{%m", block->members);
        if (block->flags & (CHAT_DETAIL_TEXT | CHAT_DETAIL_SUMMARY))
            JSON_WRITE(out, "%s:%s", block->flags & CHAT_DETAIL_TEXT ? STR("text") : STR("summary"),
                       block->text);
        json_write(out, "}");
    }
    json_write(out, "]");
}

/* `field` is as a target's `reasoning_field`. */
static void
write_thinking(struct buf *out, struct blocks blocks, settle_str field)
{
    if (field.size > 0)
        write_joined(out, field, blocks, (struct pick){SETTLE_BLOCK_THINKING, CHAT_ANY_FIELD, 0});
    for (size_t i = 0; !field.data && i < CHAT_FIELD_COUNT; i++) {
        struct pick pick = {SETTLE_BLOCK_THINKING, chat_fields[i].flag, 0};

        if (count_picked(blocks, pick) > 0)
            write_joined(out, str_of(chat_fields[i].name), blocks, pick);
    }
    write_details(out, blocks);
}

static void
write_calls(struct buf *out, struct blocks blocks, bool needs_signature)
{
    if (count_picked(blocks, (struct pick){.kind = SETTLE_BLOCK_CALL}) == 0)
        return;
    json_write(out, "'tool_calls':[");
    for (const settle_block *call = blocks.at; call < blocks.at + blocks.count; call++) {
        if (call->kind != SETTLE_BLOCK_CALL)
            continue;
        JSON_WRITE(out, "{'id':%s,'type':'function','function':{'name':%s,'arguments':%s}%m%m",
                   call->id, call->name, call->text, call->members, call->outer);
        if (needs_signature && !(call->flags & BLOCK_SIGNED))
            json_write(out,
                       "'extra_content':{'google':{'thought_signature':'" GEMINI_STAND_IN_SIGNATURE
                       "'}}");
        json_write(out, "}");
        needs_signature = false;
    }
    json_write(out, "]");
}

static void
write_answer_text(struct buf *out, struct blocks blocks, unsigned without)
{
    struct pick text = {SETTLE_BLOCK_TEXT, 0, without};

    if (count_picked(blocks, (struct pick){SETTLE_BLOCK_THINKING, CHAT_CONTENT_PART, 0}) +
            count_picked(blocks, (struct pick){.kind = SETTLE_BLOCK_OTHER}) >
        0)
        write_parts(out, blocks);
    else if (count_picked(blocks, text) > 0)
        write_joined(out, STR("content"), blocks, text);
    else
        json_write(out, "'content':null");
}

static void
write_prompt(struct buf *out, struct blocks blocks)
{
    struct pick text = {.kind = SETTLE_BLOCK_TEXT};
    bool is_plain = count_picked(blocks, text) == blocks.count;

    json_write(out, "{'role':'user'");
    if (is_plain && blocks.at[blocks.count - 1].members.size == 0) {
        /* A string suits every server, and parts do not. */
        json_write(out, "'content':'");
        for (size_t i = 0; i < blocks.count; i++) {
            if (i > 0 && !str_ends(blocks.at[i - 1].text, "\n"))
                json_add_escaped(out, STR("\n"));
            json_add_escaped(out, blocks.at[i].text);
        }
        buf_add_char(out, '"');
    } else {
        write_parts(out, blocks);
    }
    json_write(out, "}");
}

static void
write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    const struct target *target = plan->target;
    struct blocks blocks = {message->blocks, message->count};
    bool needs_reasoning =
        !target->reasoning_field.data && (target->traits & SERVER_NEEDS_REASONING);

    if (message == plan->messages && plan->setup.system.size > 0)
        JSON_WRITE(out, "{'role':'system','content':%s}", plan->setup.system);
    if (message->role == SETTLE_ROLE_USER) {
        if (message > plan->messages && message[-1].role == SETTLE_ROLE_TOOL &&
            (target->traits & SERVER_NO_PROMPT_AFTER_RESULTS))
            json_write(out, "{'role':'assistant','content':'I have the results.'}");
        write_prompt(out, blocks);
    } else if (message->role == SETTLE_ROLE_TOOL) {
        for (const settle_block *result = blocks.at; result < blocks.at + blocks.count; result++)
            JSON_WRITE(out, "{'role':'tool','tool_call_id':%s,'content':'%e%e'}", result->id,
                       error_prefix(result), result->text);
    } else {
        json_write(out, "{'role':'assistant'");
        write_answer_text(out, blocks, 0);
        write_thinking(out, blocks,
                       needs_reasoning ? STR("reasoning_content") : target->reasoning_field);
        write_calls(out, blocks,
                    (target->traits & (SERVER_SIGNS_CALLS | SERVER_LEAVES_CALLS_UNSIGNED)) ==
                        SERVER_SIGNS_CALLS);
        json_write(out, "}");
    }
}

static void
write_answer(struct buf *out, const settle_message *answer)
{
    struct blocks blocks = {answer->blocks, answer->block_count};
    struct pick refusal = {SETTLE_BLOCK_TEXT, BLOCK_REFUSAL, 0};

    json_write(out, "{'role':'assistant'");
    write_answer_text(out, blocks, BLOCK_REFUSAL);
    if (count_picked(blocks, refusal) > 0)
        write_joined(out, STR("refusal"), blocks, refusal);
    write_thinking(out, blocks, (settle_str){0});
    write_calls(out, blocks, false);
    JSON_WRITE(out, "%m}", answer->members);
}

const struct dialect_writer chat_writer = {
    .base_url = "https://api.openai.com/v1",
    .url_variable = "OPENAI_BASE_URL",
    .key_variable = "OPENAI_API_KEY",
    .key_header = "authorization: Bearer ",
    .conversation_member = "messages",
    .reserved_params =
        NAMES("/model", "/stream", "/messages", "/max_tokens", "/max_completion_tokens"),
    .structured_output_params = NAMES("/response_format"),
    .answer_params =
        NAMES("tools", "tool_choice", "parallel_tool_calls", "response_format", "stop"),
    .max_id_size = 40,
    .joins_answers = true,
    .write_path = write_path,
    .fit = fit,
    .write_settings = write_settings,
    .write_planned = write_planned,
    .write_answer = write_answer,
};
