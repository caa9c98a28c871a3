#include "message/setup.h"

#include "json/write.h"

struct setup
setup_of(const settle_message *record)
{
    return record ? *record->setup : (struct setup){.system = STR("")};
}

bool
setup_equal(const struct setup *a, const struct setup *b)
{
    if (!str_equal(a->system, b->system) || a->tool_count != b->tool_count)
        return false;
    for (size_t i = 0; i < a->tool_count; i++) {
        const struct tool *one = &a->tools[i], *other = &b->tools[i];

        if (one->is_strict != other->is_strict || !str_equal(one->name, other->name) ||
            !str_equal(one->description, other->description) ||
            !str_equal(one->schema, other->schema) || !str_equal(one->members, other->members))
            return false;
    }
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

        if (copy)
            *copy = (struct tool){arena_copy(arena, tool->name),
                                  arena_copy(arena, tool->description),
                                  arena_copy(arena, tool->schema),
                                  arena_copy(arena, tool->members), tool->is_strict};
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
