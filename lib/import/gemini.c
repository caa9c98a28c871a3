#include "dialect/gemini/gemini.h"

#include "import/format.h"
#include "message/setup.h"

static bool
recognises(struct json *object)
{
    return json_get(object, "parts") || json_get(object, "contents");
}

/* OpenAPI's subset spells its types in capitals, which JSON Schema does not take. */
static void
lower_types(settle_message *tools, struct tool *tool)
{
    struct buf schema = {0};
    bool in_type = false;

    for (size_t i = 0; i < tool->schema.size; i++) {
        char c = tool->schema.data[i];

        in_type = c != '"' && (in_type || str_ends(str_prefix(tool->schema, i), "\"type\":\""));
        buf_add_char(&schema, (char)(in_type ? to_lower(c) : c));
    }
    tool->schema = arena_adopt(&tools->arena, &schema);
}

static void
read_declaration(struct importer *importer, struct json *declaration)
{
    struct json *schema = gemini_get(declaration, "parametersJsonSchema", "parameters_json_schema");
    struct tool *tool = setup_add_tool(import_tools(importer), declaration,
                                       schema ? schema : json_get(declaration, "parameters"));

    if (tool && !schema)
        lower_types(import_tools(importer), tool);
}

static void
read_settings(struct importer *importer, struct json *body)
{
    struct json *system = gemini_get(body, "systemInstruction", "system_instruction");

    import_system(importer,
                  json_has_type(system, JSON_STRING) ? system : json_get(system, "parts"));
    JSON_EACH (tool, json_get(body, "tools")) {
        struct json *declarations =
            gemini_get(tool, "functionDeclarations", "function_declarations");

        import_is_function(importer, declarations != NULL);
        JSON_EACH (declaration, declarations)
            if (import_is_function(importer, json_has_text(json_get(declaration, "name"))))
                read_declaration(importer, declaration);
    }
}

static void read_user_part(struct importer *importer, struct json *part);

static void
read_result(struct importer *importer, struct json *result)
{
    struct json *response = json_get(result, "response"), *key = json_first(response, JSON_OBJECT);
    /* Text has to be wrapped in an object. */
    bool is_wrapped = key && response->span == 3 && json_has_type(key + 1, JSON_STRING) &&
                      json_is_any(key, NAMES("output", "error", "result", "content"));

    import_result(importer, json_get(result, "id"), json_get(result, "name"),
                  is_wrapped ? key + 1 : response, is_wrapped && json_is(key, "error"));
    JSON_EACH (part, json_get(result, "parts"))
        if (!gemini_get(part, "functionResponse", "function_response"))
            read_user_part(importer, part);
}

static void
read_user_part(struct importer *importer, struct json *part)
{
    struct json *result = gemini_get(part, "functionResponse", "function_response");
    struct json *data = gemini_get(part, "inlineData", "inline_data"),
                *type = gemini_get(data, "mimeType", "mime_type");

    if (result)
        read_result(importer, result);
    else if (str_starts(json_body(type), "image"))
        import_image(importer, type, json_get(data, "data"));
    else if (json_get(part, "text") || !gemini_payload_key(part))
        import_text(importer, json_get(part, "text"), NULL, NULL);
    else
        import_other(importer, part, !gemini_get(part, "functionCall", "function_call"));
}

static void
read_message(struct importer *importer, struct json *content)
{
    struct json *role = json_get(content, "role"), *parts = json_get(content, "parts");

    if (json_is(role, "model")) {
        /* The official SDK records a content for each chunk, so neighbours make one answer. */
        struct draft *draft = import_answer(importer);

        JSON_EACH (part, parts)
            if (!draft->has_failed)
                gemini_read_part(draft, part);
    } else if (role ? !json_is_any(role, NAMES("user", "function", "tool")) : !parts) {
        import_reject(importer, content);
    } else {
        if (!json_first(parts, JSON_ARRAY))
            import_text(importer, NULL, NULL, NULL);
        JSON_EACH (part, parts)
            read_user_part(importer, part);
    }
}

const struct import_format gemini_format = {recognises, read_settings, read_message};
