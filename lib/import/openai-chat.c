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
read_prompt(struct importer *importer, struct json *content)
{
    if (!json_first(content, JSON_ARRAY))
        import_text(importer, content, NULL, NULL);
    JSON_EACH (part, content) {
        if (json_is(json_get(part, "type"), "text"))
            import_text(importer, json_get(part, "text"), NULL, NULL);
        else if (json_has_text(json_find(part, "/image_url/url")))
            import_image_url(importer, json_find(part, "/image_url/url"));
        else
            import_other(importer, part, has_other_type(part, NAMES("thinking", "refusal")));
    }
}

static void
read_message(struct importer *importer, struct json *message)
{
    struct json *role = json_get(message, "role"), *content = json_get(message, "content");

    if (json_is(role, "assistant")) {
        struct draft *draft = import_answer(importer);

        if (!draft->has_failed)
            chat_read_delta(draft, message, true);
        import_end_answer(importer);
    } else if (json_is(role, "user")) {
        read_prompt(importer, content);
    } else if (json_is_any(role, NAMES("tool", "function"))) {
        import_result(importer, json_get(message, "tool_call_id"), json_get(message, "name"),
                      content, false);
    } else if (json_is_any(role, NAMES("system", "developer"))) {
        import_system(importer, content);
    } else {
        import_reject(importer, message);
    }
}

const struct import_format chat_format = {recognises, read_settings, read_message};
