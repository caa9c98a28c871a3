#include "config/sigv4.h"

#include "base/date.h"
#include "config/header.h"
#include "endpoint/url.h"

#include <sodium.h>
#include <stdlib.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define UNRESERVED "-._~"

enum { DIGEST_SIZE = crypto_hash_sha256_BYTES };

const char *
aws_credentials_copy(struct aws_credentials *out, const settle_aws_credentials *given,
                     struct arena *arena)
{
    struct aws_credentials trimmed = {str_trim(str_of(given->access_key_id)),
                                      str_trim(str_of(given->secret_access_key)),
                                      str_trim(str_of(given->session_token))};

    if (trimmed.key_id.size == 0 || trimmed.secret.size == 0)
        return "the AWS credentials need both an access key id and a secret access key";
    if (!is_header_safe(trimmed.key_id) || !is_header_safe(trimmed.token))
        return "the AWS credentials have a line break or another control character in them";
    *out = (struct aws_credentials){arena_copy(arena, trimmed.key_id),
                                    arena_copy(arena, trimmed.secret),
                                    arena_copy(arena, trimmed.token)};
    return NULL;
}

static settle_str
hex_of(struct arena *arena, const unsigned char digest[DIGEST_SIZE])
{
    char hex[2 * DIGEST_SIZE + 1];

    return arena_copy(arena, str_of(sodium_bin2hex(hex, sizeof hex, digest, DIGEST_SIZE)));
}

static settle_str
hash_of(struct arena *arena, settle_str bytes)
{
    unsigned char digest[DIGEST_SIZE];

    crypto_hash_sha256(digest, (const unsigned char *)bytes.data, bytes.size);
    return hex_of(arena, digest);
}

/* `out` may be where the key is. */
static void
hmac(unsigned char out[DIGEST_SIZE], settle_str key, settle_str text)
{
    crypto_auth_hmacsha256_state state;

    crypto_auth_hmacsha256_init(&state, (const unsigned char *)key.data, key.size);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)text.data, text.size);
    crypto_auth_hmacsha256_final(&state, out);
}

/* A query's parameter or a header, in the one spelling that is signed. */
struct field {
    settle_str name, value;
};

static int
compare(settle_str a, settle_str b)
{
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));

    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

static int
by_name_and_value(const void *left, const void *right)
{
    const struct field *a = left, *b = right;

    return str_equal(a->name, b->name) ? compare(a->value, b->value) : compare(a->name, b->name);
}

static struct field *
sorted(struct buf *fields)
{
    if (fields->size > 0)
        qsort(fields->data, BUF_COUNT(fields, struct field), sizeof(struct field),
              by_name_and_value);
    return BUF_ITEMS(fields, struct field);
}

static settle_str
encoded_anew(struct arena *arena, settle_str text)
{
    struct buf decoded = {0}, encoded = {0};

    url_add_decoded(&decoded, text, ' ');
    url_add_encoded(&encoded, arena_adopt(arena, &decoded), UNRESERVED);
    return arena_adopt(arena, &encoded);
}

static void
add_query(struct buf *out, settle_str query, struct arena *arena)
{
    struct buf fields = {0};
    const struct field *items;

    while (query.size > 0) {
        settle_str value = url_take_item(&query, "&"), name = url_take_item(&value, "=");
        struct field field = {encoded_anew(arena, name), encoded_anew(arena, value)};

        if (name.size > 0)
            BUF_APPEND(&fields, struct field, field);
    }
    items = sorted(&fields);
    for (size_t i = 0; i < BUF_COUNT(&fields, struct field); i++)
        buf_printf(out, "%s%s=%s", i > 0 ? "&" : "", items[i].name.data, items[i].value.data);
    arena->failed |= fields.failed;
    buf_fini(&fields);
}

static struct field
field_of_header(struct arena *arena, const char *line)
{
    settle_str name = header_name(line), value = header_value(line);
    struct buf lowered = {0}, squeezed = {0};

    for (size_t i = 0; i < name.size; i++)
        buf_add_char(&lowered, to_lower(name.data[i]));
    while (value.size > 0) {
        buf_add_text(&squeezed, squeezed.size > 0 ? " " : "");
        buf_add(&squeezed, url_take_until(&value, " \t"));
        value = str_trim(value);
    }
    return (struct field){arena_adopt(arena, &lowered), arena_adopt(arena, &squeezed)};
}

/* A header that comes twice is signed once, with its values in the order in which they are sent. */
static void
add_field(struct buf *fields, struct field field, struct arena *arena)
{
    struct field *items = BUF_ITEMS(fields, struct field);

    for (size_t i = 0; i < BUF_COUNT(fields, struct field); i++) {
        if (str_equal(items[i].name, field.name)) {
            items[i].value = arena_printf(arena, "%s,%s", items[i].value.data, field.value.data);
            return;
        }
    }
    BUF_APPEND(fields, struct field, field);
}

/* Appends a line for each signed header, and gives their names. Proxies alter the others. */
static settle_str
add_headers(struct buf *out, const struct buf *headers, settle_str authority, struct arena *arena)
{
    struct buf fields = {0}, names = {0};
    const struct field *items;

    add_field(&fields, (struct field){STR("host"), arena_copy(arena, authority)}, arena);
    for (size_t i = 0; i < BUF_COUNT(headers, const char *); i++) {
        struct field field = field_of_header(arena, BUF_ITEMS(headers, const char *)[i]);

        if (str_is(field.name, "content-type") || str_starts(field.name, "x-amz-") ||
            str_starts(field.name, "x-amzn-bedrock-"))
            add_field(&fields, field, arena);
    }
    items = sorted(&fields);
    for (size_t i = 0; i < BUF_COUNT(&fields, struct field); i++) {
        buf_printf(out, "%s:%s\n", items[i].name.data, items[i].value.data);
        buf_printf(&names, "%s%s", i > 0 ? ";" : "", items[i].name.data);
    }
    arena->failed |= fields.failed;
    buf_fini(&fields);
    return arena_adopt(arena, &names);
}

/* The hash of the canonical request. `*names` gets those of the headers that it has. */
static settle_str
hash_request(const struct buf *headers, const struct sigv4_terms *terms, settle_str *names,
             struct arena *arena)
{
    settle_str query = terms->target, path = url_take_item(&query, "?");
    struct buf text = {0};

    buf_printf(&text, "%s\n", terms->method);
    /* The path is encoded a second time, so a model's %3A is signed as %253A. */
    url_add_encoded(&text, path, UNRESERVED "/");
    buf_add_char(&text, '\n');
    add_query(&text, query, arena);
    buf_add_char(&text, '\n');
    *names = add_headers(&text, headers, terms->authority, arena);
    buf_printf(&text, "\n%s\n%s", names->data, hash_of(arena, terms->body).data);
    return hash_of(arena, arena_adopt(arena, &text));
}

/* Each part of the scope makes a key of the one before it, and the last of those signs. */
static settle_str
signature_of(settle_str text, settle_str secret, settle_str scope, struct arena *arena)
{
    unsigned char digest[DIGEST_SIZE];
    settle_str key = arena_printf(arena, "AWS4%s", secret.data);

    while (scope.size > 0) {
        hmac(digest, key, url_take_item(&scope, "/"));
        key = (settle_str){(const char *)digest, sizeof digest};
    }
    hmac(digest, key, text);
    return hex_of(arena, digest);
}

settle_str
sigv4_sign(struct buf *headers, const struct sigv4_terms *terms, struct arena *arena)
{
    const struct aws_credentials *credentials = &terms->credentials;
    struct date now = date_from_seconds(terms->unix_ms / 1000);
    const char *day = arena_printf(arena, "%04d%02d%02d", now.year, now.month, now.day).data,
               *moment =
                   arena_printf(arena, "%sT%02d%02d%02dZ", day, now.hour, now.minute, now.second)
                       .data;
    settle_str scope =
        arena_printf(arena, "%s/%s/%s/aws4_request", day, terms->region, terms->service);
    settle_str names, hash, signature;

    headers_put(headers, arena_printf(arena, "x-amz-date: %s", moment).data);
    if (credentials->token.size > 0)
        headers_put(headers,
                    arena_printf(arena, "x-amz-security-token: %s", credentials->token.data).data);
    hash = hash_request(headers, terms, &names, arena);
    signature =
        signature_of(arena_printf(arena, ALGORITHM "\n%s\n%s\n%s", moment, scope.data, hash.data),
                     credentials->secret, scope, arena);
    headers_put(headers,
                arena_printf(arena,
                             "authorization: " ALGORITHM
                             " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                             credentials->key_id.data, scope.data, names.data, signature.data)
                    .data);
    return signature;
}
