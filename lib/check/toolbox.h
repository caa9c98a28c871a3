/* The tools that an answer may call: those that are declared, and those in the parameters. */
#ifndef CHECK_TOOLBOX_H
#define CHECK_TOOLBOX_H

#include "message/message.h"
#include "schema/schema.h"

struct toolbox;

/* NULL if memory runs out. Both arguments are borrowed; `params` is a JSON object, or empty. */
struct toolbox *toolbox_new(const struct setup *setup, settle_str params);
void toolbox_free(struct toolbox *toolbox);

bool toolbox_has(const struct toolbox *toolbox, settle_str name);

/* Whether the parameters have a set of tools whose names only its provider knows. */
bool toolbox_has_toolset(const struct toolbox *toolbox);

/* A tool's schema, compiled at its first use; NULL if it has none that can be read. */
settle_status toolbox_schema(struct toolbox *toolbox, settle_str name, const settle_schema **out);

/* Appends the tools' names, as many as a model can use. */
void toolbox_list(const struct toolbox *toolbox, struct buf *out);

#endif
