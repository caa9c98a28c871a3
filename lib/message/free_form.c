#include "message/free_form.h"

#include "json/text.h"

#define OPENING "{\"input\":\""
#define CLOSING "\"}"

static void
check_memory(struct draft *draft, const struct buf *buf)
{
    if (buf->failed)
        draft_fail_memory(draft);
}

void
free_form_append_text(struct draft *draft, struct draft_block *block, settle_str text)
{
    struct buf json = {0};

    if (block->text.size == 0)
        buf_add(&json, STR(OPENING));
    json_add_escaped(&json, text);
    check_memory(draft, &json);
    draft_append_text(draft, block, buf_str(&json));
    buf_fini(&json);
}

void
free_form_append(struct draft *draft, struct draft_block *block, struct json *string)
{
    struct buf joined = {0}, text = {0};
    settle_str body, rest;

    if (!json_has_text(string))
        return;
    body = json_body(string);
    if (block->high_surrogate != 0) {
        buf_printf(&joined, "\\u%04x", (unsigned)block->high_surrogate);
        buf_add(&joined, body);
        body = buf_str(&joined);
        block->high_surrogate = 0;
    }
    rest = json_decode(draft->tape->scans, &text, body, JSON_MORE_FOLLOWS);
    check_memory(draft, &joined);
    check_memory(draft, &text);
    free_form_append_text(draft, block, buf_str(&text));
    if (rest.size > 0 && !draft->has_failed)
        block->high_surrogate = MAX(json_code_unit(rest.data, rest.data + rest.size), 0);
    buf_fini(&joined);
    buf_fini(&text);
}

struct draft_block *
free_form_replace(struct draft *draft, struct draft_block *block, settle_str text)
{
    struct buf json = {0};

    buf_add(&json, STR(OPENING));
    json_add_escaped(&json, text);
    check_memory(draft, &json);
    block = draft_replace_text(draft, block, buf_str(&json));
    buf_fini(&json);
    return block;
}

settle_str
free_form_ending(const struct draft_block *block)
{
    return block->text.size == 0 ? STR(OPENING CLOSING) : STR(CLOSING);
}

/* Decoding stops at the closing quote, which is no part of a string's body. */
void
free_form_add_input(struct buf *out, const struct draft *draft, settle_str json)
{
    json_decode(draft->tape->scans, out, str_after(json, strlen(OPENING)), JSON_WHOLE);
}
