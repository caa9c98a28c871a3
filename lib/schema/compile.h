/* From a schema's JSON to its rules. */
#ifndef SCHEMA_COMPILE_H
#define SCHEMA_COMPILE_H

#include "schema/rules.h"

/* The rules live in `arena`, and point into the document's text but not into its tape. */
settle_status rules_compile(struct json *document, struct arena *arena, struct patterns *patterns,
                            const struct rules **out);

#endif
