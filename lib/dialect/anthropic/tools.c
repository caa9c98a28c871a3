#include "dialect/anthropic/anthropic.h"

#include "plan/body.h"
#include "json/write.h"

void
anthropic_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        const struct tool *tool = &plan->setup.tools[i];

        json_write(out, "{");
        write_tool_title(out, plan, tool);
        JSON_WRITE(out, "'input_schema':%r", tool->schema);
        JSON_WRITE(out, "%m%m}", tool->is_strict ? STR("\"strict\":true") : STR(""), tool->members);
    }
    json_write(out, "]");
}
