#include "schema/ecma.h"

#define CALLOUT "(?C)"

/* ECMA-262, sections 12.2 and 12.3. PCRE2's \s has only ASCII, and its dot stops only at \n. */
#define LINE_ENDS "\\n\\r\\u2028\\u2029"
#define SPACES "\\t-\\r \\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff"
#define NOT_SPACES                                                                            \
    "\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e" \
    "\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"

/* A repeat's least count is matched between two callouts, so it has to be small. */
enum { FEW_REPEATS = 16, MOST_REPEATS = 1000 };

struct translator {
    struct buf *out;
    settle_str rest;
    bool in_class;
};

static void
copy(struct translator *translator, size_t size)
{
    buf_add(translator->out, str_prefix(translator->rest, size));
    translator->rest = str_after(translator->rest, size);
}

static void
replace(struct translator *translator, size_t size, const char *text)
{
    buf_add_text(translator->out, text);
    translator->rest = str_after(translator->rest, size);
}

static bool
has_any_at(settle_str text, size_t offset, const char *bytes)
{
    return offset < text.size && text.data[offset] != '\0' && strchr(bytes, text.data[offset]);
}

static bool
starts_with_set(settle_str text)
{
    return str_starts(text, "\\") && has_any_at(text, 1, "dDsSwWpP");
}

static bool
copy_through_brace(struct translator *translator)
{
    const char *brace = str_find(translator->rest, STR("}"));

    if (brace)
        copy(translator, (size_t)(brace + 1 - translator->rest.data));
    return brace != NULL;
}

static bool
take_escape(struct translator *translator)
{
    settle_str rest = translator->rest;

    if (rest.size < 2 ||
        (is_alphanumeric(rest.data[1]) && !has_any_at(rest, 1, "0123456789bBcdDfknpPrsStuvwWx")))
        return false;
    if (has_any_at(rest, 1, "pPu") && has_any_at(rest, 2, "{")) {
        if (!copy_through_brace(translator))
            return false;
    } else if (has_any_at(rest, 1, "ckx") && !has_any_at(rest, 2, "<") &&
               !(rest.size > 2 && is_alphanumeric(rest.data[2]))) {
        return false;
    } else if (rest.data[1] == 's') {
        replace(translator, 2, translator->in_class ? SPACES : "[" SPACES "]");
    } else if (rest.data[1] == 'S') {
        replace(translator, 2, translator->in_class ? NOT_SPACES : "[^" SPACES "]");
    } else if (rest.data[1] == 'v') {
        replace(translator, 2, "\\x0b");
    } else {
        copy(translator, 2);
    }
    /* A hyphen beside a set makes no range, as in [\w-.] (ECMA-262, annex B.1.2). */
    if (translator->in_class && starts_with_set(rest) && str_starts(translator->rest, "-"))
        replace(translator, 1, "\\-");
    return true;
}

static bool
take_in_class(struct translator *translator)
{
    settle_str rest = translator->rest;

    if (str_starts(rest, "[:"))
        return false;
    translator->in_class = rest.data[0] != ']';
    if (rest.data[0] == '[' || (rest.data[0] == '-' && starts_with_set(str_after(rest, 1))))
        buf_add_char(translator->out, '\\');
    copy(translator, 1);
    return true;
}

static void
take_quantifier(struct translator *translator, size_t size, bool needs_callout)
{
    copy(translator, size + has_any_at(translator->rest, size, "?"));
    if (needs_callout)
        buf_add_text(translator->out, CALLOUT);
}

static bool
take_brace(struct translator *translator)
{
    settle_str after = str_after(translator->rest, 1);
    int64_t least = str_take_number(&after);
    bool is_range = str_starts(after, ",");

    if (is_range) {
        after = str_after(after, 1);
        str_take_number(&after);
    }
    if (!str_starts(after, "}") || (least < 0 && !is_range)) {
        replace(translator, 1, "\\{");
        return true;
    }
    take_quantifier(translator, translator->rest.size - after.size + 1,
                    is_range || least > FEW_REPEATS);
    return least >= 0 && least <= MOST_REPEATS;
}

static bool
take_group(struct translator *translator)
{
    settle_str rest = translator->rest;
    bool is_special = has_any_at(rest, 1, "?");

    copy(translator, is_special ? 3 : 1);
    return !has_any_at(translator->rest, 0, "*+?") && (!is_special || has_any_at(rest, 2, ":=!<"));
}

/* PCRE2 10.42 fails at an empty class even where it is optional, as in []?. */
static void
take_bracket(struct translator *translator)
{
    translator->in_class = !str_starts(translator->rest, "[]");
    if (translator->in_class)
        copy(translator, 1);
    else
        replace(translator, 2, "[^\\s\\S]");
}

static bool
take_outside_class(struct translator *translator)
{
    switch (translator->rest.data[0]) {
    case '(':
        return take_group(translator);
    case '{':
        return take_brace(translator);
    case '*':
    case '+':
    case '?':
        take_quantifier(translator, 1, true);
        return true;
    case '|':
        replace(translator, 1, "|" CALLOUT);
        return true;
    case '.':
        replace(translator, 1, "[^" LINE_ENDS "]");
        return true;
    case '[':
        take_bracket(translator);
        return true;
    default:
        copy(translator, 1);
        return true;
    }
}

bool
ecma_translate(struct buf *out, settle_str pattern)
{
    struct translator translator = {out, pattern, false};
    bool is_ecma = true;

    while (is_ecma && translator.rest.size > 0) {
        if (translator.rest.data[0] == '\\')
            is_ecma = take_escape(&translator);
        else if (translator.in_class)
            is_ecma = take_in_class(&translator);
        else
            is_ecma = take_outside_class(&translator);
    }
    return is_ecma;
}
