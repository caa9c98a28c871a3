#include "dialect/bedrock/bedrock.h"

#include "import/format.h"
#include "message/setup.h"
#include "json/text.h"
#include "json/write.h"

/* The other dialects that have `messages` give each block a type. */
static bool
recognises(struct json *object)
{
    JSON_EACH (block, json_get(object, "content"))
        if (!json_get(block, "type") &&
            json_is_any(json_first(block, JSON_OBJECT),
                        NAMES("text", "toolUse", "toolResult", "reasoningContent", "image",
                              "document", "citationsContent", "guardContent")))
            return true;
    return json_get(object, "modelId") || json_get(object, "inferenceConfig") ||
           json_find(object, "/toolConfig/tools");
}

static void
read_system(struct importer *importer, struct json *blocks)
{
    JSON_EACH (block, blocks) {
        import_system(importer, json_get(block, "text"));
        import_system(importer, json_find(block, "/guardContent/text/text"));
    }
}

static void
read_settings(struct importer *importer, struct json *body)
{
    read_system(importer, json_get(body, "system"));
    JSON_EACH (tool, json_find(body, "/toolConfig/tools")) {
        struct json *spec = json_get(tool, "toolSpec");

        if (!json_get(tool, "cachePoint") &&
            import_is_function(importer, json_has_text(json_get(spec, "name"))))
            setup_add_tool(import_tools(importer), spec, json_find(spec, "/inputSchema/json"));
    }
}

/* Media in a bucket, a video and the like have no neutral view, and go back only to Converse. */
static void
read_attachment(struct importer *importer, struct json *block)
{
    struct json *image = json_get(block, "image"),
                *media = image ? image : json_get(block, "document");
    struct json *bytes = json_find(media, "/source/bytes");
    enum media_kind kind = image ? MEDIA_IMAGE : MEDIA_DOCUMENT;
    const char *type = bedrock_type_of(kind, json_body(json_get(media, "format")));

    if (type && json_has_type(bytes, JSON_STRING))
        import_media(importer, kind, str_of(type), bytes, media, NAMES("format", "source"));
    else
        import_other(importer, block,
                     json_first(block, JSON_OBJECT) && !json_get(block, "type") &&
                         !json_get(block, "toolUse") && !json_get(block, "toolResult") &&
                         !json_get(block, "reasoningContent"));
}

static void
read_result(struct importer *importer, struct json *result)
{
    struct json *parts = json_get(result, "content");
    struct buf text = {0}, compact = {0};

    JSON_EACH (part, parts) {
        buf_clear(&compact);
        if (json_get(part, "json"))
            json_write_compact(&compact, json_get(part, "json"));
        else
            json_add_decoded(&compact, json_get(part, "text"));
        buf_add_text(&text, text.size > 0 && compact.size > 0 ? "\n" : "");
        buf_add(&text, buf_str(&compact));
    }
    import_check_memory(importer, text.failed || compact.failed);
    import_result_text(importer, json_get(result, "toolUseId"), NULL, buf_str(&text),
                       json_is(json_get(result, "status"), "error"));
    JSON_EACH (part, parts)
        if (!json_get(part, "text") && !json_get(part, "json"))
            read_attachment(importer, part);
    buf_fini(&text);
    buf_fini(&compact);
}

static void
read_user_block(struct importer *importer, struct json *block)
{
    if (json_get(block, "text"))
        import_text(importer, json_get(block, "text"), NULL, NULL);
    else if (json_get(block, "toolResult"))
        read_result(importer, json_get(block, "toolResult"));
    else if (!json_get(block, "cachePoint"))
        read_attachment(importer, block);
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (!json_has_type(content, JSON_ARRAY) && json_has_text(role)) {
        import_fail(importer, SETTLE_ERR_INPUT, "a message's content is no array of blocks");
    } else if (json_is(role, "assistant")) {
        struct draft *draft = import_answer(importer);

        JSON_EACH (block, content)
            if (!draft->has_failed)
                bedrock_read_block(draft, block);
        import_end_answer(importer);
    } else if (json_is(role, "system")) {
        read_system(importer, content);
    } else if (!json_is(role, "user")) {
        import_reject(importer, message);
    } else {
        if (!json_first(content, JSON_ARRAY))
            import_text(importer, NULL, NULL, NULL);
        JSON_EACH (block, content)
            read_user_block(importer, block);
    }
}

const struct import_format bedrock_format = {recognises, read_settings, read_message};
