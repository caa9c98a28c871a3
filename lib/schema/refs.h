/* Finding what a `$ref` points to, within the schema's own document. */
#ifndef SCHEMA_REFS_H
#define SCHEMA_REFS_H

#include "base/map.h"
#include "schema/keywords.h"

enum schema_draft { DRAFT_2020, DRAFT_7, DRAFT_4, DRAFT_UNKNOWN };

/* What a schema inherits from those around it. */
struct ref_scope {
    struct json *resource; /* what "#" means: the nearest schema with an `$id`, or the document */
    enum schema_draft draft;
};

/* The scope inside a schema that has these keywords. */
struct ref_scope ref_scope_enter(struct ref_scope outer, struct json *schema,
                                 const struct keywords *keywords);

/* Indexes of the document, made as they are needed. Zeroed, it is ready. Failure sticks. */
struct refs {
    struct map places; /* from a value and a name to how far on in the tape that name leads */
    struct buf fragment, key, text;
};

/* NULL if `ref` is no local pointer or anchor, or leads nowhere. `scope` moves to the target. */
struct json *refs_resolve(struct refs *refs, struct json *ref, struct ref_scope *scope);

/* SETTLE_ERR_NOMEM if memory ever ran out. */
settle_status refs_fini(struct refs *refs);

#endif
