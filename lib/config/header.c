#include "config/header.h"

bool
is_header_safe(settle_str text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_control(text.data[i]) && text.data[i] != '\t')
            return false;
    return true;
}

settle_str
header_name(const char *line)
{
    return (settle_str){line, strcspn(line, ":")};
}

settle_str
header_value(const char *line)
{
    return str_trim(str_after(str_of(line), header_name(line).size + 1));
}

/* The words quote no part of a header, since any may be a key. */
const char *
header_find_flaw(const char *line)
{
    settle_str name = header_name(line);

    if (!is_header_safe(str_of(line)))
        return "has a line break or another control character";
    if (name.size == 0 || header_value(line).size == 0 || !str_is_made_of(name, "!#$%&'*+-.^_`|~"))
        return "is not of the form \"Name: value\"";
    if (str_is_nocase(name, "host") || str_is_nocase(name, "content-length") ||
        str_is_nocase(name, "transfer-encoding"))
        return "is Host, Content-Length or Transfer-Encoding, which are the transport's to set";
    return NULL;
}

bool
headers_share_name(const char *line, const char *other)
{
    settle_str name = header_name(line);
    bool is_same = header_name(other).size == name.size;

    for (size_t i = 0; is_same && i < name.size; i++)
        is_same = to_lower(line[i]) == to_lower(other[i]);
    return is_same;
}

settle_str
header_credential(const char *line)
{
    settle_str value = header_value(line);
    size_t start = value.size;

    while (start > 0 && value.data[start - 1] != ' ')
        start--;
    return (settle_str){value.data + start, value.size - start};
}

const char *const *
lines_copy(struct arena *arena, const char *const *lines)
{
    size_t count = 0;
    const char **copy;

    while (lines[count])
        count++;
    copy = arena_alloc(arena, (count + 1) * sizeof *copy);
    for (size_t i = 0; copy && i <= count; i++)
        copy[i] = lines[i] ? arena_copy(arena, str_of(lines[i])).data : NULL;
    return copy;
}

bool
headers_have(const struct buf *list, const char *line)
{
    for (size_t i = 0; i < BUF_COUNT(list, const char *); i++)
        if (headers_share_name(BUF_ITEMS(list, const char *)[i], line))
            return true;
    return false;
}

void
headers_add_line(struct buf *list, const char *line)
{
    BUF_APPEND(list, const char *, line);
}

void
headers_remove(struct buf *list, const char *line)
{
    const char **lines = BUF_ITEMS(list, const char *);
    size_t kept = 0;

    if (list->failed)
        return;
    for (size_t i = 0; i < BUF_COUNT(list, const char *); i++)
        if (!headers_share_name(lines[i], line))
            lines[kept++] = lines[i];
    list->size = kept * sizeof *lines;
}

void
headers_put(struct buf *list, const char *line)
{
    headers_remove(list, line);
    headers_add_line(list, line);
}
