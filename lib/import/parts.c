#include "import/parts.h"

#include "base/base64.h"
#include "base/utf8.h"
#include "message/media.h"
#include "json/write.h"

#include <inttypes.h>

#define PDF_TYPE "application/pdf"
#define BASE64_MARK ";base64,"
#define DAMAGED_MEDIA "[An attachment was left out here, since it was damaged.]"

void
import_check_content(struct importer *importer, struct json *content)
{
    if (content && content->type != JSON_STRING && content->type != JSON_ARRAY)
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has content that is neither a string nor a list of parts",
                    import_index(importer));
}

void
import_text(struct importer *importer, struct json *text, struct json *part,
            const char *const *except)
{
    struct buf decoded = {0}, members = {0};
    struct arena *arena;
    struct block block = block_of(BLOCK_TEXT);

    import_check_content(importer, text);
    json_add_decoded(&decoded, text);
    import_check_memory(importer, decoded.failed);
    if (utf8_is_blank(buf_str(&decoded)) && !import_is_in_result(importer)) {
        import_report_mend(importer, "empty_text", import_index(importer),
                           "an empty block was dropped");
    } else if ((arena = import_input_arena(importer)) != NULL) {
        json_write_members_except(&members, part, except);
        block.prose.text = arena_adopt(arena, &decoded);
        block.members = arena_adopt(arena, &members);
        import_add_part(importer, block);
    }
    buf_fini(&decoded);
}

/* Programs also save base64 in lines, without its padding, or in the alphabet for URLs. */
static void
decode_loosely(struct buf *bytes, settle_str text)
{
    const char *mark = str_starts(text, "data:") ? str_find(text, STR(BASE64_MARK)) : NULL;
    struct buf exact = {0};

    for (size_t i = mark ? (size_t)(mark - text.data) + strlen(BASE64_MARK) : 0; i < text.size;
         i++) {
        char c = text.data[i];

        if (c == '-' || c == '_')
            buf_add_char(&exact, c == '-' ? '+' : '/');
        else if (!is_space(c))
            buf_add_char(&exact, c);
    }
    while (exact.size % 4 != 0 && !exact.failed)
        buf_add_char(&exact, '=');
    base64_decode(bytes, buf_str(&exact));
    bytes->failed |= exact.failed;
    buf_fini(&exact);
}

/* Only Gemini takes other images, and only Converse other documents, such as spreadsheets. */
static settle_str
type_shown_by(const struct importer *importer, settle_str bytes, settle_str label)
{
    settle_dialect dialect = import_origin(importer)->dialect;

    if (str_starts(bytes, "%PDF-"))
        return STR(PDF_TYPE);
    if (dialect == SETTLE_DIALECT_GEMINI && str_starts(str_after(bytes, 4), "ftyp"))
        return str_is(label, "image/heif") ? STR("image/heif") : STR("image/heic");
    if (dialect == SETTLE_DIALECT_BEDROCK && bytes.size > 0 && !str_starts(label, "image/") &&
        !str_is(label, PDF_TYPE))
        return label;
    return str_of(image_type_of(bytes));
}

static struct block *
add_media(struct importer *importer, struct arena *arena, struct media media)
{
    struct block block = block_of(BLOCK_MEDIA);

    block.media = media_new(arena, media);
    return block.media ? import_add_part(importer, block) : NULL;
}

static struct block *
add_base64(struct importer *importer, struct arena *arena, settle_str label, settle_str text)
{
    struct buf bytes = {0};
    bool is_exact = base64_decode(&bytes, text);
    struct media media = {.source = MEDIA_BYTES};
    int64_t index = import_index(importer);

    if (!is_exact)
        decode_loosely(&bytes, text);
    import_check_memory(importer, bytes.failed);
    media.payload = arena_adopt(arena, &bytes);
    media.type = arena_copy(arena, type_shown_by(importer, media.payload, label));
    media.kind = str_starts(media.type, "image/") ? MEDIA_IMAGE : MEDIA_DOCUMENT;
    if (media.type.size == 0) {
        import_report_mend(importer, "invalid_media", index,
                           "what is labelled \"%.*s\" is no PNG, JPEG, GIF, WebP or PDF in base64, "
                           "so a note stands for it",
                           QUOTED(label));
        import_add_part(importer, block_of_text(STR(DAMAGED_MEDIA)));
        return NULL;
    }
    if (!is_exact)
        import_report_mend(importer, "invalid_media", index,
                           "an attachment's base64 was rewritten in the standard form");
    if (!str_equal(media.type, label))
        import_report_mend(importer, "wrong_media_type", index,
                           "what is labelled \"%.*s\" is %s by its bytes, and is sent as that",
                           QUOTED(label), media.type.data);
    return add_media(importer, arena, media);
}

void
import_media(struct importer *importer, settle_str label, struct json *base64, struct json *part,
             const char *const *except)
{
    struct arena *arena = import_input_arena(importer);
    struct buf text = {0}, members = {0};
    struct block *block;

    if (!arena)
        return;
    json_add_decoded(&text, base64);
    import_check_memory(importer, text.failed);
    block = add_base64(importer, arena, label, buf_str(&text));
    if (block && block->media->kind == MEDIA_DOCUMENT) {
        json_write_members_except(&members, part, except);
        block->members = arena_adopt(arena, &members);
    }
    buf_fini(&text);
}

static void
add_url(struct importer *importer, struct arena *arena, settle_str url)
{
    const char *mark = str_starts(url, "data:") ? str_find(url, STR(BASE64_MARK)) : NULL;

    if (mark)
        add_base64(importer, arena, str_between(url.data + strlen("data:"), mark),
                   str_between(mark + strlen(BASE64_MARK), url.data + url.size));
    else if (utf8_is_blank(url))
        import_text(importer, NULL, NULL, NULL);
    else
        add_media(importer, arena,
                  (struct media){.kind = MEDIA_IMAGE,
                                 .source = MEDIA_URL,
                                 .type = STR(""),
                                 .payload = arena_copy(arena, url)});
}

void
import_image_url(struct importer *importer, struct json *url)
{
    struct arena *arena = import_input_arena(importer), decoded = {0};

    if (arena)
        add_url(importer, arena, json_copy_decoded(&decoded, url));
    import_check_memory(importer, decoded.failed);
    arena_fini(&decoded);
}

enum part_standing
part_standing_of(struct json *part, const char *const *providers, const char *const *misplaced)
{
    struct json *type = json_get(part, "type");

    if (!json_has_text(type) || json_is_any(type, misplaced))
        return PART_MISPLACED;
    return json_is_any(type, providers) ? PART_PROVIDERS : PART_UNKNOWN;
}

void
import_other(struct importer *importer, struct json *part, struct json *type,
             enum part_standing standing)
{
    struct block block = block_of(BLOCK_OPAQUE);
    struct buf json = {0};
    struct arena *arena;

    if (standing == PART_MISPLACED) {
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64
                    " has a part of the type \"%.*s\", which a user's message cannot have in %s",
                    import_index(importer), QUOTED(import_decode(importer, type)),
                    dialect_of(import_origin(importer)->dialect)->name);
    } else if (standing == PART_UNKNOWN) {
        import_report_unknown(importer, type);
    } else if ((arena = import_input_arena(importer)) != NULL) {
        json_write_compact(&json, part);
        block.opaque.json = arena_adopt(arena, &json);
        import_add_part(importer, block);
    }
}

void
import_content(struct importer *importer, struct json *content, import_part_fn *read_part)
{
    if (!json_has_type(content, JSON_ARRAY))
        import_text(importer, content, NULL, NULL);
    else if (!json_first(content, JSON_ARRAY))
        import_text(importer, NULL, NULL, NULL);
    JSON_EACH (part, content)
        read_part(importer, part);
}

/* A program may have passed on a list that its tool returned. */
static bool
is_list_of_parts(struct json *content)
{
    JSON_EACH (part, content)
        if (!json_has_text(json_get(part, "type")))
            return false;
    return json_has_type(content, JSON_ARRAY);
}

void
import_result_content(struct importer *importer, struct json *content, import_part_fn *read_part)
{
    struct arena *arena = import_input_arena(importer);
    struct buf text = {0};

    if (!content || content->type == JSON_STRING || (read_part && is_list_of_parts(content))) {
        import_content(importer, content, read_part);
    } else if (arena) {
        if (read_part)
            import_report_mend(importer, "invalid_result", import_index(importer),
                               "a result is neither text nor parts, so its JSON became its text");
        json_write_compact(&text, content);
        import_add_part(importer, block_of_text(arena_adopt(arena, &text)));
    }
}
