/* An answer's JSON Schema, cut down to what a provider takes. The whole one is what is checked. */
#ifndef PLAN_REDUCE_H
#define PLAN_REDUCE_H

#include "base/arena.h"

enum schema_subset {
    SUBSET_ANY,    /* It goes as it is. */
    SUBSET_CLAUDE, /* Objects are closed, and few keywords are known. */
    SUBSET_GEMINI  /* It lacks `const` and `pattern`. */
};

struct reduced_schema {
    settle_str json; /* Empty if the subset has nothing that the wanted answers would fit. */
    bool is_strict;  /* It keeps to what OpenAI's `strict` takes. */
};

/* `schema` is a JSON object. The result is in `arena` or is `schema`; `arena` has any failure. */
struct reduced_schema reduce_schema(struct arena *arena, settle_str schema,
                                    enum schema_subset subset);

#endif
