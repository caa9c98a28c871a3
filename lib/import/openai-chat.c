#include "dialect/openai-chat/chat.h"

#include "import/format.h"
#include "message/setup.h"

static bool
recognises(struct json *object)
{
    JSON_EACH (part, json_get(object, "content"))
        if (json_is(json_get(part, "type"), "image_url") ||
            json_has_type(json_get(part, "thinking"), JSON_ARRAY))
            return true;
    JSON_EACH_MEMBER (key, object)
        if (json_is_any(key, NAMES("tool_calls", "tool_call_id", "function_call",
                                   "reasoning_content", "reasoning_details", "stream_options")))
            return true;
    return json_find(object, "/tools/0/function") || json_find(object, "/tools/0/custom") ||
           (json_get(object, "role") && json_has_text(json_get(object, "reasoning")));
}

static void
read_settings(struct importer *importer, struct json *body)
{
    JSON_EACH (tool, json_get(body, "tools")) {
        struct json *function = json_get(tool, "function"), *custom = json_get(tool, "custom");

        if (json_has_text(json_get(custom, "name")))
            import_is_function(importer, setup_add_free_form_tool(import_tools(importer), custom));
        else if (import_is_function(importer, json_has_text(json_get(function, "name"))))
            setup_add_tool(import_tools(importer), function, json_get(function, "parameters"));
    }
}

static void
read_part(struct importer *importer, struct json *part)
{
    struct json *type = json_get(part, "type"), *image = json_get(part, "image_url");
    struct json *url = json_has_type(image, JSON_STRING) ? image : json_get(image, "url");

    if (json_is(type, "text")) {
        import_sift_block(importer, part, NAMES("type", "text", "cache_control"));
        import_text(importer, json_get(part, "text"), NULL, NULL);
    } else if (json_has_text(url)) {
        if (!json_is(json_get(image, "detail"), "auto"))
            import_sift_block(importer, image, NAMES("url"));
        import_image_url(importer, url);
    } else {
        import_other(importer, part, type,
                     part_standing_of(part, NAMES("file", "input_audio", "video_url", "audio_url"),
                                      NAMES("thinking", "refusal")));
    }
}

static void
sift_answer(struct importer *importer, struct json *message)
{
    import_check_content(importer, json_get(message, "content"));
    import_sift_message(importer, message,
                        NAMES("role", "content", "refusal", "tool_calls", "function_call", "images",
                              "reasoning", "reasoning_content", "reasoning_text",
                              "reasoning_details", "thinking_blocks", "annotations",
                              "executed_tools"));
    JSON_EACH (part, json_get(message, "content")) {
        if (json_is_any(json_get(part, "type"), NAMES("text", "refusal", "thinking")))
            import_sift_block(importer, part,
                              NAMES("type", "text", "refusal", "thinking", "cache_control"));
        else
            import_drop_part(importer, part);
    }
    JSON_EACH (call, json_get(message, "tool_calls")) {
        import_sift_block(importer, call,
                          NAMES("index", "id", "type", "function", "custom", "extra_content"));
        import_sift_block(importer, json_get(call, "function"), NAMES("name", "arguments"));
    }
}

static void
read_answer(struct importer *importer, struct json *message)
{
    struct draft *draft = import_answer(importer);
    const struct chat_state *state = draft->state;

    sift_answer(importer, message);
    if (draft->has_failed)
        return;
    /* An answer is sent as one string, in which the texts of two messages would run together. */
    if (state->prose && state->prose->kind == SETTLE_BLOCK_TEXT &&
        json_has_text(json_get(message, "content")))
        draft_append_text(draft, state->prose, STR("\n\n"));
    chat_read_delta(draft, message, true);
}

static void
read_result(struct importer *importer, struct json *message)
{
    import_sift_message(importer, message, NAMES("role", "content", "tool_call_id", "name"));
    import_open_result(importer, json_get(message, "tool_call_id"), json_get(message, "name"),
                       false);
    import_result_content(importer, json_get(message, "content"), read_part);
    import_close_result(importer);
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (json_is(role, "assistant")) {
        read_answer(importer, message);
    } else if (json_is(role, "user")) {
        import_sift_message(importer, message, NAMES("role", "content"));
        import_content(importer, content, read_part);
    } else if (json_is_any(role, NAMES("tool", "function"))) {
        read_result(importer, message);
    } else if (json_is_any(role, NAMES("system", "developer"))) {
        import_sift_message(importer, message, NAMES("role", "content"));
        import_system(importer, content);
    } else {
        import_reject(importer, message);
    }
}

static bool
knows_block(settle_str type)
{
    return str_is(type, "image_url");
}

const struct import_format chat_format = {recognises, read_settings, read_message, knows_block};
