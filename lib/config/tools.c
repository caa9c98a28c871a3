#include "config/tools.h"

#include "base/map.h"
#include "message/seal.h"
#include "json/write.h"

/* Where OpenAI, MCP and Google have the schema. Anthropic's spelling is read apart. */
static const char *const schema_names[] = {"parameters", "inputSchema", "parametersJsonSchema"};

static struct json *
find_schema(struct json *declaration)
{
    struct json *schema = NULL;

    for (size_t i = 0; !schema && i < COUNT_OF(schema_names); i++)
        schema = json_get(declaration, schema_names[i]);
    return schema;
}

/* A schema under a misspelt name must not make a function without parameters. */
static bool
has_stray_object(struct json *declaration)
{
    JSON_EACH_MEMBER (key, declaration)
        if (json_has_type(key + 1, JSON_OBJECT) &&
            !json_is_any(key, NAMES("annotations", "outputSchema", "output_schema", "execution",
                                    "_meta", "cache_control")))
            return true;
    return false;
}

/* OpenAI takes a schema that leaves its type unsaid, and Anthropic does not. */
static void
state_type(struct arena *arena, struct tool *tool, struct json *schema)
{
    struct buf typed = {0};

    if (!tool || !schema || json_find(schema, "/type"))
        return;
    JSON_WRITE(&typed, "{'type':'object'%m}",
               (settle_str){tool->schema.data + 1, MAX(tool->schema.size, 2) - 2});
    tool->schema = arena_adopt(arena, &typed);
}

/* The functions that add a tool give its flaw, or NULL. */
static const char *
add_function(settle_message *tools, struct json *declaration)
{
    struct json *schema = find_schema(declaration);

    if (schema && schema->type != JSON_OBJECT)
        return "has a schema that is not an object";
    if (!schema && has_stray_object(declaration))
        return "has no input_schema, parameters or inputSchema, but another object";
    state_type(&tools->arena, setup_add_tool(tools, declaration, schema), schema);
    return NULL;
}

static const char *
add_free_form(settle_message *tools, struct json *declaration)
{
    if (find_schema(declaration))
        return "is free-form, but has a schema";
    return setup_add_free_form_tool(tools, declaration)
               ? NULL
               : "has a format that is neither text, nor a grammar with a definition and the "
                 "syntax lark or regex";
}

/* Chat Completions nests a declaration under the name of its type. */
static struct json *
unnest(struct json *tool)
{
    if (json_has_type(json_get(tool, "function"), JSON_OBJECT))
        return json_get(tool, "function");
    return json_has_type(json_get(tool, "custom"), JSON_OBJECT) ? json_get(tool, "custom") : tool;
}

static const char *
add_tool(settle_message *tools, struct json *tool)
{
    struct json *declaration = json_get(tool, "name") ? tool : unnest(tool);
    struct json *type = json_get(tool, "type"), *description = json_get(declaration, "description");
    struct json *standard_schema = json_get(declaration, "input_schema");

    if (json_is(type, "apply_patch")) {
        setup_add_patch_tool(tools);
        return NULL;
    }
    if (type && !standard_schema && !json_is_any(type, NAMES("function", "custom")))
        return "has a type that is not function, custom or apply_patch; a provider's own tools go "
               "in the parameters";
    if (!json_has_text(json_get(declaration, "name")))
        return "has no name";
    if (description && description->type != JSON_STRING)
        return "has a description that is not a string";
    if (standard_schema && standard_schema->type != JSON_OBJECT)
        return "has no input_schema that is an object";
    if (standard_schema) {
        setup_add_standard_tool(tools, declaration);
        return NULL;
    }
    if (json_is(type, "custom") || declaration == json_get(tool, "custom") ||
        json_get(declaration, "format"))
        return add_free_form(tools, declaration);
    return add_function(tools, declaration);
}

/* Checks the name of the tool that was added last, and adds it to `names`. */
static const char *
note_name(const struct setup *setup, struct map *names)
{
    settle_str name = setup->tools[setup->tool_count - 1].name;

    if (!is_usable_name(name))
        return "has a NUL in its name";
    if (map_get(names, name) != MAP_NONE)
        return "has the name of an earlier one";
    map_set(names, name, 0);
    return NULL;
}

/* MCP lists tools in an object, which a saved response has as its result. */
static struct json *
find_list(struct json *root)
{
    if (root->type == JSON_ARRAY)
        return root;
    return json_get(json_get(root, "result") ? json_get(root, "result") : root, "tools");
}

settle_status
tools_read(settle_message *tools, struct json *root, struct buf *error)
{
    struct json *list = find_list(root);
    const char *flaw = NULL;
    struct map names = {0};
    size_t number = 0;

    if (!json_has_type(list, JSON_ARRAY)) {
        buf_add_text(error, "it is not a JSON array, nor an object with one as its \"tools\"");
        return SETTLE_ERR_INPUT;
    }
    JSON_EACH (tool, list) {
        number++;
        flaw = add_tool(tools, tool);
        if (!flaw && !tools->arena.failed)
            flaw = note_name(tools->setup, &names);
        if (flaw)
            break;
    }
    tools->arena.failed |= names.failed;
    map_fini(&names);
    if (flaw)
        buf_printf(error, "tool %zu %s", number, flaw);
    return flaw ? SETTLE_ERR_INPUT : SETTLE_OK;
}
