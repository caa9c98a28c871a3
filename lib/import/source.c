#include "import/source.h"

#include "base/utf8.h"
#include "json/lexer.h"

/* The size of the object that starts a text, with any white space before it; or 0. */
static size_t
object_size(settle_str text)
{
    struct json_lexer lexer = {0};

    return str_starts(str_trim(text), "{") && json_is_closed(&lexer, text) ? lexer.at : 0;
}

static bool
is_one_line(settle_str text)
{
    return !memchr(text.data, '\n', text.size);
}

/* Line breaks stay, so that an error in the array still names the file's line. */
static void
join_lines(struct buf *array, struct importer *importer, settle_str text)
{
    int64_t count = 0;

    for (size_t size; (size = object_size(text)) > 0; text = str_after(text, size)) {
        buf_add_char(array, count++ == 0 ? '[' : ',');
        buf_add(array, str_prefix(text, size));
    }
    if (str_starts(str_trim(text), "{") && is_one_line(str_trim(text))) {
        import_report(importer, "left_out", count, "the last line is cut short, so was left out");
    } else if (str_trim(text).size > 0) {
        buf_add_char(array, ',');
        buf_add(array, text);
    }
    buf_add_char(array, ']');
    import_check_memory(importer, array->failed);
}

static bool
is_body(struct json *object)
{
    return json_get(object, "messages") || json_get(object, "contents") ||
           (json_get(object, "input") && !json_get(object, "type"));
}

static void
parse(struct source *source, struct importer *importer, settle_str text)
{
    struct buf cause = {0};
    settle_status status = json_parse_file(&source->tape, text, &source->root, &cause);

    if (status != SETTLE_OK)
        import_fail(importer, status, "%s", buf_text(&cause));
    buf_fini(&cause);
}

static void
parse_lines(struct source *source, struct importer *importer, settle_str text)
{
    join_lines(&source->text, importer, text);
    if (import_status(importer) == SETTLE_OK)
        parse(source, importer, buf_str(&source->text));
    if (import_status(importer) == SETTLE_OK && is_body(json_first(source->root, JSON_ARRAY)))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "its lines are whole conversations; import one at a time");
}

static bool
is_lone_line(struct json *root)
{
    return !is_body(root) && (json_get(root, "role") || json_get(root, "parts") ||
                              json_get(root, "message") || json_get(root, "payload"));
}

/* A request as settle writes it is not, though it has arguments as the model spaced them. */
static bool
is_laid_out(struct json *root)
{
    struct json *key =
        json_first(root->type == JSON_ARRAY ? json_first(root, JSON_ARRAY) : root, JSON_OBJECT);

    return key && key[1].at != key->at + key->size + strlen(":");
}

/*
 * Arguments and providers' own blocks are kept verbatim, and the file's layout is no part of them.
 */
static void
drop_layout(struct source *source, struct importer *importer)
{
    settle_str text = json_raw(source->root);
    struct buf compact = {0};
    size_t start = 0;
    bool is_in_string = false;

    for (size_t i = 0; i < text.size; i++) {
        if (!is_in_string && is_space(text.data[i])) {
            buf_add(&compact, str_between(text.data + start, text.data + i));
            start = i + 1;
        }
        is_in_string ^= text.data[i] == '"';
        i += text.data[i] == '\\';
    }
    buf_add(&compact, str_after(text, start));
    buf_fini(&source->text);
    source->text = compact;
    import_check_memory(importer, compact.failed);
    if (!compact.failed)
        parse(source, importer, buf_str(&compact));
}

void
source_read(struct source *source, struct importer *importer, settle_str text)
{
    settle_str bare = str_without_prefix(text, UTF8_BOM);
    size_t first_size = object_size(bare);
    bool has_lines = first_size > 0 && str_starts(str_trim(str_after(bare, first_size)), "{");

    source->tape.max_depth = JSON_MAX_REQUEST_DEPTH;
    if (!has_lines)
        parse(source, importer, text);
    if (has_lines || (import_status(importer) == SETTLE_OK && is_lone_line(source->root)))
        parse_lines(source, importer, bare);
    if (import_status(importer) == SETTLE_OK && is_laid_out(source->root))
        drop_layout(source, importer);
    if (import_status(importer) == SETTLE_OK && !claude_code_read(source, importer))
        codex_read(source, importer);
}

void
source_list(struct source *source, struct json *conversation)
{
    int64_t index = 0;

    if (json_has_type(conversation, JSON_STRING))
        source_add(source, (struct source_message){.json = conversation, .is_bare = true});
    JSON_EACH (message, conversation)
        source_add(source, (struct source_message){.json = message, .index = index++});
}

void
source_fini(struct source *source)
{
    json_tape_fini(&source->tape);
    buf_fini(&source->text);
    buf_fini(&source->messages);
}
