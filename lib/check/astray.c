#include "check/astray.h"

static const struct envelope {
    const char *opener, *closer;
} envelopes[] = {{"<tool_call>", "</tool_call>"}, {"<invoke ", "</invoke>"}};

/* What follows the last `mark`, without data if there is none. */
static settle_str
after_last(settle_str text, const char *mark)
{
    settle_str found = {0};

    for (const char *at; (at = str_find(text, str_of(mark))) != NULL;)
        found = text = str_between(at + strlen(mark), text.data + text.size);
    return found;
}

/* Several calls may share an outer element, which closes after the last of them. */
static bool
has_only_closing_tags(settle_str text)
{
    for (text = str_trim(text); str_starts(text, "</");) {
        const char *end = memchr(text.data, '>', text.size);

        if (!end)
            return false;
        text = str_trim(str_between(end + 1, text.data + text.size));
    }
    return text.size == 0;
}

/* A server may take the closing tag for a stop sequence, and so leave it out. */
static bool
runs_to_end(settle_str inside, const struct envelope *envelope)
{
    settle_str rest = after_last(inside, envelope->closer);

    if (rest.data)
        return has_only_closing_tags(rest);
    return inside.size > 0 &&
           (inside.data[inside.size - 1] == '}' || inside.data[inside.size - 1] == '>');
}

static settle_str
up_to_any(settle_str text, const char *ends)
{
    size_t size = 0;

    while (size < text.size && !strchr(ends, text.data[size]))
        size++;
    return str_prefix(text, size);
}

/* Models name the tool in an attribute, in an element, as a JSON member, or bare. */
static settle_str
name_in(settle_str inside)
{
    static const char *const leads[] = {"name=\"", "<function="};
    const char *member = str_starts(inside, "{") ? str_find(inside, STR("\"name\"")) : NULL;

    for (size_t i = 0; i < COUNT_OF(leads); i++)
        if (str_starts(inside, leads[i]))
            return up_to_any(str_after(inside, strlen(leads[i])), "\">");
    if (!member)
        return up_to_any(inside, "<{(\n ");
    inside = str_between(member + strlen("\"name\""), inside.data + inside.size);
    return up_to_any(str_after(inside, up_to_any(inside, "\"").size + 1), "\"");
}

settle_str
astray_tool(settle_str text)
{
    for (const struct envelope *envelope = envelopes; envelope < envelopes + COUNT_OF(envelopes);
         envelope++) {
        settle_str inside = after_last(text, envelope->opener);

        if (inside.data && runs_to_end(str_trim(inside), envelope))
            return name_in(str_trim(inside));
    }
    return STR("");
}
