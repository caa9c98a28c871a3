/* Writing JSON. Each call adds the comma that it needs before it. */
#ifndef JSON_WRITE_H
#define JSON_WRITE_H

#include "json/json.h"

/*
 * Writes a pattern in which ' stands for ", and each of these for the next settle_str:
 *   %s  valid UTF-8, as a string      %e  the same, without the quotes
 *   %r  JSON, as it is                %m  members without their braces, if there are any
 */
#define JSON_WRITE(out, pattern, ...) \
    json_write_with(out, pattern, STRS(__VA_ARGS__), COUNT_OF(STRS(__VA_ARGS__)))
#define STRS(...) ((const settle_str[]){__VA_ARGS__})

void json_write_with(struct buf *out, const char *pattern, const settle_str *arguments,
                     size_t count);

static inline void
json_write(struct buf *out, const char *pattern)
{
    json_write_with(out, pattern, NULL, 0);
}

void json_write_count(struct buf *out, settle_str name, int64_t count);

/* Copies a value, mended, without white space: so that a file's layout changes nothing. */
void json_write_compact(struct buf *out, struct json *value);

/* Copies one member, mended. */
void json_write_member(struct buf *out, struct json *key);

/* Copies an object's members, without braces, but for those with these NAMES() and for nulls. */
void json_write_members_except(struct buf *out, struct json *object, const char *const *names);

/*
 * Writes the members of `base` with `patch` merged in: objects member by member, and arrays end to
 * end. A null takes a member out, and any other value replaces it.
 */
void json_write_merged(struct buf *out, struct json *base, struct json *patch);

/* The same for two patches, whose nulls stay, so that they still take members out. */
void json_write_combined(struct buf *out, struct json *first, struct json *second);

#endif
