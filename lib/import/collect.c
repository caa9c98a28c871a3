#include "import/collect.h"

#include "message/seal.h"
#include "message/setup.h"
#include "json/text.h"

#include <assert.h>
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
    int64_t first_mend;
    struct map sifted_names;

    struct buf system;
    settle_message *tools;
    struct buf found; /* Of struct found. */
    size_t taken;     /* So many of those are no longer the importer's. */

    bool is_in_result;
    struct block result;
    struct buf parts; /* Of struct block, for that result. */

    bool is_in_answer;
    size_t sifted_count; /* Of the answer's blocks. */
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
                          .first_mend = INT64_MAX,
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
    buf_fini(&importer->parts);
    map_fini(&importer->sifted_names);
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

static void
check_model(struct importer *importer)
{
    if (importer->origin.model.size > MOST_MODEL_BYTES)
        import_fail(importer, SETTLE_ERR_LIMIT, "its model's name is past %d bytes",
                    MOST_MODEL_BYTES);
}

void
import_begin(struct importer *importer, const struct dialect *dialect)
{
    importer->dialect = dialect;
    importer->origin =
        (struct origin){dialect->id, STR(""),
                        utf8_copy_mended(&importer->tools->arena, str_of(importer->job->model))};
    check_model(importer);
}

void
import_name_model(struct importer *importer, struct json *model)
{
    if (importer->job->model || !json_has_text(model) || json_equals(model, importer->origin.model))
        return;
    import_end_answer(importer);
    importer->origin.model = import_decode(importer, model);
    check_model(importer);
}

const struct origin *
import_origin(const struct importer *importer)
{
    return &importer->origin;
}

void
import_enter_message(struct importer *importer, struct json *message, int64_t index)
{
    struct buf mended = {0};

    importer->index = index;
    json_add_mended(&mended, json_raw(message));
    import_check_memory(importer, mended.failed);
    if (!str_equal(buf_str(&mended), json_raw(message)))
        import_report_mend(importer, "invalid_text", importer->index,
                           "a lone surrogate or bad UTF-8 became U+FFFD");
    buf_fini(&mended);
}

int64_t
import_index(const struct importer *importer)
{
    return importer->index;
}

struct found
import_take(struct importer *importer)
{
    if (importer->taken == BUF_COUNT(&importer->found, struct found))
        return (struct found){0};
    return BUF_ITEMS(&importer->found, struct found)[importer->taken++];
}

settle_str
import_decode(struct importer *importer, struct json *string)
{
    return json_copy_decoded(&importer->tools->arena, string);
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

PRINTF_LIKE(4, 0)
static void
report(struct importer *importer, const char *kind, int64_t index, const char *format,
       va_list arguments)
{
    struct buf text = {0};

    buf_vprintf(&text, format, arguments);
    import_check_memory(importer, text.failed);
    if (importer->status == SETTLE_OK && importer->job->on_finding)
        importer->job->on_finding(&(settle_finding){kind, index, buf_text(&text)},
                                  importer->job->user);
    buf_fini(&text);
}

void
import_report(struct importer *importer, const char *kind, int64_t index, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(importer, kind, index, format, arguments);
    va_end(arguments);
}

void
import_report_mend(struct importer *importer, const char *kind, int64_t index, const char *format,
                   ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(importer, kind, index, format, arguments);
    va_end(arguments);
    import_note_mend(importer, index);
}

void
import_note_mend(struct importer *importer, int64_t index)
{
    importer->first_mend = MIN(importer->first_mend, index);
}

int64_t
import_first_mend(const struct importer *importer)
{
    return importer->first_mend;
}

static void
report_unknown(struct importer *importer, settle_str type)
{
    import_report_mend(importer, "unknown_block", importer->index,
                       "a block of the type \"%.*s\" is not known there in %s, so was left out",
                       QUOTED(type), importer->dialect->name);
}

void
import_report_unknown(struct importer *importer, struct json *type)
{
    report_unknown(importer, import_decode(importer, type));
}

/* Every reader takes a null for a value that is absent. */
static void
hide(struct json *value)
{
    value->type = JSON_NULL;
}

void
import_drop_part(struct importer *importer, struct json *part)
{
    import_report_unknown(importer, json_get(part, "type"));
    hide(part);
}

/* Returns whether it has hidden any. */
static bool
sift(struct importer *importer, struct json *object, const char *const *known)
{
    bool has_hidden = false;

    JSON_EACH_MEMBER (key, object) {
        if (key[1].type == JSON_NULL || json_is_any(key, known))
            continue;
        hide(key + 1);
        has_hidden = true;
        if (map_get(&importer->sifted_names, json_raw(key)) != MAP_NONE)
            continue;
        map_set(&importer->sifted_names, json_raw(key), 0);
        import_report(importer, "dropped_member", importer->index,
                      "the member \"%.*s\" was left out, here and wherever it comes again",
                      QUOTED(import_decode(importer, key)));
    }
    import_check_memory(importer, importer->sifted_names.failed);
    return has_hidden;
}

void
import_sift_message(struct importer *importer, struct json *message, const char *const *known)
{
    sift(importer, message, known);
}

void
import_sift_block(struct importer *importer, struct json *block, const char *const *known)
{
    if (sift(importer, block, known))
        import_note_mend(importer, importer->index);
}

void
import_reject(struct importer *importer, struct json *message)
{
    const char *member = json_get(message, "role") ? "role" : "type";
    settle_str name = json_body(json_get(message, member));

    if (name.size > 0 && utf8_is_valid(name))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has the %s \"%.*s\", which is not one of %s",
                    importer->index, member, QUOTED(name), importer->dialect->name);
    else
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 " is not a message of %s",
                    importer->index, importer->dialect->name);
}

static void
add_to_system(struct importer *importer, struct json *text)
{
    if (!json_has_text(text))
        return;
    if (importer->system.size > 0 || importer->found.size > 0 || importer->is_in_answer) {
        import_report(importer, "joined_system", importer->index,
                      "a further or later part of the system prompt was put at its end");
        import_note_mend(importer, -1);
    }
    buf_add_text(&importer->system, importer->system.size > 0 ? "\n\n" : "");
    json_add_decoded(&importer->system, text);
}

void
import_system(struct importer *importer, struct json *content)
{
    add_to_system(importer, content);
    JSON_EACH (part, content) {
        if (json_has_type(part, JSON_STRING))
            add_to_system(importer, part);
        else if (json_get(part, "text"))
            add_to_system(importer, json_get(part, "text"));
        else
            import_report_unknown(importer, json_get(part, "type"));
    }
}

bool
import_is_function(struct importer *importer, bool is_function)
{
    if (!is_function)
        import_report_mend(importer, "unsupported_tool", -1,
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

static void
check_answer(struct importer *importer, int64_t index)
{
    const struct draft *draft = &importer->answer;

    import_check_memory(importer, draft->has_failed && draft->fault == SETTLE_FAULT_NO_MEMORY);
    if (draft->has_failed)
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 ": %s", index,
                    draft->fault_text.data);
}

void
import_sift_answer(struct importer *importer, bool (*knows_block)(settle_str type))
{
    struct draft *draft = &importer->answer;

    if (!importer->is_in_answer)
        return;
    check_answer(importer, importer->index);
    for (; importer->sifted_count < draft_block_count(draft); importer->sifted_count++) {
        struct draft_block *block = draft_block_at(draft, importer->sifted_count);

        if (block->kind == SETTLE_BLOCK_OTHER && !knows_block(block->name)) {
            report_unknown(importer, block->name);
            draft_retract(draft, block);
        }
    }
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
            import_report_mend(importer, "empty_text", index, "an empty text block was dropped");
    }
    answer = draft_seal(draft);
    check_answer(importer, index);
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
        importer->sifted_count = 0;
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

struct arena *
import_input_arena(struct importer *importer)
{
    settle_message *record =
        input_record(importer, importer->is_in_result ? SETTLE_ROLE_TOOL : SETTLE_ROLE_USER);

    return record ? &record->arena : NULL;
}

struct block *
import_add_part(struct importer *importer, struct block part)
{
    struct block *added;

    if (!import_input_arena(importer))
        return NULL;
    if (!importer->is_in_result)
        return message_add(last_found(importer)->record, part);
    added = BUF_PUSH(&importer->parts, struct block);
    import_check_memory(importer, !added);
    if (added)
        *added = part;
    return added;
}

void
import_open_result(struct importer *importer, struct json *id, struct json *name, bool is_error)
{
    struct result *result = &importer->result.result;
    struct arena *arena;

    assert(!importer->is_in_result);
    importer->is_in_result = true;
    arena = import_input_arena(importer);
    if (!arena)
        return;
    importer->result = block_of(BLOCK_RESULT);
    result->call_id = json_copy_decoded(arena, id);
    result->tool_name = json_copy_decoded(arena, name);
    result->is_error = is_error;
}

bool
import_is_in_result(const struct importer *importer)
{
    return importer->is_in_result;
}

/* A result may be blank, but no provider takes a blank part among others. */
static void
take_parts(struct importer *importer, struct arena *arena, struct result *result)
{
    const struct block *parts = BUF_ITEMS(&importer->parts, struct block);
    size_t count = BUF_COUNT(&importer->parts, struct block);

    result->parts = arena_alloc(arena, MAX(count, 1) * sizeof *parts);
    for (size_t i = 0; result->parts && i < count; i++) {
        if (count > 1 && parts[i].kind == BLOCK_TEXT && utf8_is_blank(parts[i].prose.text))
            import_report_mend(importer, "empty_text", importer->index,
                               "an empty part of a result was dropped");
        else
            result->parts[result->part_count++] = parts[i];
    }
    if (result->part_count == 0)
        result_set_text(arena, result, STR(""));
}

void
import_close_result(struct importer *importer)
{
    struct arena *arena = import_input_arena(importer);

    if (arena) {
        take_parts(importer, arena, &importer->result.result);
        message_add(last_found(importer)->record, importer->result);
    }
    buf_clear(&importer->parts);
    importer->is_in_result = false;
}
