/* The items that are calls: of a function, of a custom tool, or of apply_patch. */
#include "dialect/openai-responses/responses.h"

#include "message/extras.h"
#include "message/free_form.h"
#include "message/patch.h"

const char *const responses_call_types[] = {[INPUT_JSON] = "function_call",
                                            [INPUT_FREE_FORM] = "custom_tool_call",
                                            [INPUT_PATCH] = "apply_patch_call"};

bool
responses_is_call(struct json *json, enum input_form *form)
{
    for (size_t i = 0; i < COUNT_OF(responses_call_types); i++) {
        if (json_is(json_get(json, "type"), responses_call_types[i])) {
            *form = (enum input_form)i;
            return true;
        }
    }
    return false;
}

bool
responses_is_result(struct json *json)
{
    return json_is_any(
        json_get(json, "type"),
        NAMES("function_call_output", "custom_tool_call_output", "apply_patch_call_output"));
}

/* Appends the lines before the diff. Returns false if the operation is not one that is known. */
static bool
add_patch_start(struct draft *draft, struct buf *out, struct json *operation, struct patch *patch)
{
    *patch = (struct patch){.type = draft_copy(draft, json_get(operation, "type")),
                            .path = draft_copy(draft, json_get(operation, "path"))};
    return patch_add_start(out, patch);
}

struct draft_block *
responses_open_call(struct draft *draft, struct json *json, enum input_form form)
{
    struct draft_block *call = draft_open_named(
        draft, SETTLE_BLOCK_CALL,
        form == INPUT_PATCH ? STR(PATCH_TOOL_NAME) : draft_copy(draft, json_get(json, "name")));
    struct buf start = {0};
    struct patch patch;

    call->form = form;
    if (form == INPUT_PATCH && add_patch_start(draft, &start, json_get(json, "operation"), &patch))
        free_form_append_text(draft, call, buf_str(&start));
    if (start.failed)
        draft_fail_memory(draft);
    buf_fini(&start);
    return call;
}

static struct draft_block *
finish_function(struct draft *draft, struct draft_block *call, struct json *json)
{
    struct json *arguments = json_get(json, "arguments");

    if (json_has_text(arguments))
        call = draft_replace(draft, call, arguments);
    else if (call->text.size == 0)
        draft_append_arguments(draft, call, arguments);
    extras_keep(draft, &call->wrapper, json, NAMES("type", "id", "call_id", "name", "arguments"));
    return call;
}

static struct draft_block *
finish_custom(struct draft *draft, struct draft_block *call, struct json *json)
{
    struct json *input = json_get(json, "input");
    struct buf text = {0};

    if (input && !json_has_type(input, JSON_STRING))
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL, "the input of a custom tool is not a string");
    json_add_decoded(&text, input);
    if (text.failed)
        draft_fail_memory(draft);
    if (text.size > 0)
        call = free_form_replace(draft, call, buf_str(&text));
    buf_fini(&text);
    extras_keep(draft, &call->wrapper, json, NAMES("type", "id", "call_id", "name", "input"));
    return call;
}

/* Where the finished item has no diff, its deltas stand. */
static settle_str
read_diff(struct draft *draft, struct buf *out, const struct draft_block *call, struct json *diff,
          settle_str start)
{
    bool has_start;

    if (json_has_text(diff)) {
        json_add_decoded(out, diff);
        return buf_str(out);
    }
    free_form_add_input(out, draft, buf_str(&call->text));
    has_start = str_equal(str_prefix(buf_str(out), start.size), start);
    return str_after(buf_str(out), has_start ? start.size : 0);
}

static struct draft_block *
finish_patch(struct draft *draft, struct draft_block *call, struct json *json)
{
    struct json *operation = json_get(json, "operation");
    struct buf text = {0}, diff = {0};
    struct patch patch;

    if (add_patch_start(draft, &text, operation, &patch))
        patch_add_rest(
            &text, patch_has_diff(&patch)
                       ? read_diff(draft, &diff, call, json_get(operation, "diff"), buf_str(&text))
                       : STR(""));
    else if (!json_is(json_get(json, "status"), "incomplete"))
        draft_fail(draft, SETTLE_FAULT_INVALID_CALL,
                   "an operation of apply_patch has an unknown type, or no path of one line");
    if (text.failed || diff.failed)
        draft_fail_memory(draft);
    call = free_form_replace(draft, call, buf_str(&text));
    call->name = STR(PATCH_TOOL_NAME);
    buf_fini(&text);
    buf_fini(&diff);
    extras_keep(draft, &call->wrapper, json, NAMES("type", "id", "call_id", "status", "operation"));
    return call;
}

struct draft_block *
responses_finish_call(struct draft *draft, struct draft_block *call, struct json *json)
{
    enum input_form form = call->form;

    if (responses_is_call(json, &form) && form != call->form) {
        call = draft_restart(draft, call);
        call->form = form;
    }
    if (json_has_text(json_get(json, "name")))
        call->name = draft_copy(draft, json_get(json, "name"));
    if (form == INPUT_JSON)
        call = finish_function(draft, call, json);
    else if (form == INPUT_FREE_FORM)
        call = finish_custom(draft, call, json);
    else
        call = finish_patch(draft, call, json);
    if (json_has_text(json_get(json, "call_id")))
        call->id = draft_copy(draft, json_get(json, "call_id"));
    extras_assign(draft, &call->own, "id", json_get(json, "id"));
    return call;
}
