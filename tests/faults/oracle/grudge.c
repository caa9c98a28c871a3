#include "oracle/grudge.h"

#include "oracle/sendable.h"

static bool
has_long_string(settle_str body)
{
    size_t run = 0;

    for (size_t i = 0; i < body.size && run <= MOST_STRING_BYTES; i++)
        run = body.data[i] == '"' ? 0 : run + 1;
    return run > MOST_STRING_BYTES;
}

bool
grudge_applies(const struct grudge *grudge, settle_dialect dialect, settle_str body)
{
    switch (grudge->kind) {
    case GRUDGE_THING:
        return str_has(body, grudge->thing.mark);
    case GRUDGE_ROLES:
        return !require_sendable(dialect, body).alternates;
    case GRUDGE_LONG_STRING:
        return has_long_string(body);
    default:
        return body.size > grudge->most_bytes;
    }
}

/* Some of these hint at a cause, which is as likely as not the wrong one. */
static void
add_words(struct buf *out, struct dice *dice)
{
    static const char *const words[] = {
        "bad",     "request",  "E1042",  "upstream",        "\xe9\x94\x99\xe8\xaf\xaf",
        "payload", "rejected", "field",  "ung\xc3\xbcltig", "Content Exists Risk",
        "image",   "document", "length", "template",        "roles",
        "size",    "no",       "42",     "cannot process",  "see the log"};

    for (size_t left = roll(dice, 6); left > 0; left--)
        buf_printf(out, "%s ", PICK(dice, words));
    buf_add_text(out, SPOILT);
}

struct reply
grudge_reject(const struct grudge *grudge, settle_dialect dialect, settle_str body)
{
    static const int statuses[] = {400, 400, 422, 413};
    static const struct {
        const char *before, *after;
    } forms[] = {{"{\"error\":{\"type\":\"invalid_request_error\",\"message\":\"", "\"}}"},
                 {"{\"error\":\"", "\"}"},
                 {"{\"detail\":\"", "\"}"},
                 {"", "\n"}};
    struct dice dice = {.state = mix_bits(grudge->manner)};
    struct reply reply = {.status = PICK(&dice, statuses), .is_error = true};
    size_t form = roll(&dice, COUNT_OF(forms));
    int64_t element = grudge->kind == GRUDGE_THING && one_in(&dice, 3)
                          ? element_with(dialect, body, grudge->thing.mark)
                          : -1;

    buf_add_text(&reply.body, forms[form].before);
    if (element >= 0)
        buf_printf(&reply.body, "%s[%d]: ", conversation_member(dialect), (int)element);
    add_words(&reply.body, &dice);
    buf_add_text(&reply.body, forms[form].after);
    return reply;
}
