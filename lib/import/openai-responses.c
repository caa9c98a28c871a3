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
read_attachment(struct importer *importer, struct json *part)
{
    if (json_has_text(json_get(part, "image_url")))
        import_image_url(importer, json_get(part, "image_url"));
    else
        import_other(importer, part,
                     has_other_type(part, NAMES("input_text", "output_text", "refusal")));
}

static void
read_prompt(struct importer *importer, struct json *content)
{
    if (!json_first(content, JSON_ARRAY))
        import_text(importer, content, NULL, NULL);
    JSON_EACH (part, content) {
        if (json_get(part, "text"))
            import_text(importer, json_get(part, "text"), NULL, NULL);
        else
            read_attachment(importer, part);
    }
}

static void
read_message(struct importer *importer, struct json *json)
{
    bool is_message = responses_kind_of(json) == ITEM_MESSAGE;
    struct json *role = is_message ? json_get(json, "role") : NULL, *type = json_get(json, "type");

    if (json_is(role, "user")) {
        read_prompt(importer, json_get(json, "content"));
    } else if (json_is_any(role, NAMES("system", "developer"))) {
        import_system(importer, json_get(json, "content"));
    } else if (responses_is_result(json)) {
        import_result(importer, json_get(json, "call_id"), NULL, json_get(json, "output"),
                      json_is(json_get(json, "status"), "failed"));
        JSON_EACH (part, json_get(json, "output"))
            if (json_get(part, "type") && !json_get(part, "text"))
                read_attachment(importer, part);
    } else if (json_is(role, "assistant") ||
               (!role && json_has_text(type) && !json_is(type, "item_reference"))) {
        struct draft *draft = import_answer(importer);
        struct item *item =
            draft->has_failed ? NULL : responses_add_item(draft, responses_type_of(json), json, -1);

        if (item)
            responses_finish_item(draft, item, json);
    } else {
        import_reject(importer, json);
    }
}

const struct import_format responses_format = {recognises, read_settings, read_message};
