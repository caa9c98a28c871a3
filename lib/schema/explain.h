/* Putting breaches into words that a model can act on. */
#ifndef SCHEMA_EXPLAIN_H
#define SCHEMA_EXPLAIN_H

#include "schema/judge.h"

/* Appends a line for each. The judge that found them is asked which alternative came closest. */
void explain_breaches(struct judge *judge, struct json *whole, const struct breaches *found,
                      struct buf *out);

#endif
