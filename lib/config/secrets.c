#include "config/secrets.h"

#include "base/base64.h"
#include "config/header.h"
#include "json/json.h"

void
secrets_add(struct buf *found, settle_str secret)
{
    if (secret.size > 0)
        BUF_APPEND(found, settle_str, secret);
}

static bool
names_a_secret(settle_str name)
{
    static const char *const signs[] = {"key",    "auth", "token",      "secret",
                                        "cookie", "sig",  "credential", "pass"};

    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_has_nocase(name, signs[i]))
            return true;
    return false;
}

static settle_str
without_quotes(settle_str value)
{
    bool is_quoted = value.size >= 2 && str_starts(value, "\"") && str_ends(value, "\"");

    return is_quoted ? (settle_str){value.data + 1, value.size - 2} : value;
}

void
secrets_find_in_header(struct buf *found, const char *line)
{
    if (names_a_secret(header_name(line)))
        secrets_add(found, header_credential(line));
    if (!str_is_nocase(header_name(line), "cookie"))
        return;
    for (settle_str cookies = header_value(line); cookies.size > 0;) {
        settle_str value = url_take_item(&cookies, ";");

        url_take_item(&value, "=");
        secrets_add(found, without_quotes(str_trim(value)));
    }
}

/* Servers differ on whether a + stands for a space, so both readings are added. */
static void
add_encoded(struct buf *found, settle_str secret, struct arena *arena)
{
    struct buf decoded = {0};

    secrets_add(found, secret);
    if (str_has(secret, "%")) {
        url_add_decoded(&decoded, secret, '+');
        secrets_add(found, arena_adopt(arena, &decoded));
    }
    if (str_has(secret, "+")) {
        url_add_decoded(&decoded, secret, ' ');
        secrets_add(found, arena_adopt(arena, &decoded));
    }
}

void
secrets_find_in_query(struct buf *found, settle_str query, struct arena *arena)
{
    for (query = str_without_prefix(query, "?"); query.size > 0;) {
        settle_str value = url_take_item(&query, "&"), name = url_take_item(&value, "=");

        if (names_a_secret(name))
            add_encoded(found, value, arena);
    }
}

/* People leave a password's @, # and / unescaped, so it is all up to the last @. */
static settle_str
login_in(settle_str proxy)
{
    const char *scheme_end = str_find(proxy, STR("://"));

    while (proxy.size > 0 && !str_ends(proxy, "@"))
        proxy.size--;
    if (scheme_end && scheme_end < proxy.data + proxy.size)
        proxy = str_after(proxy, (size_t)(scheme_end - proxy.data) + strlen("://"));
    return proxy.size > 0 ? str_prefix(proxy, proxy.size - 1) : proxy;
}

static void
add_login(struct buf *found, settle_str login, struct arena *arena)
{
    settle_str password = login, user = url_take_item(&password, ":");
    struct buf decoded = {0}, basic = {0};

    /* A user without a password is a token. */
    add_encoded(found, password.size > 0 ? password : user, arena);
    /* This is what the Proxy-Authorization header has. */
    url_add_decoded(&decoded, user, '+');
    buf_add_char(&decoded, ':');
    url_add_decoded(&decoded, password, '+');
    base64_encode(&basic, arena_adopt(arena, &decoded));
    secrets_add(found, arena_adopt(arena, &basic));
}

static void
add_logins(struct buf *found, struct environment environment, struct arena *arena)
{
    static const char *const names[] = {"http_proxy", "https_proxy", "all_proxy",
                                        "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        settle_str login = login_in(str_of(environment_get(environment, NAMES(names[i]))));

        if (login.size > 0)
            add_login(found, arena_copy(arena, login), arena);
    }
}

void
secrets_find_in_proxies(struct buf *found, struct environment environment, struct arena *arena)
{
    add_logins(found, (struct environment){.is_used = true}, arena);
    if (environment.lines)
        add_logins(found, environment, arena);
}
