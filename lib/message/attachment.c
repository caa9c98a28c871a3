#include "message/attachment.h"

#include "base/utf8.h"
#include "message/media.h"

#include <errno.h>
#include <iconv.h>

#define PDF_TYPE "application/pdf"
#define KNOWN_KINDS "PNG, JPEG, GIF, WebP or PDF"

static const struct known_type {
    const char *type, *ending;
} known_types[] = {
    {"image/png", ".png"}, {"image/jpeg", ".jpg"},  {"image/jpeg", ".jpeg"},
    {"image/gif", ".gif"}, {"image/webp", ".webp"}, {PDF_TYPE, ".pdf"},
};

static settle_status
reject(settle_status status, const char *words, const char **cause)
{
    *cause = words;
    return status;
}

static void
make_media(struct arena *arena, struct media media, struct block *out)
{
    media.kind = str_is(media.type, PDF_TYPE) ? MEDIA_DOCUMENT : MEDIA_IMAGE;
    *out = block_of(BLOCK_MEDIA);
    out->media = media_new(arena, media);
}

/* Makes UTF-8 of `text`, which starts with a byte order mark. False if it cannot. */
static bool
decode_utf16(struct arena *arena, settle_str *text)
{
    size_t most = text->size / 2 * 3, room = most, left = text->size;
    char *decoded = arena_alloc(arena, most + 1), *to = decoded;
    union {
        const char *given;
        char *taken; /* iconv() only reads its input, but does not say so. */
    } from = {text->data};
    iconv_t converter;
    bool is_whole;

    if (!decoded)
        return false;
    converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        arena->failed |= errno == ENOMEM;
        return false;
    }
    is_whole = iconv(converter, &from.taken, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *to = '\0';
    *text = str_between(decoded, to);
    return is_whole;
}

static settle_status
read_text(settle_str text, struct arena *arena, struct block *out, const char **cause)
{
    if ((str_starts(text, "\xff\xfe") || str_starts(text, "\xfe\xff")) &&
        !decode_utf16(arena, &text))
        return reject(SETTLE_ERR_INPUT, "it starts as UTF-16, but is not; save it as UTF-8", cause);
    text = str_without_prefix(text, UTF8_BOM);
    if (text.size > 0 && memchr(text.data, '\0', text.size))
        return reject(SETTLE_ERR_INPUT,
                      "it is no " KNOWN_KINDS ", and has NUL bytes, which UTF-8 text does not",
                      cause);
    if (!utf8_is_valid(text))
        return reject(SETTLE_ERR_INPUT,
                      "it is no " KNOWN_KINDS ", and not valid UTF-8; save a text as UTF-8", cause);
    if (utf8_is_blank(text))
        return reject(SETTLE_ERR_INPUT, "it is empty or blank", cause);
    *out = block_of_text(text);
    return SETTLE_OK;
}

static settle_status
read_bytes(settle_str bytes, struct arena *arena, struct block *out, const char **cause)
{
    const char *type = str_starts(bytes, "%PDF-") ? PDF_TYPE : image_type_of(bytes);

    if (!type)
        return read_text(bytes, arena, out, cause);
    make_media(arena, (struct media){.source = MEDIA_BYTES, .type = str_of(type), .payload = bytes},
               out);
    return SETTLE_OK;
}

static bool
ends_nocase(settle_str text, const char *ending)
{
    return text.size >= strlen(ending) &&
           str_is_nocase(str_after(text, text.size - strlen(ending)), ending);
}

/* The type that is given, or else the one that a URL's path shows; NULL if it is not known. */
static const char *
type_of_reference(const settle_media *given)
{
    settle_str path = given->url ? (settle_str){given->url, strcspn(given->url, "?#")} : STR("");

    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        if (given->type ? str_is_nocase(str_of(given->type), known_types[i].type)
                        : ends_nocase(path, known_types[i].ending))
            return known_types[i].type;
    return NULL;
}

static bool
is_absolute_url(settle_str url)
{
    const char *mark = str_find(url, STR("://"));

    return mark && mark > url.data && str_is_made_of(str_between(url.data, mark), "+.-");
}

static settle_status
read_reference(const settle_media *given, struct arena *arena, struct block *out,
               const char **cause)
{
    struct media media = {.source = given->url ? MEDIA_URL : MEDIA_FILE_ID,
                          .type = str_of(type_of_reference(given)),
                          .payload = str_of(given->url ? given->url : given->file_id),
                          .dialect = given->url ? SETTLE_DIALECT_AUTO : given->dialect};

    if (!utf8_is_valid(media.payload) || utf8_is_blank(media.payload))
        return reject(SETTLE_ERR_INPUT, "its URL or file id is blank, or not UTF-8", cause);
    if (given->url && !is_absolute_url(media.payload))
        return reject(SETTLE_ERR_INPUT,
                      "its URL is not of the form SCHEME://...; give a local file as bytes", cause);
    if (given->file_id &&
        (media.dialect == SETTLE_DIALECT_AUTO || (unsigned)media.dialect > SETTLE_DIALECT_BEDROCK))
        return reject(SETTLE_ERR_USAGE, "its file id needs the dialect of its provider", cause);
    if (media.type.size == 0 && given->type)
        return reject(SETTLE_ERR_INPUT, "its type is not that of a " KNOWN_KINDS, cause);
    if (media.type.size == 0)
        return reject(SETTLE_ERR_USAGE, "it needs a type, such as image/png", cause);
    make_media(arena, media, out);
    return SETTLE_OK;
}

settle_status
attachment_read(const settle_media *given, struct arena *arena, struct block *out,
                const char **cause)
{
    settle_status status;

    *cause = NULL;
    if (given->size != sizeof *given)
        return reject(SETTLE_ERR_USAGE, "its settle_media has an unknown size", cause);
    if ((given->bytes.size > 0) + (given->url != NULL) + (given->file_id != NULL) > 1)
        return reject(SETTLE_ERR_USAGE, "it has more than one of bytes, a URL and a file id",
                      cause);
    status = given->url || given->file_id ? read_reference(given, arena, out, cause)
                                          : read_bytes(given->bytes, arena, out, cause);
    if (arena->failed)
        return reject(SETTLE_ERR_NOMEM, settle_status_text(SETTLE_ERR_NOMEM), cause);
    return status;
}

settle_status
settle_media_check(const settle_media *media, const char **cause)
{
    struct arena arena = {0};
    struct block block;
    settle_status status = attachment_read(media, &arena, &block, cause);

    arena_fini(&arena);
    return status;
}
