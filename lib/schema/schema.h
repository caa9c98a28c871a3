/*
 * Holding JSON to a JSON Schema. Release a schema with settle_schema_free().
 *
 * 1. A valid value is never turned down: what cannot be judged passes.
 * 2. A check changes neither the schema nor the value, so threads can share both.
 * 3. A check's work is in proportion to the value's size, and its stack is bounded.
 */
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "json/json.h"

#include <settle/schema.h>

enum { SCHEMA_MAX_BREACH_BYTES = 4095 };

/*
 * Copies `text`. Unlike settle_schema_new(), it makes no machine code of patterns, which a few
 * checks would not repay. With SETTLE_ERR_INPUT or SETTLE_ERR_LIMIT, `cause` gets a few words.
 */
settle_status schema_compile(settle_str text, settle_schema **out, struct buf *cause);

/*
 * SETTLE_ERR_INPUT: the value breaks the schema. Then `breach`, unless it is NULL, gets a sentence
 * for each of the first few breaches, with line feeds between them.
 */
settle_status schema_check(const settle_schema *schema, struct json *value, struct buf *breach);

/* The same, and text that is not JSON is a breach too. SETTLE_ERR_LIMIT: too deep or too large. */
settle_status schema_check_text(const settle_schema *schema, settle_str text, struct buf *breach);

#endif
