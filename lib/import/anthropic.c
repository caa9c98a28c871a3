#include "dialect/anthropic/anthropic.h"

#include "import/format.h"
#include "message/setup.h"

static bool
recognises(struct json *object)
{
    JSON_EACH (block, json_get(object, "content"))
        if (json_is_any(json_get(block, "type"),
                        NAMES("tool_use", "tool_result", "redacted_thinking", "image", "document",
                              "server_tool_use")) ||
            json_has_type(json_get(block, "thinking"), JSON_STRING))
            return true;
    /* Converse has a system prompt too, in blocks that have no type. */
    return json_has_type(json_get(object, "system"), JSON_STRING) ||
           json_find(object, "/system/0/type") || json_find(object, "/tools/0/input_schema");
}

static void
read_settings(struct importer *importer, struct json *body)
{
    import_system(importer, json_get(body, "system"));
    JSON_EACH (tool, json_get(body, "tools"))
        if (import_is_function(importer, json_has_text(json_get(tool, "name")) &&
                                             json_get(tool, "input_schema")))
            setup_add_standard_tool(import_tools(importer), tool);
}

static void
read_attachment(struct importer *importer, struct json *block)
{
    struct json *source =
        json_is(json_get(block, "type"), "image") ? json_get(block, "source") : NULL;

    if (json_has_text(json_get(source, "media_type")))
        import_image(importer, json_get(source, "media_type"), json_get(source, "data"));
    else if (json_has_text(json_get(source, "url")))
        import_image_url(importer, json_get(source, "url"));
    else
        import_other(importer, block,
                     has_other_type(block, NAMES("text", "tool_use", "tool_result", "thinking",
                                                 "redacted_thinking", "server_tool_use")));
}

static void
read_user_block(struct importer *importer, struct json *block)
{
    struct json *type = json_get(block, "type"), *content = json_get(block, "content");

    if (json_is(type, "text")) {
        import_text(importer, json_get(block, "text"), block,
                    NAMES("type", "text", "cache_control"));
    } else if (json_is(type, "tool_result")) {
        import_result(importer, json_get(block, "tool_use_id"), NULL, content,
                      json_has_type(json_get(block, "is_error"), JSON_TRUE));
        JSON_EACH (part, content)
            if (json_get(part, "type") && !json_get(part, "text"))
                read_attachment(importer, part);
    } else {
        read_attachment(importer, block);
    }
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (json_is(role, "assistant")) {
        anthropic_read_content(import_answer(importer), content);
        import_end_answer(importer);
    } else if (json_is(role, "system")) {
        import_system(importer, content);
    } else if (!json_is(role, "user")) {
        import_reject(importer, message);
    } else if (!json_first(content, JSON_ARRAY)) {
        import_text(importer, content, NULL, NULL);
    } else {
        JSON_EACH (block, content)
            read_user_block(importer, block);
    }
}

const struct import_format anthropic_format = {recognises, read_settings, read_message};
