/* One spelling for all values that JSON Schema counts as equal, so that a table can hold them. */
#ifndef SCHEMA_CANONICAL_H
#define SCHEMA_CANONICAL_H

#include "json/json.h"

/* Appends it. False if the value is too deep, or has a number that decimal_read() turns down. */
bool canonical_add(struct buf *out, struct json *value);

#endif
