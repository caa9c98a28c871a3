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
read_text(struct importer *importer, struct json *block)
{
    import_sift_block(importer, block, NAMES("type", "text", "citations", "cache_control"));
    import_text(importer, json_get(block, "text"), block, NAMES("type", "text", "cache_control"));
}

static void
read_base64(struct importer *importer, struct json *block)
{
    struct json *source = json_get(block, "source");

    import_media(importer, import_decode(importer, json_get(source, "media_type")),
                 json_get(source, "data"), block, NAMES("type", "source", "cache_control"));
}

static void
read_image(struct importer *importer, struct json *block)
{
    import_sift_block(importer, block, NAMES("type", "source", "cache_control"));
    if (json_get(json_get(block, "source"), "data"))
        read_base64(importer, block);
    else
        import_image_url(importer, json_find(block, "/source/url"));
}

static void
read_pdf(struct importer *importer, struct json *block)
{
    import_sift_block(importer, block,
                      NAMES("type", "source", "title", "context", "citations", "cache_control"));
    read_base64(importer, block);
}

static void
read_part(struct importer *importer, struct json *block)
{
    struct json *type = json_get(block, "type"), *source = json_get(block, "source");

    if (json_is(type, "text"))
        read_text(importer, block);
    else if (json_is(type, "image") && (json_get(source, "data") || json_get(source, "url")))
        read_image(importer, block);
    else if (json_is(type, "document") && json_is(json_get(source, "type"), "base64"))
        read_pdf(importer, block);
    else if (json_is(type, "image") && !source)
        import_other(importer, block, type, PART_UNKNOWN);
    else
        import_other(importer, block, type,
                     part_standing_of(block,
                                      NAMES("image", "document", "search_result", "tool_reference",
                                            "container_upload", "mcp_tool_result"),
                                      NAMES("tool_use", "tool_result", "thinking",
                                            "redacted_thinking", "server_tool_use")));
}

static void
read_user_block(struct importer *importer, struct json *block)
{
    if (!json_is(json_get(block, "type"), "tool_result")) {
        read_part(importer, block);
        return;
    }
    import_sift_block(importer, block,
                      NAMES("type", "tool_use_id", "content", "is_error", "cache_control"));
    import_open_result(importer, json_get(block, "tool_use_id"), NULL,
                       json_has_type(json_get(block, "is_error"), JSON_TRUE));
    import_result_content(importer, json_get(block, "content"), read_part);
    import_close_result(importer);
}

static void
sift_answer_block(struct importer *importer, struct json *block)
{
    struct json *type = json_get(block, "type");

    if (json_is(type, "text"))
        import_sift_block(importer, block, NAMES("type", "text", "citations", "cache_control"));
    else if (json_is(type, "thinking"))
        import_sift_block(importer, block, NAMES("type", "thinking", "signature", "cache_control"));
    else if (json_is(type, "redacted_thinking"))
        import_sift_block(importer, block, NAMES("type", "data", "cache_control"));
    else if (json_is_any(type, NAMES("tool_use", "server_tool_use")))
        import_sift_block(
            importer, block,
            NAMES("type", "id", "name", "input", "caller", "toolset_name", "cache_control"));
}

static void
read_answer(struct importer *importer, struct json *content)
{
    import_check_content(importer, content);
    JSON_EACH (block, content)
        sift_answer_block(importer, block);
    anthropic_read_content(import_answer(importer), content);
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (!json_is_any(role, NAMES("user", "assistant", "system"))) {
        import_reject(importer, message);
        return;
    }
    /* Programs often append a whole response, whose other members are about that one request. */
    import_sift_message(importer, message,
                        NAMES("role", "content", "type", "id", "model", "usage", "stop_reason",
                              "stop_sequence", "stop_details", "context_management"));
    if (json_is(role, "assistant"))
        read_answer(importer, content);
    else if (json_is(role, "system"))
        import_system(importer, content);
    else
        import_content(importer, content, read_user_block);
}

static bool
knows_block(settle_str type)
{
    return str_ends(type, "_tool_use") || str_ends(type, "tool_result") ||
           str_is(type, "compaction") || str_is(type, "fallback") ||
           str_is(type, "container_upload") || str_is(type, "mcp_tool_listing") ||
           str_is(type, "connector_text");
}

const struct import_format anthropic_format = {recognises, read_settings, read_message,
                                               knows_block};
