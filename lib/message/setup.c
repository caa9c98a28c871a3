#include "message/setup.h"

#include "json/write.h"

struct setup
setup_of(const settle_message *record)
{
    struct setup setup = {.system = STR("")};

    if (!record || record->block_count == 0)
        return setup;
    setup.tools = record->blocks;
    setup.tool_count = record->block_count;
    if (setup.tools->kind == SETTLE_BLOCK_TEXT) {
        setup.system = setup.tools++->text;
        setup.tool_count--;
    }
    return setup;
}

bool
setup_equal(const struct setup *a, const struct setup *b)
{
    if (!str_equal(a->system, b->system) || a->tool_count != b->tool_count)
        return false;
    for (size_t i = 0; i < a->tool_count; i++) {
        const settle_block *one = &a->tools[i], *other = &b->tools[i];

        if (one->flags != other->flags || !str_equal(one->name, other->name) ||
            !str_equal(one->text, other->text) || !str_equal(one->members, other->members) ||
            !str_equal(one->outer, other->outer))
            return false;
    }
    return true;
}

settle_message *
setup_record(const struct setup *setup)
{
    settle_message *record = message_new(SETTLE_ROLE_SYSTEM);

    if (record && setup->system.size > 0)
        message_add_text(record, SETTLE_BLOCK_TEXT, setup->system);
    for (size_t i = 0; record && i < setup->tool_count; i++)
        message_add_copy(record, &setup->tools[i]);
    return record;
}

settle_block *
setup_add_tool(settle_message *tools, struct json *declaration, struct json *schema)
{
    settle_block *tool = message_add(tools, SETTLE_BLOCK_TOOL);
    struct buf compact = {0};

    if (!tool)
        return NULL;
    tool->name = json_copy_decoded(&tools->arena, json_get(declaration, "name"));
    tool->text = json_copy_decoded(&tools->arena, json_get(declaration, "description"));
    tool->flags = json_has_type(json_get(declaration, "strict"), JSON_TRUE) ? TOOL_IS_STRICT : 0;
    if (schema)
        json_write_compact(&compact, schema);
    else
        json_write(&compact, "{'type':'object','properties':{}}");
    tool->outer = arena_adopt(&tools->arena, &compact);
    return tool;
}

void
setup_add_standard_tool(settle_message *tools, struct json *declaration)
{
    settle_block *tool = setup_add_tool(tools, declaration, json_get(declaration, "input_schema"));
    struct buf members = {0};

    if (!tool)
        return;
    json_write_members_except(&members, declaration,
                              NAMES("name", "description", "input_schema", "strict"));
    tool->members = arena_adopt(&tools->arena, &members);
}
