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

int
header_compare_names(const char *line, const char *other)
{
    settle_str a = header_name(line), b = header_name(other);

    for (size_t i = 0; i < MIN(a.size, b.size); i++)
        if (to_lower(a.data[i]) != to_lower(b.data[i]))
            return to_lower(a.data[i]) - to_lower(b.data[i]);
    return (a.size > b.size) - (a.size < b.size);
}

bool
headers_share_name(const char *line, const char *other)
{
    return header_compare_names(line, other) == 0;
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
