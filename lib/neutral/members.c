#include "neutral/members.h"

#include "base/scan.h"
#include "base/utf8.h"

void
member_name(struct buf *out, const char *name)
{
    json_write(out, ""); /* only the comma, if one is due */
    if (!name)
        return;
    buf_add_char(out, '"');
    buf_add_text(out, name);
    buf_add(out, STR("\":"));
}

void
member_open(struct buf *out, const char *name, char bracket)
{
    member_name(out, name);
    buf_add_char(out, bracket);
}

void
member_str(struct buf *out, const char *name, settle_str text)
{
    struct buf mended = {0};

    member_name(out, name);
    if (utf8_is_valid(text)) {
        JSON_WRITE(out, "%s", text);
        return;
    }
    utf8_add_mended(&mended, text);
    if (mended.failed)
        buf_fail(out);
    JSON_WRITE(out, "%s", buf_str(&mended));
    buf_fini(&mended);
}

static void
member_literal(struct buf *out, const char *name, settle_str literal)
{
    member_name(out, name);
    buf_add(out, literal);
}

void
member_bool(struct buf *out, const char *name, bool value)
{
    member_literal(out, name, value ? STR("true") : STR("false"));
}

void
member_text(struct buf *out, const char *name, const char *text)
{
    if (text && *text)
        member_str(out, name, str_of(text));
    else
        member_literal(out, name, STR("null"));
}

/* A log has a dozen numbers for each turn, for which printf() is slow. */
static void
add_digits(struct buf *out, uint64_t number)
{
    if (number >= 10)
        add_digits(out, number / 10);
    buf_add_char(out, (char)('0' + number % 10));
}

void
member_number(struct buf *out, const char *name, int64_t number)
{
    if (number == SETTLE_UNREPORTED) {
        member_text(out, name, NULL);
        return;
    }
    member_name(out, name);
    if (number < 0)
        buf_add_char(out, '-');
    add_digits(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void
member_id(struct buf *out, const char *name, int64_t id)
{
    if (id == 0) {
        member_text(out, name, NULL);
        return;
    }
    member_open(out, name, '"');
    add_digits(out, (uint64_t)id);
    buf_add_char(out, '"');
}

void
member_json(struct buf *out, const char *name, settle_str json)
{
    member_literal(out, name, json);
    if (out->failed || scans_best()->line(json) == json.size)
        return;
    /* In valid JSON, a line break or a tab can only be white space between tokens. */
    for (size_t at = out->size - json.size; at < out->size; at++)
        if (is_space(out->data[at]))
            out->data[at] = ' ';
}

void
member_time(struct buf *out, int64_t unix_ms)
{
    member_number(out, "time_ms", unix_ms != 0 ? unix_ms : SETTLE_UNREPORTED);
}

void
member_metadata(struct buf *out, settle_str metadata)
{
    if (metadata.size > 0)
        member_json(out, "metadata", metadata);
}
