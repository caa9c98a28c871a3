/* The tools that an answer may call: those that are declared, and those in the parameters. */
#ifndef CHECK_TOOLBOX_H
#define CHECK_TOOLBOX_H

#include "plan/names.h"
#include "schema/schema.h"

struct toolbox;

/* NULL if memory runs out. Both arguments are borrowed. */
struct toolbox *toolbox_new(const struct setup *setup, const struct target *target);
void toolbox_free(struct toolbox *toolbox);

/* The names by which the model knows its tools, where those are not their own. Takes NULL. */
const struct aliases *toolbox_aliases(const struct toolbox *toolbox);

bool toolbox_has(const struct toolbox *toolbox, settle_str name);

/* Whether the parameters have a set of tools whose names only its provider knows. */
bool toolbox_has_toolset(const struct toolbox *toolbox);

/* A tool's schema, compiled at its first use; NULL if it has none that can be read. */
settle_status toolbox_schema(struct toolbox *toolbox, settle_str name, const settle_schema **out);

/* Appends the tools' names as the model knows them, or the first of very many. */
void toolbox_list(const struct toolbox *toolbox, struct buf *out);

#endif
