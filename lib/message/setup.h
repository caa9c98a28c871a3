/* The system prompt and the tools, which a SETTLE_ROLE_SYSTEM record holds in that order. */
#ifndef MESSAGE_SETUP_H
#define MESSAGE_SETUP_H

#include "message/message.h"
#include "json/json.h"

/* A tool's `members` are Anthropic's, as the form of a tools file is. The others have only this. */
enum { TOOL_IS_STRICT = 1 << BLOCK_FORM_SHIFT };

struct setup {
    settle_str system;
    const settle_block *tools;
    size_t tool_count;
};

/* A view of a record; of NULL, an empty one. */
struct setup setup_of(const settle_message *record);

bool setup_equal(const struct setup *a, const struct setup *b);

/* A record that holds a copy; NULL, or one whose arena has failed, if memory runs out. */
settle_message *setup_record(const struct setup *setup);

/* Adds a tool from its name, description and strict. `schema` may be absent. NULL on failure. */
settle_block *setup_add_tool(settle_message *tools, struct json *declaration, struct json *schema);

/* Adds one that is declared as {name, description, input_schema}, with any further members. */
void setup_add_standard_tool(settle_message *tools, struct json *declaration);

#endif
