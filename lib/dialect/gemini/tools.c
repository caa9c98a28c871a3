#include "dialect/gemini/gemini.h"

#include "plan/body.h"
#include "json/write.h"

void
gemini_write_tools(struct buf *out, const struct plan *plan)
{
    json_write(out, "'tools':[{'functionDeclarations':[");
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        json_write(out, "{");
        write_tool_title(out, plan, &plan->setup.tools[i]);
        JSON_WRITE(out, "'parametersJsonSchema':%r}", plan->setup.tools[i].schema);
    }
    json_write(out, "]}]");
}
