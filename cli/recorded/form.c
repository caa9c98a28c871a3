#include "recorded/form.h"

#include "recorded/heads.h"

#define MARGIN_BYTES " \t>"

enum { TELLING_BYTES = 64 << 10 };

static struct form
refusal(const char *cause)
{
    return (struct form){.kind = FORM_OTHER, .cause = cause};
}

static const char *
other_encoding(settle_str text)
{
    static const char no_frame[4] = {0};

    if (str_begins_any(text, WORD_LIST("\xff\xfe", "\xfe\xff")) ||
        (text.size > 1 && text.data[0] != '\0' && text.data[1] == '\0') ||
        (text.size > 1 && text.data[0] == '\0' && text.data[1] >= '\t'))
        return "it is UTF-16; save it as UTF-8";
    if (text.size >= sizeof no_frame && memcmp(text.data, no_frame, sizeof no_frame) == 0)
        return "it is binary data";
    if (str_begins(text, "PK\x03\x04") || str_begins(text, "\x28\xb5\x2f\xfd") ||
        str_begins(text, "\xfd"
                         "7zXZ") ||
        str_begins(text, "BZh") || str_begins(text, "\x1f\x8b"))
        return "it is compressed, and not just once with gzip; unpack it first";
    return NULL;
}

static bool
starts_json(settle_str text)
{
    settle_str inside = str_without_indent(str_past(text, 1));

    if (str_begins(text, "["))
        return inside.size == 0 || str_begins(inside, "{");
    return str_begins(text, "{") && (inside.size == 0 || str_span(inside, "\"}") > 0);
}

static struct form
form_of_json(settle_str text)
{
    settle_str rest = text, first_line = str_bare(str_take_line(&rest));
    bool has_lines = str_ends_any(first_line, WORD_LIST("}")) && str_begins(first_line, "{") &&
                     str_begins(str_without_indent(rest), "{");

    if (has_lines && !str_begins(text, "{\"log\""))
        return (struct form){.kind = FORM_EVENT_LINES};
    if (str_search(text, "\"log\"") || str_search(text, "interactions\""))
        return (struct form){.kind = FORM_JSON};
    return (struct form){.kind = FORM_RESPONSES};
}

static bool
has_json_after(settle_str line, const char *name)
{
    return str_begins(line, name) &&
           str_begins(str_without_indent(str_past(line, strlen(name))), "{\"");
}

/* What a line shows beyond doubt, even after others that meant nothing. `rest` follows it. */
static enum form_kind
kind_shown_by(settle_str line, settle_str rest)
{
    static const char *const cassettes[] = {
        "interactions:", "http_interactions:", "requests:", "when:"};

    rest = str_past(rest, str_span(rest, MARGIN_BYTES));
    for (size_t i = 0; i < COUNT_OF(cassettes); i++)
        if (str_spells(str_bare(line), cassettes[i]) && str_begins(line, cassettes[i]))
            return FORM_CASSETTE;
    if (str_begins(line, "< HTTP/"))
        return FORM_CURL_LOG;
    if (head_status(line) > 0 || has_json_after(line, "data:") || has_json_after(line, "error:") ||
        (str_begins(line, "event:") && str_begins(rest, "data:")))
        return FORM_RESPONSES;
    return FORM_OTHER;
}

/* A response may be cut anywhere, even inside its first word. */
static bool
may_start_response(settle_str line)
{
    static const char *const starts[] = {"data:", "event:", "HTTP/"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (memcmp(line.data, starts[i],
                   line.size < strlen(starts[i]) ? line.size : strlen(starts[i])) == 0)
            return true;
    return false;
}

static const char *
cause_shown_by(settle_str line)
{
    if (str_begins(line, "== Info:") || str_begins(line, "=> Send "))
        return "it is curl's --trace, which has lost line ends; save it with curl -sN -i";
    if (str_begins(str_without_indent(line), "% Total"))
        return "it is mixed with curl's progress meter; save it with curl -sN -i";
    if ((str_begins(line, "POST ") || str_begins(line, "GET ")) && str_search(line, " HTTP/"))
        return "it holds a request; keep only the responses";
    return NULL;
}

static settle_str
margin_of(settle_str line)
{
    return str_slice(line, 0, str_span(line, MARGIN_BYTES));
}

/* A paste often loses the margin of its first line alone. */
static struct form
responses_before(settle_str rest, struct form form)
{
    settle_str line = str_take_line(&rest);

    while (rest.size > 0 && str_span(line, MARGIN_BYTES "\r\n") == line.size)
        line = str_take_line(&rest);
    form.margin = margin_of(line);
    form.kind = form.margin.size > 0 && str_begins(str_past(line, form.margin.size), "data:")
                    ? FORM_PASTE
                    : FORM_RESPONSES;
    return form;
}

static struct form
form_of_unknown(settle_str text)
{
    if (str_begins(str_without_indent(text), "<"))
        return (struct form){.kind = FORM_OTHER_BODY,
                             .cause = "it is HTML or XML, with no status line before it"};
    if (str_begins(str_without_indent(text), "["))
        return refusal("it is JSON or a log, and holds no response");
    if (str_begins(text, "* ") && (str_search(text, "\n> ") || str_search(text, "curl: (")))
        return refusal("it is curl's log, and shows no response");
    if (memchr(text.data, '\0', text.size))
        return refusal("it is binary data");
    return refusal("it is text, but no response, HAR file or cassette starts in its first 64 KiB");
}

static struct form
form_of_lines(settle_str text)
{
    struct form form = {0};
    bool is_introduced = false; /* by the line before: a shell's prompt, or Markdown's fence */

    for (settle_str rest = text; rest.size > 0;) {
        settle_str from_here = rest, line = str_take_line(&rest), margin = margin_of(line);
        bool is_first = form.ignored_lines == 0;
        bool is_json = (is_first || is_introduced) && starts_json(str_past(from_here, margin.size));
        enum form_kind kind = kind_shown_by(str_past(line, margin.size), rest);

        form.start = is_first ? 0 : text.size - from_here.size;
        if (cause_shown_by(line))
            return refusal(cause_shown_by(line));
        if (is_json && !memchr(margin.data, '>', margin.size)) {
            form.kind = form_of_json(str_past(from_here, margin.size)).kind;
            return form;
        }
        if (margin.size > 0 && (is_json || kind != FORM_OTHER))
            return (struct form){.kind = FORM_PASTE, .margin = margin};
        if (kind == FORM_RESPONSES || (is_first && may_start_response(line)))
            return responses_before(rest, form);
        if (kind != FORM_OTHER)
            return (struct form){.kind = kind};
        if (str_span(line, MARGIN_BYTES "\r\n") == line.size)
            continue;
        is_introduced = str_begins_any(line, WORD_LIST("$ ", "```"));
        form.ignored_lines += !str_begins_any(line, WORD_LIST(":", "id:", "retry:"));
    }
    return form.ignored_lines == 0 ? (struct form){.kind = FORM_RESPONSES} : form_of_unknown(text);
}

struct form
form_of(settle_str start)
{
    settle_str text = str_without_mark(start);
    size_t mark_size = start.size - text.size;
    struct form form;

    text.size = text.size < TELLING_BYTES - mark_size ? text.size : TELLING_BYTES - mark_size;
    if (other_encoding(start))
        return refusal(other_encoding(start));
    if (body_is_binary(text))
        return (struct form){.kind = FORM_RESPONSES};
    if (str_without_indent(text).size == 0)
        return (struct form){.kind = FORM_OTHER_BODY, .cause = "it is empty"};
    form = form_of_lines(text);
    form.start += form.start > 0 || form.kind != FORM_RESPONSES ? mark_size : 0;
    return form;
}

void
form_unquote(settle_str paste, settle_str margin, struct bytes *out)
{
    while (paste.size > 0) {
        settle_str line = str_take_line(&paste);
        size_t size = 0;

        while (size < margin.size && size < line.size && line.data[size] == margin.data[size])
            size++;
        line = str_past(line, size);
        bytes_add(out, str_bare(line).size > 0 ? line : str_past(line, str_span(line, " \t")));
    }
}
