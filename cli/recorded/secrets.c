#include "recorded/secrets.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_SECRETS = 1000,
    MOST_SECRET_BYTES = 256 << 10,
    /* A shorter value is a placeholder or a plain word, and masking it would garble others. */
    SHORTEST_KEY = 4,
    SHORTEST_IN_ANSWER = 8,
    LONGEST_PLAIN_WORD = 15
};

#define DIGITS "0123456789"

struct secret {
    size_t start, size;
    bool spares_answers; /* A model might well write it by itself. */
};

/* What every client sends says nothing of its user, and answers speak of it. */
static bool
is_common(settle_str name)
{
    return str_is_any(name, WORD_LIST("host", "connection", "user-agent", "cache-control", "pragma",
                                      "priority", "transfer-encoding", "alt", "beta", "origin",
                                      "anthropic-version", "anthropic-beta", "openai-beta",
                                      "api-version")) ||
           str_begins_any(name, WORD_LIST("accept", "content-", "sec-", "x-stainless-"));
}

static bool
names_a_key(settle_str name)
{
    return str_holds_any(name, WORD_LIST("auth", "key", "token", "secret", "pass", "cred", "sig"));
}

static bool
is_plain_word(settle_str value)
{
    settle_str rest = value;

    return value.size <= LONGEST_PLAIN_WORD && str_take_until(&rest, DIGITS).size == value.size;
}

static void
add(struct secrets *secrets, settle_str name, settle_str value)
{
    bool is_key = names_a_key(name);

    if (value.size < (is_key ? SHORTEST_KEY : SHORTEST_IN_ANSWER) ||
        str_is_any(value, WORD_LIST("redacted", "[redacted]", "placeholder")))
        return;
    if (secrets->count == MOST_SECRETS || secrets->texts.size + value.size > MOST_SECRET_BYTES) {
        secrets->is_too_large = true;
        return;
    }
    secrets->items = array_grow(secrets->items, secrets->count, sizeof *secrets->items);
    secrets->items[secrets->count++] =
        (struct secret){secrets->texts.size, value.size,
                        value.size < SHORTEST_IN_ANSWER || (!is_key && is_plain_word(value))};
    bytes_add(&secrets->texts, value);
}

/* The value of so many hexadecimal digits, or -1. */
static long
hex_value(settle_str text, size_t count)
{
    char digits[sizeof "ffff"] = {0};

    if (text.size < count || str_span(str_slice(text, 0, count), DIGITS "abcdefABCDEF") < count)
        return -1;
    return strtol(memcpy(digits, text.data, count), NULL, 16);
}

static void
add_pairs(struct secrets *secrets, settle_str pairs, const char *separator)
{
    struct bytes decoded = {0};

    while (pairs.size > 0) {
        settle_str value = str_bare(str_take_until(&pairs, separator));
        settle_str name = str_take_until(&value, "=");

        decoded.size = 0;
        for (size_t i = 0; i < value.size; i++) {
            long code = value.data[i] == '%' ? hex_value(str_past(value, i + 1), 2) : -1;
            char byte = (char)(code >= 0 ? code : value.data[i]);

            bytes_add(&decoded, (settle_str){&byte, 1});
            i += code >= 0 ? 2 : 0;
        }
        if (!is_common(name))
            add(secrets, name, bytes_str(&decoded));
        if (!is_common(name) && decoded.size != value.size)
            add(secrets, name, value);
    }
    bytes_release(&decoded);
}

void
secrets_add_header(struct secrets *secrets, settle_str name, settle_str value)
{
    settle_str credentials = str_bare(value);

    if (str_is_any(name, WORD_LIST(":path", "referer"))) {
        secrets_add_url(secrets, value);
    } else if (str_is_any(name, WORD_LIST("cookie"))) {
        add_pairs(secrets, value, ";");
    } else if (!is_common(name) && !str_begins(name, ":")) {
        if (str_begins_any(credentials, WORD_LIST("bearer ", "basic ", "token ", "aws4-")))
            str_take_until(&credentials, " ");
        add(secrets, name, str_bare(credentials));
        /* A signed request is echoed part by part. */
        if (str_begins(credentials, "Credential="))
            add_pairs(secrets, credentials, ",/");
    }
}

void
secrets_add_url(struct secrets *secrets, settle_str url)
{
    settle_str place = str_take_until(&url, "?");
    const char *slashes = str_search(place, "//");

    add_pairs(secrets, url, "&#");
    if (slashes) {
        settle_str rest = str_past(place, (size_t)(slashes - place.data) + 2);
        settle_str host = str_take_until(&rest, "/"), user = str_take_until(&host, "@");

        str_take_until(&user, ":");
        if (host.size > 0)
            add(secrets, str_from("password"), user);
    }
}

/* The size of the echo at the start of a text, in which JSON may have escaped any of it; or 0. */
static size_t
echo_size(settle_str text, settle_str secret)
{
    size_t at = 0;

    for (size_t i = 0; i < secret.size; i++) {
        settle_str rest = str_past(text, at);

        if (str_begins(rest, "\\u") && hex_value(str_past(rest, 2), 4) == secret.data[i])
            at += strlen("\\u0000");
        else if (rest.size > 1 && rest.data[0] == '\\' && rest.data[1] == secret.data[i] &&
                 ispunct((unsigned char)secret.data[i]))
            at += 2;
        else if (rest.size > 0 && rest.data[0] == secret.data[i])
            at++;
        else
            return 0;
    }
    return at;
}

static void
mask(settle_str secret, char *text, const char *end)
{
    /* Digits may be a number in JSON, which has to stay one. */
    char filler = str_span(secret, DIGITS) == secret.size ? '9' : '*';

    while (text < end && (text = memchr(text, secret.data[0], (size_t)(end - text))) != NULL) {
        size_t size = echo_size((settle_str){text, (size_t)(end - text)}, secret);

        memset(text, filler, size);
        text += size > 0 ? size : 1;
    }
}

void
secrets_mask(const struct secrets *secrets, char *text, size_t size, bool is_answer)
{
    for (size_t i = 0; size > 0 && i < secrets->count; i++) {
        const struct secret *secret = &secrets->items[i];

        if (!is_answer || !secret->spares_answers)
            mask((settle_str){secrets->texts.data + secret->start, secret->size}, text,
                 text + size);
    }
}

void
secrets_release(struct secrets *secrets)
{
    bytes_release(&secrets->texts);
    free(secrets->items);
    *secrets = (struct secrets){0};
}
