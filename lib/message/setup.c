#include "message/setup.h"

#include "message/patch.h"
#include "json/write.h"

struct setup
setup_of(const settle_message *record)
{
    return record ? *record->setup : (struct setup){.system = STR("")};
}

static bool
tool_equal(const struct tool *a, const struct tool *b)
{
    return a->is_strict == b->is_strict && a->form == b->form && a->has_regex == b->has_regex &&
           str_equal(a->name, b->name) && str_equal(a->description, b->description) &&
           str_equal(a->schema, b->schema) && str_equal(a->members, b->members) &&
           str_equal(a->grammar, b->grammar);
}

bool
setup_equal(const struct setup *a, const struct setup *b)
{
    if (!str_equal(a->system, b->system) || a->tool_count != b->tool_count)
        return false;
    for (size_t i = 0; i < a->tool_count; i++)
        if (!tool_equal(&a->tools[i], &b->tools[i]))
            return false;
    return true;
}

size_t
setup_size(const struct setup *setup)
{
    size_t size = setup->system.size;

    for (size_t i = 0; i < setup->tool_count; i++) {
        const struct tool *tool = &setup->tools[i];

        size += FRAMING_BYTES + tool->name.size + tool->description.size + tool->schema.size +
                tool->members.size;
    }
    return size;
}

settle_message *
setup_record(const struct setup *setup)
{
    settle_message *record = message_new(SETTLE_ROLE_SYSTEM);
    struct arena *arena;

    if (!record)
        return NULL;
    arena = &record->arena;
    record->setup->system = arena_copy(arena, setup->system);
    for (size_t i = 0; i < setup->tool_count; i++) {
        const struct tool *tool = &setup->tools[i];
        struct tool *copy = message_add_tool(record);

        if (!copy)
            break;
        *copy = *tool;
        copy->name = arena_copy(arena, tool->name);
        copy->description = arena_copy(arena, tool->description);
        copy->schema = arena_copy(arena, tool->schema);
        copy->members = arena_copy(arena, tool->members);
        copy->grammar = arena_copy(arena, tool->grammar);
    }
    return record;
}

struct tool *
setup_add_tool(settle_message *record, struct json *declaration, struct json *schema)
{
    struct tool *tool = message_add_tool(record);
    struct buf compact = {0};

    if (!tool)
        return NULL;
    tool->name = json_copy_decoded(&record->arena, json_get(declaration, "name"));
    tool->description = json_copy_decoded(&record->arena, json_get(declaration, "description"));
    tool->is_strict = json_has_type(json_get(declaration, "strict"), JSON_TRUE);
    if (schema)
        json_write_compact(&compact, schema);
    else
        json_write(&compact, "{'type':'object','properties':{}}");
    tool->schema = arena_adopt(&record->arena, &compact);
    return tool;
}

void
setup_add_standard_tool(settle_message *record, struct json *declaration)
{
    struct tool *tool = setup_add_tool(record, declaration, json_get(declaration, "input_schema"));
    struct buf members = {0};

    if (!tool)
        return;
    json_write_members_except(&members, declaration,
                              NAMES("name", "description", "input_schema", "strict"));
    tool->members = arena_adopt(&record->arena, &members);
}

/* Where the tool goes as a function, its model can only be told of the grammar. */
static void
set_text_schema(struct arena *arena, struct tool *tool)
{
    struct buf schema = {0};

    json_write(&schema, "{'type':'object','properties':{'input':{'type':'string'");
    if (tool->grammar.size > 0)
        JSON_WRITE(&schema, "'description':'Text that matches this %e:\\n%e'",
                   tool->has_regex ? STR("regular expression") : STR("Lark grammar"),
                   tool->grammar);
    json_write(&schema, "}},'required':['input'],'additionalProperties':false}");
    tool->schema = arena_adopt(arena, &schema);
}

bool
setup_add_free_form_tool(settle_message *record, struct json *declaration)
{
    struct json *format = json_get(declaration, "format");
    struct json *grammar = json_get(format, "grammar") ? json_get(format, "grammar") : format;
    bool has_grammar = json_is(json_get(format, "type"), "grammar") &&
                       json_is_any(json_get(grammar, "syntax"), NAMES("lark", "regex")) &&
                       json_has_text(json_get(grammar, "definition"));
    struct tool *tool;

    if (format && !has_grammar && !json_is(json_get(format, "type"), "text"))
        return false;
    tool = setup_add_tool(record, declaration, NULL);
    if (!tool)
        return true;
    tool->form = INPUT_FREE_FORM;
    if (has_grammar) {
        tool->grammar = json_copy_decoded(&record->arena, json_get(grammar, "definition"));
        tool->has_regex = json_is(json_get(grammar, "syntax"), "regex");
    }
    set_text_schema(&record->arena, tool);
    return true;
}

void
setup_add_patch_tool(settle_message *record)
{
    struct tool *tool = message_add_tool(record);

    if (!tool)
        return;
    tool->name = STR(PATCH_TOOL_NAME);
    tool->description = STR(PATCH_TOOL_DESCRIPTION);
    tool->form = INPUT_PATCH;
    set_text_schema(&record->arena, tool);
}
