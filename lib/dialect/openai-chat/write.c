#include "dialect/openai-chat/chat.h"

#include "base/utf8.h"
#include "dialect/gemini/gemini.h"
#include "plan/body.h"
#include "json/text.h"
#include "json/write.h"

/* The blocks of one message. */
struct blocks {
    const struct block *at;
    size_t count;
};

enum refusals { WITH_REFUSALS, WITHOUT_REFUSALS, ONLY_REFUSALS };

/* Blocks of a kind that have one of the `forms`, unless that is 0. */
struct pick {
    enum block_kind kind;
    unsigned forms;
    enum refusals refusals; /* Only for text. */
};

static bool
is_picked(const struct block *block, struct pick pick)
{
    return block->kind == pick.kind && (pick.forms == 0 || (block->form & pick.forms)) &&
           (pick.refusals == WITH_REFUSALS ||
            block->prose.is_refusal == (pick.refusals == ONLY_REFUSALS));
}

static struct pick
thinking_in(unsigned forms)
{
    return (struct pick){.kind = BLOCK_THINKING, .forms = forms};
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
            json_add_escaped(out, blocks.at[i].prose.text);
    buf_add_char(out, '"');
}

void
chat_fit(struct planned *answer, const struct target *target)
{
    bool rejects_thinking = target->reasoning_field.data && target->reasoning_field.size == 0;

    for (size_t i = 0; i < answer->count; i++) {
        struct block *block = &answer->blocks[i];

        if (block->kind == BLOCK_OPAQUE || (block->kind == BLOCK_THINKING && rejects_thinking) ||
            ((block->form & CHAT_NEEDS_SIGNATURE) && !block->is_signed))
            block->is_left_out = true;
    }
}

bool
chat_takes_media(const struct media *media)
{
    return media->source != (media->kind == MEDIA_IMAGE ? MEDIA_FILE_ID : MEDIA_URL);
}

static void
write_media(struct buf *out, const struct media *media)
{
    if (media->kind == MEDIA_IMAGE)
        json_write(out, "{'type':'image_url','image_url':{'url':");
    else if (media->source == MEDIA_FILE_ID)
        json_write(out, "{'type':'file','file':{'file_id':");
    else
        JSON_WRITE(out,
                   "{'type':'file','file':{'filename':%s,'file_data':", document_file_name(media));
    write_media_url(out, media);
    json_write(out, "}}");
}

/* A mark goes on a part of text, and an answer is not sent in parts. */
bool
chat_takes_mark(settle_role role, const struct block *block)
{
    if (block->kind == BLOCK_RESULT)
        block = block->result.parts;
    return role != SETTLE_ROLE_ASSISTANT && block->kind == BLOCK_TEXT &&
           !utf8_is_blank(block->prose.text);
}

/* `plan` may be NULL. */
static void
write_parts(struct buf *out, struct blocks blocks, const struct plan *plan)
{
    json_write(out, "'content':[");
    for (const struct block *block = blocks.at; block < blocks.at + blocks.count; block++) {
        if (block->kind == BLOCK_TEXT) {
            JSON_WRITE(out, "{'type':'text','text':%s%m%m}", block->prose.text, block->members,
                       plan ? plan_mark_on(plan, block) : STR(""));
        } else if (block->form & CHAT_CONTENT_PART) {
            JSON_WRITE(out, "{'type':'thinking','thinking':[{'type':'text','text':%s}]}",
                       block->prose.text);
        } else if (block->kind == BLOCK_MEDIA) {
            write_media(out, block->media);
        } else if (block->kind == BLOCK_OPAQUE) {
            JSON_WRITE(out, "%r", block->opaque.json);
        }
    }
    json_write(out, "]");
}

static void
write_details(struct buf *out, struct blocks blocks)
{
    struct pick details = thinking_in(CHAT_DETAIL);

    if (count_picked(blocks, details) == 0)
        return;
    json_write(out, "'reasoning_details':[");
    for (const struct block *block = blocks.at; block < blocks.at + blocks.count; block++) {
        if (!is_picked(block, details))
            continue;
        JSON_WRITE(out, "{%m", block->members);
        if (block->form & (CHAT_DETAIL_TEXT | CHAT_DETAIL_SUMMARY))
            JSON_WRITE(out, "%s:%s", block->form & CHAT_DETAIL_TEXT ? STR("text") : STR("summary"),
                       block->prose.text);
        json_write(out, "}");
    }
    json_write(out, "]");
}

/* `field` is as a target's `reasoning_field`. */
static void
write_thinking(struct buf *out, struct blocks blocks, settle_str field)
{
    if (field.size > 0)
        write_joined(out, field, blocks, thinking_in(CHAT_ANY_FIELD));
    for (size_t i = 0; !field.data && i < CHAT_FIELD_COUNT; i++) {
        struct pick pick = thinking_in(chat_fields[i].flag);

        if (count_picked(blocks, pick) > 0)
            write_joined(out, str_of(chat_fields[i].name), blocks, pick);
    }
    write_details(out, blocks);
}

static void
write_calls(struct buf *out, struct blocks blocks, bool needs_signature)
{
    if (count_picked(blocks, (struct pick){.kind = BLOCK_CALL}) == 0)
        return;
    json_write(out, "'tool_calls':[");
    for (const struct block *block = blocks.at; block < blocks.at + blocks.count; block++) {
        if (block->kind != BLOCK_CALL)
            continue;
        chat_open_call(out, block);
        if (needs_signature && !block->is_signed)
            json_write(out,
                       "'extra_content':{'google':{'thought_signature':'" GEMINI_STAND_IN_SIGNATURE
                       "'}}");
        json_write(out, "}");
        needs_signature = false;
    }
    json_write(out, "]");
}

static void
write_answer_text(struct buf *out, struct blocks blocks, enum refusals refusals)
{
    struct pick text = {.kind = BLOCK_TEXT, .refusals = refusals};

    if (count_picked(blocks, thinking_in(CHAT_CONTENT_PART)) +
            count_picked(blocks, (struct pick){.kind = BLOCK_OPAQUE}) >
        0)
        write_parts(out, blocks, NULL);
    else if (count_picked(blocks, text) > 0)
        write_joined(out, STR("content"), blocks, text);
    else
        json_write(out, "'content':null");
}

static void
write_prompt(struct buf *out, struct blocks blocks, const struct plan *plan)
{
    struct pick text = {.kind = BLOCK_TEXT};
    /* Joined into a string, it would not be the prompt that was cached while it had a mark. */
    bool is_plain = !plan->caching.has_marks && count_picked(blocks, text) == blocks.count;

    json_write(out, "{'role':'user'");
    if (is_plain && blocks.at[blocks.count - 1].members.size == 0) {
        /* A string suits every server, and parts do not. */
        json_write(out, "'content':'");
        for (size_t i = 0; i < blocks.count; i++) {
            if (i > 0 && !str_ends(blocks.at[i - 1].prose.text, "\n"))
                json_add_escaped(out, STR("\n"));
            json_add_escaped(out, blocks.at[i].prose.text);
        }
        buf_add_char(out, '"');
    } else {
        write_parts(out, blocks, plan);
    }
    json_write(out, "}");
}

static void
write_result(struct buf *out, const struct result *result, settle_str mark)
{
    if (mark.size == 0)
        chat_write_result(out, result);
    else
        JSON_WRITE(out,
                   "{'role':'tool','tool_call_id':%s,'content':[{'type':'text','text':'%e%e'%m}]}",
                   result->call_id, error_prefix(result), result->parts->prose.text, mark);
}

static void
write_system(struct buf *out, settle_str system, settle_str mark)
{
    if (mark.size == 0)
        JSON_WRITE(out, "{'role':'system','content':%s}", system);
    else
        JSON_WRITE(out, "{'role':'system','content':[{'type':'text','text':%s%m}]}", system, mark);
}

void
chat_write_planned(struct buf *out, const struct planned *message, const struct plan *plan)
{
    const struct target *target = plan->target;
    struct blocks blocks = {message->blocks, message->count};
    bool needs_reasoning =
        !target->reasoning_field.data && (target->traits & SERVER_NEEDS_REASONING);

    if (message == plan->messages && plan->setup.system.size > 0)
        write_system(out, plan->setup.system, plan->caching.system_mark);
    if (message->role == SETTLE_ROLE_USER) {
        write_prompt(out, blocks, plan);
    } else if (message->role == SETTLE_ROLE_TOOL) {
        for (const struct block *block = blocks.at; block < blocks.at + blocks.count; block++)
            write_result(out, &block->result, plan_mark_on(plan, block));
    } else {
        json_write(out, "{'role':'assistant'");
        write_answer_text(out, blocks, WITH_REFUSALS);
        write_thinking(out, blocks,
                       needs_reasoning ? STR("reasoning_content") : target->reasoning_field);
        write_calls(out, blocks,
                    (target->traits & (SERVER_SIGNS_CALLS | SERVER_LEAVES_CALLS_UNSIGNED)) ==
                        SERVER_SIGNS_CALLS);
        json_write(out, "}");
    }
}

void
chat_write_answer(struct buf *out, const settle_message *answer)
{
    struct blocks blocks = {answer->blocks, answer->block_count};
    struct pick refusal = {.kind = BLOCK_TEXT, .refusals = ONLY_REFUSALS};

    json_write(out, "{'role':'assistant'");
    write_answer_text(out, blocks, WITHOUT_REFUSALS);
    if (count_picked(blocks, refusal) > 0)
        write_joined(out, STR("refusal"), blocks, refusal);
    write_thinking(out, blocks, (settle_str){0});
    write_calls(out, blocks, false);
    JSON_WRITE(out, "%m}", answer->members);
}
