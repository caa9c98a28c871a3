#include "dialect/openai-responses/responses.h"

#include "plan/body.h"
#include "json/write.h"

void
responses_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{'type':'function'");
        write_tool_members(out, &plan->setup.tools[i], STR("parameters"));
        json_write(out, plan->setup.tools[i].is_strict ? "'strict':true}" : "'strict':false}");
    }
    json_write(out, "]");
}

void
responses_write_call(struct buf *out, const struct block *block)
{
    JSON_WRITE(out, "{'type':'function_call'%m,'call_id':%s,'name':%s,'arguments':", block->members,
               block->call.id, block->call.name);
    write_arguments_string(out, &block->call);
    JSON_WRITE(out, "%m}", block->wrapper);
}

void
responses_write_result(struct buf *out, const struct result *result)
{
    JSON_WRITE(out, "{'type':'function_call_output','call_id':%s,'output':", result->call_id);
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
