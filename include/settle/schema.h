/* The JSON Schema validator, usable by itself. docs/calls.md lists what it judges. */
#ifndef SETTLE_SCHEMA_H
#define SETTLE_SCHEMA_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A compiled JSON Schema, of draft 2020-12 or draft 7. It never changes, so any number of threads
 * may check values against it at once.
 */
typedef struct settle_schema settle_schema;

/**
 * Compile a JSON Schema. It does no I/O, so it follows no reference to another document. A keyword
 * that is malformed, or that settle cannot judge, is no error: it lets every value pass.
 * @param[out] out   The caller releases it with settle_schema_free(). It is NULL on failure.
 * @param json       The schema's `size` bytes, which are copied. A byte order mark may lead them.
 * @param[out] cause Pass NULL if it is not wanted. With SETTLE_ERR_INPUT or SETTLE_ERR_LIMIT it is
 *                   set to a few words on why, to release with settle_free(); otherwise to NULL.
 * @retval SETTLE_ERR_INPUT The text is not JSON, or is neither an object nor a boolean.
 * @retval SETTLE_ERR_LIMIT The text has 2 GiB or more, or is nested more than 2,048 deep.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_schema_new(settle_schema **out, const char *json,
                                                           size_t size, char **cause);

/**
 * Check `size` bytes of JSON against a schema. A valid value always passes, and so does whatever
 * cannot be judged, or not with work in proportion to the value's size.
 * @param[out] breach Pass NULL if it is not wanted. With SETTLE_ERR_INPUT or SETTLE_ERR_LIMIT it is
 *                    set to text for a model or a person, to release with settle_free(); otherwise
 *                    to NULL. The text is valid UTF-8 of under 4 KiB. It has a line for each of up
 *                    to five breaches, with its JSON Pointer and its rule.
 * @retval SETTLE_OK        The value passes.
 * @retval SETTLE_ERR_INPUT The value breaks the schema, or is not JSON.
 * @retval SETTLE_ERR_LIMIT The text has 2 GiB or more, or is nested more than 2,048 deep.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_schema_check(const settle_schema *schema,
                                                             const char *json, size_t size,
                                                             char **breach);

/** Release a schema that no thread is still checking against. NULL is harmless. */
SETTLE_API void settle_schema_free(settle_schema *schema);

#ifdef __cplusplus
}
#endif

#endif
