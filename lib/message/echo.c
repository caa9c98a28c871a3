#include "message/echo.h"

#include "json/lexer.h"

/* This is asked for each fragment, so it must not take longer as the arguments grow. */
enum { MOST_PLACEHOLDER_BYTES = 64 };

/* What follows the "{}" that `text` starts with; all of it, if it does not. */
static settle_str
after_placeholder(settle_str text)
{
    settle_str inside = str_trim(str_after(text, 1));

    return str_starts(text, "{") && str_starts(inside, "}") ? str_trim(str_after(inside, 1)) : text;
}

static settle_str
after_placeholders(settle_str text)
{
    text = str_trim(text);
    while (after_placeholder(text).size < text.size)
        text = after_placeholder(text);
    return text;
}

bool
echo_is_placeholder(settle_str arguments)
{
    return arguments.size <= MOST_PLACEHOLDER_BYTES && str_trim(arguments).size > 0 &&
           after_placeholders(arguments).size == 0;
}

/* Takes off the text up to the next mark and that mark, without the white space around it. */
static settle_str
take_span(struct json_lexer *lexer, settle_str text, char *mark)
{
    size_t start = MIN(lexer->at, text.size);
    bool is_in_string = lexer->in_string;
    settle_str span;

    *mark = json_next_mark(lexer, text);
    span = str_after(str_prefix(text, lexer->at - (*mark != 0)), start);
    return is_in_string ? span : str_trim(span);
}

bool
echo_is_same(settle_str first, settle_str second)
{
    struct json_lexer in_first = {0}, in_second = {0};
    char first_mark, second_mark;

    do {
        settle_str span = take_span(&in_first, first, &first_mark);

        if (!str_equal(span, take_span(&in_second, second, &second_mark)) ||
            first_mark != second_mark)
            return false;
    } while (first_mark != 0);
    return true;
}

/* Takes the object that `text` starts with off it, or all of it if that is never closed. */
static settle_str
take_object(settle_str *text)
{
    struct json_lexer lexer = {0};
    settle_str object = json_is_closed(&lexer, *text) ? str_prefix(*text, lexer.at) : *text;

    *text = str_trim(str_after(*text, object.size));
    return object;
}

static void
add_unwrapped(struct buf *out, struct json_tape *tape, settle_str string)
{
    struct json *root;
    settle_status status = json_parse(tape, string, &root);

    if (status == SETTLE_ERR_NOMEM)
        buf_fail(out);
    else if (status == SETTLE_OK)
        json_add_decoded(out, root);
}

void
echo_add_reading(struct buf *out, struct json_tape *tape, settle_str arguments)
{
    settle_str rest = after_placeholders(arguments), object;

    if (rest.size == 0) {
        buf_add_text(out, "{}");
    } else if (str_starts(rest, "\"")) {
        add_unwrapped(out, tape, rest);
    } else {
        object = take_object(&rest);
        while (rest.size > 0)
            if (!echo_is_same(object, take_object(&rest)))
                return;
        buf_add(out, object);
    }
    if (!str_starts(str_trim(buf_str(out)), "{"))
        buf_clear(out);
}
