#include "config/tools.h"

#include "base/map.h"

static const char *
find_flaw(struct json *tool)
{
    struct json *description = json_get(tool, "description");

    if (!json_has_text(json_get(tool, "name")))
        return json_get(tool, "function")
                   ? "is in OpenAI's form, not {name, description, input_schema}"
                   : "has no name";
    if (description && description->type != JSON_STRING)
        return "has a description that is not a string";
    return json_has_type(json_get(tool, "input_schema"), JSON_OBJECT)
               ? NULL
               : "has no input_schema that is an object";
}

settle_status
tools_read(settle_message *tools, struct json *array, struct buf *error)
{
    const char *flaw = NULL;
    struct map names = {0};
    size_t number = 0;

    if (array->type != JSON_ARRAY) {
        buf_add_text(error, "it is not a JSON array");
        return SETTLE_ERR_INPUT;
    }
    JSON_EACH (tool, array) {
        number++;
        flaw = find_flaw(tool);
        if (!flaw && map_get(&names, json_body(json_get(tool, "name"))) != MAP_NONE)
            flaw = "has the name of an earlier one";
        if (flaw)
            break;
        map_set(&names, json_body(json_get(tool, "name")), number);
        setup_add_standard_tool(tools, tool);
    }
    tools->arena.failed |= names.failed;
    map_fini(&names);
    if (flaw)
        buf_printf(error, "tool %zu %s", number, flaw);
    return flaw ? SETTLE_ERR_INPUT : SETTLE_OK;
}
