#include "dialect/openai-chat/chat.h"

#include "plan/body.h"
#include "plan/forms.h"
#include "json/write.h"

static void
write_function(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    json_write(out, "{'type':'function','function':{");
    write_tool_title(out, plan, tool);
    JSON_WRITE(out, "'parameters':%r", tool->schema);
    if (tool->is_strict)
        json_write(out, "'strict':true");
    json_write(out, "}}");
}

static void
write_custom_tool(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    json_write(out, "{'type':'custom','custom':{");
    write_tool_title(out, plan, tool);
    if (tool->grammar.size == 0) {
        json_write(out, "'format':{'type':'text'}}}");
        return;
    }
    json_write(out, "'format':{'type':'grammar','grammar':{");
    write_grammar_members(out, tool);
    json_write(out, "}}}}");
}

void
chat_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        const struct tool *tool = &plan->setup.tools[i];

        if (tool_wire_form(plan->target, tool) == INPUT_JSON)
            write_function(out, plan, tool);
        else
            write_custom_tool(out, plan, tool);
    }
    json_write(out, "]");
}

void
chat_open_call(struct buf *out, const struct block *block)
{
    const struct call *call = &block->call;

    JSON_WRITE(out, "{'id':%s", call->id);
    if (call->form == INPUT_JSON)
        JSON_WRITE(out, "'type':'function','function':{'name':%s,'arguments':%s}", call->name,
                   call->input);
    else
        JSON_WRITE(out, "'type':'custom','custom':{'name':%s,'input':%s}", call->name, call->input);
    JSON_WRITE(out, "%m%m", block->members, block->wrapper);
}

void
chat_write_result(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'role':'tool','tool_call_id':%s,'content':'%e%e'}", result->call_id,
               error_prefix(result), result->parts->prose.text);
}
