#include "dialect/bedrock/bedrock.h"

#include "import/format.h"
#include "message/setup.h"

#include <inttypes.h>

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

static bool
knows_block(settle_str type)
{
    static const char *const names[] = {
        "image",      "document",         "video",        "audio",       "toolUse",
        "toolResult", "citationsContent", "guardContent", "searchResult"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_is(type, names[i]))
            return true;
    return false;
}

static enum part_standing
standing_of(struct json *block)
{
    struct json *key = json_first(block, JSON_OBJECT);

    /* A block has exactly one member. */
    if (!key || json_next(block, key + 1) ||
        json_is_any(key, NAMES("type", "toolUse", "toolResult", "reasoningContent")))
        return PART_MISPLACED;
    return knows_block(json_body(key)) ? PART_PROVIDERS : PART_UNKNOWN;
}

/* Media in a bucket, a video and the like have no neutral view, and go back only to Converse. */
static void
read_part(struct importer *importer, struct json *block)
{
    struct json *image = json_get(block, "image"),
                *media = image ? image : json_get(block, "document");
    struct json *bytes = json_find(media, "/source/bytes");
    const char *type =
        bedrock_type_of(image ? MEDIA_IMAGE : MEDIA_DOCUMENT, json_body(json_get(media, "format")));

    if (json_get(block, "text")) {
        import_sift_block(importer, block, NAMES("text"));
        import_text(importer, json_get(block, "text"), NULL, NULL);
    } else if (type && json_has_type(bytes, JSON_STRING)) {
        import_sift_block(importer, media,
                          image ? NAMES("format", "source")
                                : NAMES("format", "source", "name", "context", "citations"));
        import_media(importer, str_of(type), bytes, media, NAMES("format", "source"));
    } else if (!json_get(block, "cachePoint")) {
        import_other(importer, block, json_first(block, JSON_OBJECT), standing_of(block));
    }
}

static void
read_result(struct importer *importer, struct json *result)
{
    import_sift_block(importer, result, NAMES("toolUseId", "content", "status"));
    import_open_result(importer, json_get(result, "toolUseId"), NULL,
                       json_is(json_get(result, "status"), "error"));
    JSON_EACH (part, json_get(result, "content")) {
        if (json_get(part, "json"))
            import_result_content(importer, json_get(part, "json"), NULL);
        else
            read_part(importer, part);
    }
    if (!json_has_type(json_get(result, "content"), JSON_ARRAY))
        import_result_content(importer, json_get(result, "content"), NULL);
    import_close_result(importer);
}

static void
read_user_block(struct importer *importer, struct json *block)
{
    if (json_get(block, "toolResult"))
        read_result(importer, json_get(block, "toolResult"));
    else
        read_part(importer, block);
}

static void
read_answer(struct importer *importer, struct json *content)
{
    struct draft *draft = import_answer(importer);

    JSON_EACH (block, content) {
        if (!json_has_type(block, JSON_OBJECT))
            import_drop_part(importer, block);
        if (!draft->has_failed)
            bedrock_read_block(draft, block);
    }
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (!json_is_any(role, NAMES("user", "assistant", "system"))) {
        import_reject(importer, message);
        return;
    }
    import_sift_message(importer, message, NAMES("role", "content"));
    if (!json_has_type(content, JSON_ARRAY))
        import_fail(importer, SETTLE_ERR_INPUT,
                    "element %" PRId64 " has no array of blocks as its content",
                    import_index(importer));
    else if (json_is(role, "assistant"))
        read_answer(importer, content);
    else if (json_is(role, "system"))
        read_system(importer, content);
    else
        import_content(importer, content, read_user_block);
}

const struct import_format bedrock_format = {recognises, read_settings, read_message, knows_block};
