#include "dialect/gemini/gemini.h"

#include "import/format.h"
#include "message/setup.h"

#include <inttypes.h>

static bool
recognises(struct json *object)
{
    return json_get(object, "parts") || json_get(object, "contents");
}

static void
lower_type(char *copy, const struct json *root, struct json *type)
{
    char *name = copy + (type->at - root->at);

    for (size_t i = 0; i < type->size; i++)
        name[i] = (char)to_lower(name[i]);
}

/*
 * `copy` has the text of `root`. Only schemas are entered, since a default may have a "type" too.
 */
static void
lower_types_in(char *copy, const struct json *root, struct json *schema)
{
    if (json_has_text(json_get(schema, "type")))
        lower_type(copy, root, json_get(schema, "type"));
    JSON_EACH_MEMBER (key, schema) {
        if (json_is_any(key, NAMES("items", "additionalProperties", "additional_properties")))
            lower_types_in(copy, root, key + 1);
        if (json_is_any(key, NAMES("anyOf", "any_of", "oneOf", "allOf", "prefixItems")))
            JSON_EACH (inner, key + 1)
                lower_types_in(copy, root, inner);
        if (json_is_any(key, NAMES("properties", "defs", "$defs")))
            JSON_EACH_MEMBER (name, key + 1)
                lower_types_in(copy, root, name + 1);
    }
}

/* OpenAPI's subset spells its types in capitals, which JSON Schema does not take. */
static void
lower_types(settle_message *tools, struct tool *tool)
{
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    struct buf copy = {0};
    struct json *root;

    buf_add(&copy, tool->schema);
    copy.failed |= json_parse(&tape, tool->schema, &root) != SETTLE_OK;
    if (copy.data && !copy.failed)
        lower_types_in(copy.data, root, root);
    tool->schema = arena_adopt(&tools->arena, &copy);
    json_tape_fini(&tape);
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

#define PAYLOAD_NAMES                                                                            \
    "inlineData", "inline_data", "fileData", "file_data", "executableCode", "executable_code",   \
        "codeExecutionResult", "code_execution_result", "toolCall", "tool_call", "toolResponse", \
        "tool_response"
#define SIGNATURE_NAMES "thoughtSignature", "thought_signature"

static bool
knows_block(settle_str type)
{
    static const char *const names[] = {PAYLOAD_NAMES};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(type, names[i]))
            return true;
    return false;
}

/* A part has no type, so it is named by the member that holds its content. */
static struct json *
name_of(struct json *part)
{
    JSON_EACH_MEMBER (key, part)
        if (key[1].type != JSON_NULL && json_is_any(key, NAMES(PAYLOAD_NAMES)))
            return key;
    return gemini_payload_key(part);
}

static void
read_part(struct importer *importer, struct json *part)
{
    struct json *data = gemini_get(part, "inlineData", "inline_data"),
                *type = gemini_get(data, "mimeType", "mime_type"), *name = name_of(part);

    if (str_starts(json_body(type), "image") || json_is(type, "application/pdf")) {
        import_sift_block(importer, part, NAMES("inlineData", "inline_data"));
        import_sift_block(importer, data, NAMES("mimeType", "mime_type", "data"));
        import_media(importer, import_decode(importer, type), json_get(data, "data"), NULL, NULL);
    } else if (json_has_type(part, JSON_STRING)) {
        import_text(importer, part, NULL, NULL);
    } else if (json_get(part, "text") || !name) {
        import_sift_block(importer, part, NAMES("text"));
        import_text(importer, json_get(part, "text"), NULL, NULL);
    } else if (gemini_get(part, "functionCall", "function_call")) {
        import_other(importer, part, name, PART_MISPLACED);
    } else {
        import_other(importer, part, name,
                     knows_block(json_body(name)) ? PART_PROVIDERS : PART_UNKNOWN);
    }
}

static void
read_result(struct importer *importer, struct json *result)
{
    struct json *response = json_get(result, "response"), *key = json_first(response, JSON_OBJECT);
    /* Text has to be wrapped in an object. */
    bool is_wrapped = key && response->span == 3 && json_has_type(key + 1, JSON_STRING) &&
                      json_is_any(key, NAMES("output", "error", "result", "content"));
    struct json *content = is_wrapped ? key + 1 : response;

    import_sift_block(importer, result, NAMES("id", "name", "response", "parts"));
    import_open_result(importer, json_get(result, "id"), json_get(result, "name"),
                       is_wrapped && json_is(key, "error"));
    if (content && !json_is(content, ""))
        import_result_content(importer, content, NULL);
    JSON_EACH (part, json_get(result, "parts"))
        read_part(importer, part);
    import_close_result(importer);
}

static void
read_user_part(struct importer *importer, struct json *part)
{
    struct json *result = gemini_get(part, "functionResponse", "function_response");

    if (result)
        read_result(importer, result);
    else
        read_part(importer, part);
}

/* The official SDK records a content for each chunk, so neighbours make one answer. */
static void
read_answer(struct importer *importer, struct json *parts)
{
    struct draft *draft = import_answer(importer);

    if (json_has_type(parts, JSON_OBJECT) || json_has_type(parts, JSON_STRING))
        import_fail(importer, SETTLE_ERR_INPUT, "element %" PRId64 " has parts that are no list",
                    import_index(importer));
    JSON_EACH (part, parts) {
        if (!json_has_type(part, JSON_OBJECT))
            import_fail(importer, SETTLE_ERR_INPUT,
                        "element %" PRId64 " has a part that is no object", import_index(importer));
        if (json_get(part, "text") || gemini_get(part, "functionCall", "function_call"))
            import_sift_block(
                importer, part,
                NAMES("text", "thought", "functionCall", "function_call", SIGNATURE_NAMES));
        if (!draft->has_failed)
            gemini_read_part(draft, part);
    }
}

static void
read_message(struct importer *importer, struct json *content)
{
    struct json *role = json_get(content, "role"), *parts = json_get(content, "parts");

    if (role ? !json_is_any(role, NAMES("model", "user", "function", "tool")) : !parts) {
        import_reject(importer, content);
        return;
    }
    import_sift_message(importer, content, NAMES("role", "parts"));
    if (json_is(role, "model"))
        read_answer(importer, parts);
    else
        import_content(importer, parts, read_user_part);
}

const struct import_format gemini_format = {recognises, read_settings, read_message, knows_block};
