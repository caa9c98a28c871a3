#include "dialect/openai-responses/responses.h"

#include "message/patch.h"
#include "plan/body.h"
#include "plan/forms.h"
#include "json/write.h"

#include <assert.h>

static void
write_function(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    json_write(out, "{'type':'function'");
    write_tool_title(out, plan, tool);
    JSON_WRITE(out, "'parameters':%r,'strict':%r}", tool->schema,
               tool->is_strict ? STR("true") : STR("false"));
}

static void
write_custom_tool(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    json_write(out, "{'type':'custom'");
    write_tool_title(out, plan, tool);
    if (tool->grammar.size == 0) {
        json_write(out, "'format':{'type':'text'}}");
        return;
    }
    json_write(out, "'format':{'type':'grammar'");
    write_grammar_members(out, tool);
    json_write(out, "}}");
}

void
responses_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        const struct tool *tool = &plan->setup.tools[i];
        enum input_form form = tool_wire_form(plan->target, tool);

        if (form == INPUT_JSON)
            write_function(out, plan, tool);
        else if (form == INPUT_FREE_FORM)
            write_custom_tool(out, plan, tool);
        else
            json_write(out, "{'type':'apply_patch'}");
    }
    json_write(out, "]");
}

static void
write_operation(struct buf *out, settle_str text)
{
    struct patch patch;

    patch_read(text, &patch);
    JSON_WRITE(out, "'status':'completed','operation':{'type':%s,'path':%s", patch.type,
               patch.path);
    if (patch_has_diff(&patch))
        JSON_WRITE(out, "'diff':%s", patch.diff);
    json_write(out, "}");
}

void
responses_write_call(struct buf *out, const struct block *block)
{
    const struct call *call = &block->call;

    JSON_WRITE(out, "{'type':%s%m,'call_id':%s", str_of(responses_call_types[call->form]),
               block->members, call->id);
    if (call->form == INPUT_JSON)
        JSON_WRITE(out, "'name':%s,'arguments':%s", call->name, call->input);
    else if (call->form == INPUT_FREE_FORM)
        JSON_WRITE(out, "'name':%s,'input':%s", call->name, call->input);
    else
        write_operation(out, call->input);
    JSON_WRITE(out, "%m}", block->wrapper);
}

void
responses_write_result(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'type':'%e_output','call_id':%s", str_of(responses_call_types[result->form]),
               result->call_id);
    if (result->form == INPUT_PATCH) {
        assert(result_is_text(result));
        JSON_WRITE(out, "'status':%s,'output':%s}",
                   result->is_error ? STR("failed") : STR("completed"), result->parts->prose.text);
        return;
    }
    json_write(out, "'output':");
    if (result_is_text(result)) {
        JSON_WRITE(out, "'%e%e'}", error_prefix(result), result->parts->prose.text);
        return;
    }
    json_write(out, "[");
    if (result->is_error)
        JSON_WRITE(out, "{'type':'input_text','text':%s}", error_prefix(result));
    responses_write_input(out, result->parts, result->part_count);
    json_write(out, "]}");
}
