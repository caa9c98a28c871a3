/* Collects what a dialect finds, as it is. */
#include "import/import.h"

#include "base/utf8.h"
#include "message/seal.h"
#include "json/write.h"

#include <inttypes.h>

void
import_fail(struct importer *importer, settle_status status, const char *format, ...)
{
    va_list arguments;

    if (importer->status != SETTLE_OK)
        return;
    importer->status = status;
    va_start(arguments, format);
    buf_vprintf(importer->error, format, arguments);
    va_end(arguments);
}

void
import_check_memory(struct importer *importer, bool has_failed)
{
    if (has_failed)
        import_fail(importer, SETTLE_ERR_NOMEM, "%s", settle_status_text(SETTLE_ERR_NOMEM));
}

void
import_report(struct importer *importer, const char *kind, int64_t index, const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    import_check_memory(importer, text.failed);
    if (importer->status == SETTLE_OK && importer->job->on_finding)
        importer->job->on_finding(&(settle_finding){kind, index, buf_text(&text)},
                                  importer->job->user);
    buf_fini(&text);
}

void
import_refuse(struct importer *importer, struct json *message)
{
    const char *member = json_get(message, "role") ? "role" : "type";
    settle_str name = json_body(json_get(message, member));

    if (name.size > 0 && utf8_is_valid(name))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has the %s \"%.*s\", which is not one of %s",
                    importer->index, member, STR_ARG(utf8_prefix(name, 100), 100),
                    importer->dialect->name);
    else
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 " is not a message of %s",
                    importer->index, importer->dialect->name);
}

static void
add_text_of(struct buf *out, struct json *content, const char *separator)
{
    if (json_has_text(content)) {
        buf_add_text(out, out->size > 0 ? separator : "");
        json_add_decoded(out, content);
    }
    JSON_EACH (part, content)
        if (json_has_text(json_get(part, "text")))
            add_text_of(out, json_get(part, "text"), separator);
}

void
import_system(struct importer *importer, struct json *content)
{
    add_text_of(&importer->system, content, "\n\n");
}

bool
import_is_function(struct importer *importer, bool is_function)
{
    if (!is_function)
        import_report(importer, "unsupported_tool", -1,
                      "a tool that is no function was left out; pass it as a parameter");
    return is_function;
}

static void
add_record(struct importer *importer, settle_message *record, int64_t index)
{
    if (record) {
        record->turn = index;
        message_set_origin(record, &importer->origin);
    }
    import_check_memory(importer, chain_add(&importer->found, record) != SETTLE_OK);
}

void
import_end_answer(struct importer *importer)
{
    struct draft *draft = &importer->answer;
    int64_t index = importer->answer_index;
    settle_message *answer;

    if (index < 0)
        return;
    for (size_t i = 0; i < draft_block_count(draft); i++) {
        const struct draft_block *block = draft_block_at(draft, i);

        if (block->kind == SETTLE_BLOCK_TEXT && block->text.size == 0 &&
            !(block->flags & BLOCK_SIGNED))
            import_report(importer, "empty_text", index, "an empty text block was dropped");
    }
    answer = draft_seal(draft);
    import_check_memory(importer, draft->has_failed && draft->fault == SETTLE_FAULT_NO_MEMORY);
    if (draft->has_failed)
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 ": %s", index,
                    draft->fault_text.data);
    add_record(importer, answer, index);
    draft_fini(draft);
    importer->answer_index = -1;
}

struct draft *
import_answer(struct importer *importer)
{
    if (importer->answer_index < 0) {
        importer->answer_index = importer->index;
        draft_init(&importer->answer, &importer->limits, &importer->tape);
    }
    return &importer->answer;
}

/* The record that takes the next block of the message in hand; NULL after a failure. */
static settle_message *
input_record(struct importer *importer, settle_role role)
{
    const struct chain *found = &importer->found;
    const settle_message *last;

    import_end_answer(importer);
    last = found->count > 0 ? found->records[found->count - 1] : NULL;
    if (!last || last->role != role || last->turn != importer->index)
        add_record(importer, message_new(role), importer->index);
    return importer->status == SETTLE_OK ? found->records[found->count - 1] : NULL;
}

/* Adds a block that takes over `text`, which is valid UTF-8. */
static settle_block *
add_input(settle_message *record, settle_block_kind kind, struct buf *text)
{
    settle_block *block = record ? message_add(record, kind) : NULL;

    if (block)
        block->text = arena_adopt(&record->arena, text);
    buf_fini(text);
    return block;
}

void
import_text(struct importer *importer, struct json *text, struct json *part,
            const char *const *except)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    struct buf bytes = {0};
    settle_block *block;

    json_add_decoded(&bytes, text);
    block = add_input(record, SETTLE_BLOCK_TEXT, &bytes);
    if (block) {
        json_write_members_except(&bytes, part, except);
        block->members = arena_adopt(&record->arena, &bytes);
    }
}

void
import_image(struct importer *importer, struct json *media_type, struct json *base64)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    struct buf bytes = {0};
    settle_block *image;

    json_add_decoded(&bytes, base64);
    image = add_input(record, SETTLE_BLOCK_IMAGE, &bytes);
    if (image)
        image->name = json_copy_decoded(&record->arena, media_type);
}

void
import_image_url(struct importer *importer, struct json *url)
{
    static const char scheme[] = "data:", encoding[] = ";base64,";
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    struct buf bytes = {0};
    settle_block *image;
    const char *mark;

    json_add_decoded(&bytes, url);
    image = add_input(record, SETTLE_BLOCK_IMAGE, &bytes);
    mark =
        image && str_starts(image->text, scheme) ? str_find(image->text, str_of(encoding)) : NULL;
    if (mark && mark > image->text.data + strlen(scheme)) {
        image->name =
            arena_copy(&record->arena, str_between(image->text.data + strlen(scheme), mark));
        image->text = str_between(mark + strlen(encoding), image->text.data + image->text.size);
    }
}

bool
has_other_type(struct json *part, const char *const *types)
{
    return json_has_text(json_get(part, "type")) && !json_is_any(json_get(part, "type"), types);
}

void
import_other(struct importer *importer, struct json *part, bool is_allowed)
{
    struct buf bytes = {0};

    if (!is_allowed)
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has a part that a user's message cannot have in %s",
                    importer->index, importer->dialect->name);
    json_write_compact(&bytes, part);
    add_input(input_record(importer, SETTLE_ROLE_USER), SETTLE_BLOCK_OTHER, &bytes);
}

void
import_result(struct importer *importer, struct json *id, struct json *name, struct json *content,
              bool is_error)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_TOOL);
    struct buf bytes = {0};
    settle_block *result;

    if (!content || content->type == JSON_STRING ||
        json_get(json_first(content, JSON_ARRAY), "type"))
        add_text_of(&bytes, content, "\n");
    else
        json_write_compact(&bytes, content);
    result = add_input(record, SETTLE_BLOCK_RESULT, &bytes);
    if (result) {
        result->flags = is_error ? BLOCK_ERROR : 0;
        result->id = json_copy_decoded(&record->arena, id);
        result->name = json_copy_decoded(&record->arena, name);
    }
}
