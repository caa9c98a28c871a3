#include "dialect/bedrock/bedrock.h"

#include "plan/body.h"
#include "json/write.h"

static void
write_tool(struct buf *out, const struct plan *plan, const struct tool *tool)
{
    json_write(out, "{'toolSpec':{");
    write_tool_title(out, plan, tool);
    JSON_WRITE(out, "'inputSchema':{'json':%r}%m}}", tool->schema,
               tool->is_strict ? STR("\"strict\":true") : STR(""));
    if (plan->caching.has_marks)
        bedrock_write_cache_point(out, tool->members);
}

/* The default needs no choice, and some models reject any. */
void
bedrock_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'toolConfig':{'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++)
        write_tool(out, plan, &plan->setup.tools[i]);
    json_write(out, "]");
    if (plan->demands.tool_choice == SETTLE_TOOL_CHOICE_NAMED)
        JSON_WRITE(out, "'toolChoice':{'tool':{'name':%s}}", plan->demands.tool_name);
    else if (plan->demands.tool_choice == SETTLE_TOOL_CHOICE_REQUIRED)
        json_write(out, "'toolChoice':{'any':{}}");
    json_write(out, "}");
}
