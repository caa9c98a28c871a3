#include "import/collect.h"

#include "base/utf8.h"
#include "message/media.h"
#include "message/seal.h"
#include "message/setup.h"
#include "json/text.h"
#include "json/write.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_MODEL_BYTES = 1024 };

struct importer {
    const struct import_job *job;
    settle_status status;
    struct buf *error;
    const struct dialect *dialect;
    struct origin origin;
    int64_t index; /* Of the message in hand. */

    struct buf system;
    settle_message *tools;
    struct buf found; /* Of struct found. */
    size_t taken;     /* So many of those are no longer the importer's. */

    bool is_in_answer;
    int64_t answer_index;
    struct draft answer;
    struct limits limits;
    struct json_tape tape;
};

struct importer *
importer_new(const struct import_job *job, struct buf *error)
{
    struct importer *importer = malloc(sizeof *importer);

    if (!importer)
        return NULL;
    *importer =
        (struct importer){.job = job,
                          .error = error,
                          .index = -1,
                          .tools = message_new(SETTLE_ROLE_SYSTEM),
                          .limits = default_limits,
                          .tape = {.scans = json_scans_best(), .max_depth = JSON_MAX_DEPTH}};
    /* Whatever could be committed can be imported, and a host may have raised these. */
    importer->limits.of[SETTLE_LIMIT_CONTENT_BYTES] = JSON_MAX_BYTES;
    importer->limits.of[SETTLE_LIMIT_BLOCKS] = INT32_MAX;
    import_check_memory(importer, !importer->tools);
    return importer;
}

void
importer_free(struct importer *importer)
{
    while (importer->taken < BUF_COUNT(&importer->found, struct found))
        settle_message_free(import_take(importer).record);
    buf_fini(&importer->found);
    json_tape_fini(&importer->tape);
    settle_message_free(importer->tools);
    buf_fini(&importer->system);
    free(importer);
}

settle_status
import_status(const struct importer *importer)
{
    return importer->status;
}

void
import_begin(struct importer *importer, const struct dialect *dialect, struct json *model)
{
    struct arena *arena = &importer->tools->arena;

    importer->dialect = dialect;
    importer->origin =
        (struct origin){dialect->id, STR(""),
                        importer->job->model ? utf8_copy_mended(arena, str_of(importer->job->model))
                                             : json_copy_decoded(arena, model)};
    if (importer->origin.model.size > MOST_MODEL_BYTES)
        import_fail(importer, SETTLE_ERR_LIMIT, "its model's name is past %d bytes",
                    MOST_MODEL_BYTES);
}

const struct origin *
import_origin(const struct importer *importer)
{
    return &importer->origin;
}

void
import_enter_message(struct importer *importer, struct json *message)
{
    struct buf mended = {0};

    importer->index++;
    json_add_mended(&mended, json_raw(message));
    import_check_memory(importer, mended.failed);
    if (!str_equal(buf_str(&mended), json_raw(message)))
        import_report(importer, "invalid_text", importer->index,
                      "a lone surrogate or bad UTF-8 became U+FFFD");
    buf_fini(&mended);
}

struct found
import_take(struct importer *importer)
{
    if (importer->taken == BUF_COUNT(&importer->found, struct found))
        return (struct found){0};
    return BUF_ITEMS(&importer->found, struct found)[importer->taken++];
}

settle_message *
import_tools(struct importer *importer)
{
    return importer->tools;
}

void
import_add_setup(struct importer *importer, struct chain *chain)
{
    struct setup setup = setup_of(importer->tools);

    import_check_memory(importer, importer->tools->arena.failed || importer->system.failed);
    if (!utf8_is_blank(buf_str(&importer->system)))
        setup.system = buf_str(&importer->system);
    if (importer->status == SETTLE_OK && !setup_is_empty(&setup))
        import_check_memory(importer, chain_add(chain, setup_record(&setup)) != SETTLE_OK);
}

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
import_reject(struct importer *importer, struct json *message)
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
    struct found *found = record ? BUF_PUSH(&importer->found, struct found) : NULL;

    import_check_memory(importer, !found);
    if (!found) {
        settle_message_free(record);
        return;
    }
    message_set_origin(record, &importer->origin);
    *found = (struct found){record, index};
}

void
import_end_answer(struct importer *importer)
{
    struct draft *draft = &importer->answer;
    int64_t index = importer->answer_index;
    settle_message *answer;

    if (!importer->is_in_answer)
        return;
    for (size_t i = 0; i < draft_block_count(draft); i++) {
        const struct draft_block *block = draft_block_at(draft, i);

        if (block->kind == SETTLE_BLOCK_TEXT && block->text.size == 0 &&
            !(block->flags & DRAFT_SIGNED))
            import_report(importer, "empty_text", index, "an empty text block was dropped");
    }
    answer = draft_seal(draft);
    import_check_memory(importer, draft->has_failed && draft->fault == SETTLE_FAULT_NO_MEMORY);
    if (draft->has_failed)
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 ": %s", index,
                    draft->fault_text.data);
    add_record(importer, answer, index);
    draft_fini(draft);
    importer->is_in_answer = false;
}

struct draft *
import_answer(struct importer *importer)
{
    if (!importer->is_in_answer) {
        importer->is_in_answer = true;
        importer->answer_index = importer->index;
        draft_init(&importer->answer, &importer->limits, &importer->tape);
    }
    return &importer->answer;
}

static const struct found *
last_found(const struct importer *importer)
{
    size_t count = BUF_COUNT(&importer->found, struct found);

    return count > 0 ? BUF_ITEMS(&importer->found, struct found) + count - 1 : NULL;
}

/* The record that takes the next block of the message in hand; NULL after a failure. */
static settle_message *
input_record(struct importer *importer, settle_role role)
{
    const struct found *last;

    import_end_answer(importer);
    last = last_found(importer);
    if (!last || last->record->role != role || last->index != importer->index)
        add_record(importer, message_new(role), importer->index);
    return importer->status == SETTLE_OK ? last_found(importer)->record : NULL;
}

void
import_text(struct importer *importer, struct json *text, struct json *part,
            const char *const *except)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    struct buf members = {0};
    struct block block;

    if (!record)
        return;
    block = block_of_text(json_copy_decoded(&record->arena, text));
    json_write_members_except(&members, part, except);
    block.members = arena_adopt(&record->arena, &members);
    message_add(record, block);
}

/* Adds an image that is base64 if it has a type, and else a URL. */
static void
add_image(struct importer *importer, settle_str type, settle_str text)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    const struct media by_url = {
        .kind = MEDIA_IMAGE, .source = MEDIA_URL, .type = type, .payload = text};

    if (record && utf8_is_blank(text))
        message_add(record, block_of(BLOCK_TEXT));
    else if (record)
        message_add_media(record, type.size > 0
                                      ? media_from_base64(&record->arena, MEDIA_IMAGE, type, text)
                                      : media_copy(&record->arena, &by_url));
}

void
import_image(struct importer *importer, struct json *media_type, struct json *base64)
{
    struct arena decoded = {0};

    add_image(importer, json_copy_decoded(&decoded, media_type),
              json_copy_decoded(&decoded, base64));
    import_check_memory(importer, decoded.failed);
    arena_fini(&decoded);
}

void
import_media(struct importer *importer, enum media_kind kind, settle_str type, struct json *base64,
             struct json *part, const char *const *except)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_USER);
    struct buf text = {0}, members = {0};
    struct block *block;

    if (!record)
        return;
    json_add_decoded(&text, base64);
    import_check_memory(importer, text.failed);
    if (utf8_is_blank(buf_str(&text))) {
        message_add(record, block_of(BLOCK_TEXT));
    } else if ((block = message_add_media(record, media_from_base64(&record->arena, kind, type,
                                                                    buf_str(&text)))) != NULL) {
        json_write_members_except(&members, part, except);
        block->members = arena_adopt(&record->arena, &members);
    }
    buf_fini(&text);
}

void
import_image_url(struct importer *importer, struct json *url)
{
    static const char scheme[] = "data:", encoding[] = ";base64,";
    struct arena decoded = {0};
    settle_str text = json_copy_decoded(&decoded, url);
    const char *mark = str_starts(text, scheme) ? str_find(text, str_of(encoding)) : NULL;

    if (mark && mark > text.data + strlen(scheme))
        add_image(importer, str_between(text.data + strlen(scheme), mark),
                  str_between(mark + strlen(encoding), text.data + text.size));
    else
        add_image(importer, STR(""), text);
    import_check_memory(importer, decoded.failed);
    arena_fini(&decoded);
}

bool
has_other_type(struct json *part, const char *const *types)
{
    return json_has_text(json_get(part, "type")) && !json_is_any(json_get(part, "type"), types);
}

void
import_other(struct importer *importer, struct json *part, bool is_allowed)
{
    struct block block = block_of(BLOCK_OPAQUE);
    settle_message *record;
    struct buf json = {0};

    if (!is_allowed)
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has a part that a user's message cannot have in %s",
                    importer->index, importer->dialect->name);
    record = input_record(importer, SETTLE_ROLE_USER);
    if (!record)
        return;
    json_write_compact(&json, part);
    block.opaque.json = arena_adopt(&record->arena, &json);
    message_add(record, block);
}

void
import_result_text(struct importer *importer, struct json *id, struct json *name, settle_str text,
                   bool is_error)
{
    settle_message *record = input_record(importer, SETTLE_ROLE_TOOL);
    struct block block = block_of(BLOCK_RESULT);

    if (!record)
        return;
    result_set_text(&record->arena, &block.result, arena_copy(&record->arena, text));
    block.result.call_id = json_copy_decoded(&record->arena, id);
    block.result.tool_name = json_copy_decoded(&record->arena, name);
    block.result.is_error = is_error;
    message_add(record, block);
}

void
import_result(struct importer *importer, struct json *id, struct json *name, struct json *content,
              bool is_error)
{
    struct buf text = {0};

    if (!content || content->type == JSON_STRING ||
        json_get(json_first(content, JSON_ARRAY), "type"))
        add_text_of(&text, content, "\n");
    else
        json_write_compact(&text, content);
    import_check_memory(importer, text.failed);
    import_result_text(importer, id, name, buf_str(&text), is_error);
    buf_fini(&text);
}
