#include "endpoint/url.h"

#include "json/text.h"

enum { HIGHEST_PORT = 65535 };

settle_str
url_take_until(settle_str *text, const char *stops)
{
    size_t size = 0;
    settle_str taken;

    while (size < text->size && !strchr(stops, text->data[size]))
        size++;
    taken = str_prefix(*text, size);
    *text = str_after(*text, size);
    return taken;
}

settle_str
url_take_item(settle_str *list, const char *separator)
{
    settle_str item = url_take_until(list, separator);

    *list = str_after(*list, 1);
    return item;
}

static const char *
parse_authority(settle_str authority, struct arena *arena, struct url *url)
{
    bool is_bracketed = str_starts(authority, "[");
    settle_str rest = str_after(authority, is_bracketed);
    settle_str host = url_take_until(&rest, is_bracketed ? "]" : ":");
    int64_t usual_port = url->is_tls ? 443 : 80, port = usual_port;
    struct buf lowered = {0};

    if (str_has(authority, "@"))
        return "has a user or password in it; give a key or a header instead";
    if (host.size == 0 || !str_is_made_of(host, is_bracketed ? ":." : "._-") ||
        (is_bracketed && rest.size == 0))
        return "has no valid host";
    rest = str_after(rest, is_bracketed);
    if (str_starts(rest, ":")) {
        rest = str_after(rest, 1);
        port = str_take_number(&rest);
    }
    if (port < 1 || port > HIGHEST_PORT || rest.size > 0)
        return "has no valid port";
    for (size_t i = 0; i < host.size; i++)
        buf_add_char(&lowered, to_lower(host.data[i]));
    url->host = arena_adopt(arena, &lowered);
    url->port = arena_printf(arena, "%d", (int)port);
    url->authority = arena_printf(arena, is_bracketed ? "[%s]" : "%s", url->host.data);
    if (port != usual_port)
        url->authority = arena_printf(arena, "%s:%s", url->authority.data, url->port.data);
    url->server = arena_printf(arena, "%s://%s:%s", url->is_tls ? "https" : "http", url->host.data,
                               url->port.data);
    return NULL;
}

const char *
url_parse(settle_str text, struct arena *arena, struct url *url)
{
    settle_str rest = text = arena_copy(arena, str_trim(text));
    settle_str scheme = url_take_until(&rest, ":"), authority;

    url->is_tls = str_is_nocase(scheme, "https");
    if ((!url->is_tls && !str_is_nocase(scheme, "http")) || !str_starts(rest, "://"))
        return "does not start with http:// or https://";
    if (!str_is_made_of(text, "-._~:/?[]@!$&'()*+,;=%"))
        return "has a character that must be percent-encoded";
    rest = str_after(rest, strlen("://"));
    authority = url_take_until(&rest, "/?");
    url->root = str_prefix(text, text.size - rest.size);
    url->path = url_take_until(&rest, "?");
    url->query = rest;
    while (str_ends(url->path, "/"))
        url->path.size--;
    return parse_authority(authority, arena, url);
}

void
url_add_encoded(struct buf *out, settle_str text, const char *kept)
{
    for (size_t i = 0; i < text.size; i++) {
        if (str_is_made_of((settle_str){text.data + i, 1}, kept))
            buf_add_char(out, text.data[i]);
        else
            buf_printf(out, "%%%02X", (unsigned char)text.data[i]);
    }
}

void
url_add_segment(struct buf *out, settle_str text)
{
    url_add_encoded(out, text, "-._~@");
}

void
url_add_decoded(struct buf *out, settle_str text, char plus)
{
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char *at = (const unsigned char *)text.data + i;

        if (*at == '%' && text.size - i > 2 && json_hex_digits[at[1]] >= 0 &&
            json_hex_digits[at[2]] >= 0) {
            buf_add_char(out, (char)(json_hex_digits[at[1]] * 16 + json_hex_digits[at[2]]));
            i += 2;
        } else {
            buf_add(out, (settle_str){*at == '+' ? &plus : text.data + i, 1});
        }
    }
}
