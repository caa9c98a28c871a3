#include "config/settings.h"

#include "base/utf8.h"
#include "json/write.h"

static const char *
find_flaw(const settle_settings *given)
{
    if (given->size != sizeof *given)
        return "the settle_settings has an unknown size";
    if ((unsigned)given->effort > SETTLE_EFFORT_HIGH ||
        (unsigned)given->tool_choice > SETTLE_TOOL_CHOICE_NAMED ||
        (unsigned)given->caching > SETTLE_CACHING_LONG ||
        (unsigned)given->checking > SETTLE_CHECKING_ON)
        return "a setting has an unknown value";
    if (given->tool_choice != SETTLE_TOOL_CHOICE_NAMED)
        return given->tool ? "a tool is named, but the tool choice is not for a named one" : NULL;
    return str_of(given->tool).size > 0 && utf8_is_valid(str_of(given->tool))
               ? NULL
               : "the tool choice needs a tool's name, in UTF-8";
}

static settle_status
read_schema(struct settings *settings, settle_str given, struct buf *error)
{
    struct json_tape tape = {0};
    struct buf cause = {0}, compact = {0};
    struct json *schema;
    settle_status status = json_parse_file(&tape, given, &schema, &cause);

    if (status == SETTLE_OK && schema->type != JSON_OBJECT) {
        buf_add_text(&cause, "it is not a JSON object");
        status = SETTLE_ERR_INPUT;
    }
    if (status == SETTLE_OK) {
        json_write_compact(&compact, schema);
        settings->asking.schema = arena_adopt(&settings->arena, &compact);
    } else if (status != SETTLE_ERR_NOMEM) {
        buf_printf(error, "the schema cannot be read: %s", buf_text(&cause));
        status = SETTLE_ERR_INPUT;
    }
    json_tape_fini(&tape);
    buf_fini(&cause);
    return status;
}

settle_status
settings_set(struct settings *settings, const settle_settings *given, struct buf *error)
{
    const char *flaw = find_flaw(given);
    struct settings fresh;
    settle_status status;

    if (flaw) {
        buf_add_text(error, flaw);
        return SETTLE_ERR_USAGE;
    }
    fresh = (struct settings){.asking = {.effort = given->effort,
                                         .tool_choice = given->tool_choice,
                                         .caching = given->caching},
                              .checking = given->checking};
    fresh.asking.tool = arena_copy(&fresh.arena, str_of(given->tool));
    status = given->schema.data ? read_schema(&fresh, given->schema, error) : SETTLE_OK;
    if (fresh.arena.failed)
        status = SETTLE_ERR_NOMEM;
    settings_fini(status == SETTLE_OK ? settings : &fresh);
    if (status == SETTLE_OK)
        *settings = fresh;
    return status;
}

void
settings_fini(struct settings *settings)
{
    arena_fini(&settings->arena);
}

struct asking
settings_asking(const struct settings *own, const struct settings *shared)
{
    struct asking asking = own->asking;

    if (asking.effort == SETTLE_EFFORT_UNSET)
        asking.effort = shared->asking.effort;
    if (asking.tool_choice == SETTLE_TOOL_CHOICE_UNSET) {
        asking.tool_choice = shared->asking.tool_choice;
        asking.tool = shared->asking.tool;
    }
    if (asking.schema.size == 0)
        asking.schema = shared->asking.schema;
    if (asking.caching == SETTLE_CACHING_UNSET)
        asking.caching = shared->asking.caching;
    if (asking.caching == SETTLE_CACHING_UNSET)
        asking.caching = SETTLE_CACHING_SHORT;
    return asking;
}

bool
settings_want_checks(const struct settings *own, const struct settings *shared)
{
    return (own->checking != SETTLE_CHECKING_UNSET ? own->checking : shared->checking) !=
           SETTLE_CHECKING_OFF;
}
