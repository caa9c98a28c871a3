/* Making and comparing setups: the system prompt and the tools. */
#ifndef MESSAGE_SETUP_H
#define MESSAGE_SETUP_H

#include "message/message.h"
#include "json/json.h"

/* What a SETTLE_ROLE_SYSTEM record holds; of NULL, an empty setup. */
struct setup setup_of(const settle_message *record);

static inline bool
setup_is_empty(const struct setup *setup)
{
    return setup->system.size == 0 && setup->tool_count == 0;
}

bool setup_equal(const struct setup *a, const struct setup *b);

/* About how many bytes it takes in a request. */
size_t setup_size(const struct setup *setup);

/* A record that holds a copy; NULL, or one whose arena has failed, if memory runs out. */
settle_message *setup_record(const struct setup *setup);

/* Adds a tool from its name, description and strict. `schema` may be absent. NULL on failure. */
struct tool *setup_add_tool(settle_message *record, struct json *declaration, struct json *schema);

/* Adds one that is declared as {name, description, input_schema}, with any further members. */
void setup_add_standard_tool(settle_message *record, struct json *declaration);

/* Adds one from its name, description and format. Returns false if that format is unknown. */
bool setup_add_free_form_tool(settle_message *record, struct json *declaration);

/* Adds OpenAI's apply_patch. */
void setup_add_patch_tool(settle_message *record);

#endif
