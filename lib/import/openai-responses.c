#include "dialect/openai-responses/responses.h"

#include "import/format.h"
#include "message/setup.h"

static bool
recognises(struct json *object)
{
    JSON_EACH (part, json_get(object, "content"))
        if (json_is_any(json_get(part, "type"), NAMES("input_text", "input_image", "output_text")))
            return true;
    return responses_kind_of(object) == ITEM_REASONING || responses_kind_of(object) == ITEM_CALL ||
           responses_is_result(object) || json_get(object, "input");
}

static void
read_tool(struct importer *importer, struct json *tool)
{
    struct json *type = json_get(tool, "type");
    bool has_name = json_has_text(json_get(tool, "name"));

    if (json_is(type, "apply_patch"))
        setup_add_patch_tool(import_tools(importer));
    else if (has_name && json_is(type, "custom"))
        import_is_function(importer, setup_add_free_form_tool(import_tools(importer), tool));
    else if (import_is_function(importer, has_name && json_is(type, "function")))
        setup_add_tool(import_tools(importer), tool, json_get(tool, "parameters"));
}

static void
read_settings(struct importer *importer, struct json *body)
{
    import_system(importer, json_get(body, "instructions"));
    JSON_EACH (tool, json_get(body, "tools"))
        read_tool(importer, tool);
}

static void
read_part(struct importer *importer, struct json *part)
{
    if (json_get(part, "text")) {
        import_sift_block(importer, part, NAMES("type", "text"));
        import_text(importer, json_get(part, "text"), NULL, NULL);
    } else if (json_has_text(json_get(part, "image_url"))) {
        import_sift_block(importer, part,
                          json_is(json_get(part, "detail"), "auto")
                              ? NAMES("type", "image_url", "detail")
                              : NAMES("type", "image_url"));
        import_image_url(importer, json_get(part, "image_url"));
    } else {
        import_other(importer, part, json_get(part, "type"),
                     part_standing_of(part, NAMES("input_image", "input_file", "input_audio"),
                                      NAMES("input_text", "output_text", "refusal")));
    }
}

static void
sift_item(struct importer *importer, struct json *item)
{
    enum item_kind kind = responses_kind_of(item);

    if (kind == ITEM_CALL)
        import_sift_block(importer, item,
                          NAMES("type", "id", "status", "call_id", "name", "namespace", "caller",
                                "arguments", "input", "operation"));
    if (kind == ITEM_REASONING)
        import_sift_block(importer, item,
                          NAMES("type", "id", "status", "summary", "content", "encrypted_content",
                                "format", "signature"));
    if (kind != ITEM_MESSAGE)
        return;
    import_check_content(importer, json_get(item, "content"));
    import_sift_message(importer, item, NAMES("type", "id", "status", "role", "content", "phase"));
    JSON_EACH (part, json_get(item, "content")) {
        if (json_is_any(json_get(part, "type"),
                        NAMES("output_text", "input_text", "text", "refusal")))
            import_sift_block(importer, part,
                              NAMES("type", "text", "refusal", "annotations", "logprobs"));
        else
            import_drop_part(importer, part);
    }
}

static void
read_item(struct importer *importer, struct json *json)
{
    struct draft *draft = import_answer(importer);
    struct item *item;

    sift_item(importer, json);
    item = draft->has_failed ? NULL : responses_add_item(draft, responses_type_of(json), json, -1);
    if (item)
        responses_finish_item(draft, item, json);
}

static void
read_result(struct importer *importer, struct json *item)
{
    import_sift_message(importer, item, NAMES("type", "id", "status", "call_id", "output"));
    import_open_result(importer, json_get(item, "call_id"), NULL,
                       json_is(json_get(item, "status"), "failed"));
    import_result_content(importer, json_get(item, "output"), read_part);
    import_close_result(importer);
}

static void
read_message(struct importer *importer, struct json *json)
{
    bool is_message = responses_kind_of(json) == ITEM_MESSAGE;
    struct json *role = is_message ? json_get(json, "role") : NULL, *type = json_get(json, "type");

    if (json_is_any(role, NAMES("user", "system", "developer")))
        import_sift_message(importer, json, NAMES("type", "id", "status", "role", "content"));
    if (json_is(role, "user"))
        import_content(importer, json_get(json, "content"), read_part);
    else if (json_is_any(role, NAMES("system", "developer")))
        import_system(importer, json_get(json, "content"));
    else if (responses_is_result(json))
        read_result(importer, json);
    else if (json_is(role, "assistant") ||
             (!role && json_has_text(type) && !json_is(type, "item_reference")))
        read_item(importer, json);
    else
        import_reject(importer, json);
}

/* Each tool that the server runs has an item for its call, and some have one for their output. */
static bool
knows_block(settle_str type)
{
    return str_ends(type, "_call") || str_ends(type, "_output") || str_starts(type, "mcp_") ||
           str_is(type, "compaction");
}

const struct import_format responses_format = {recognises, read_settings, read_message,
                                               knows_block};
