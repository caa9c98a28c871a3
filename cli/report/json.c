#include "report/json.h"

#include "shell/print.h"
#include "shell/system.h"

#include <inttypes.h>

struct json
json_writer(FILE *out)
{
    return (struct json){.out = out, .is_for_terminal = is_terminal(stdout)};
}

static void
put_name(struct json *json, const char *name)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    if (name) {
        putc_unlocked('"', json->out);
        for (; *name; name++)
            putc_unlocked(*name, json->out);
        putc_unlocked('"', json->out);
        putc_unlocked(':', json->out);
    }
    json->needs_comma = true;
}

/* In valid JSON a C0 control can only be white space between tokens, and any other only text. */
static void
put_without_controls(FILE *out, settle_str value)
{
    for (;;) {
        struct control control = find_control(value);

        fwrite(value.data, 1, control.start, out);
        if (control.start == value.size)
            return;
        if (control.code < ' ')
            fputc(' ', out);
        else
            fprintf(out, "\\u%04x", control.code);
        value = str_slice(value, control.end, value.size);
    }
}

static void
put_value(struct json *json, const char *name, settle_str value, bool has_line_breaks)
{
    put_name(json, name);
    if (json->is_for_terminal || has_line_breaks)
        put_without_controls(json->out, value);
    else
        fwrite_unlocked(value.data, 1, value.size, json->out);
}

void
json_value(struct json *json, const char *name, settle_str value)
{
    put_value(json, name, value,
              memchr(value.data, '\n', value.size) || memchr(value.data, '\r', value.size));
}

void
json_one_line_value(struct json *json, const char *name, settle_str value)
{
    put_value(json, name, value, false);
}

void
json_open(struct json *json, const char *name, char bracket)
{
    put_name(json, name);
    putc_unlocked(bracket, json->out);
    json->needs_comma = false;
}

void
json_close(struct json *json, char bracket)
{
    putc_unlocked(bracket, json->out);
    json->needs_comma = true;
}

struct json
json_start_line(FILE *out)
{
    struct json json = json_writer(out);

    json_open(&json, NULL, '{');
    return json;
}

void
json_end_line(struct json *json)
{
    fputs("}\n", json->out);
}

void
json_str(struct json *json, const char *name, settle_str text)
{
    char *quoted;
    size_t size;

    must_succeed(settle_json_quote(text.data, text.size, &quoted, &size));
    json_one_line_value(json, name, (settle_str){quoted, size});
    settle_free(quoted);
}

void
json_bool(struct json *json, const char *name, bool value)
{
    json_value(json, name, str_from(value ? "true" : "false"));
}

void
json_text(struct json *json, const char *name, const char *text)
{
    if (text && *text)
        json_str(json, name, str_from(text));
    else
        json_value(json, name, str_from("null"));
}

void
json_number(struct json *json, const char *name, int64_t number)
{
    put_name(json, name);
    if (number == SETTLE_UNREPORTED)
        fputs("null", json->out);
    else
        fprintf(json->out, "%" PRId64, number);
}
