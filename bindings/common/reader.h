/*
 * Reads the JSON of a request. The first failure sticks, and later calls give nothing, so a caller
 * reads all that it wants and checks once. All that it hands out lasts until reader_finish().
 */
#ifndef BINDING_READER_H
#define BINDING_READER_H

#include "binding.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* An X for the lists of settle/names.h, which makes the table for read_choice(). */
#define NAME_ROW(enumerator, name) [enumerator] = (name),

/* Zeroed but for its request, it is ready. */
struct reader {
    struct binding_request request;
    struct binding_reply failure;
    struct allocation *allocations;
};

/* A member of an object, or an element of an array, which has the array's name. */
struct value {
    const char *name;
    settle_value_type type;
    settle_str json;
    const char *string; /* Of a string: decoded, with a NUL after its `string_size` bytes. */
    size_t string_size;
    bool is_read;
    struct value *next;
};

void reader_fail(struct reader *reader, settle_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes on the failure of a call into the library, if it has failed. */
void reader_check(struct reader *reader, settle_status status, const char *cause);

static inline bool
reader_is_ok(const struct reader *reader)
{
    return reader->failure.status == SETTLE_OK;
}

/* Frees its memory, and gives its failure or an empty success. */
struct binding_reply reader_finish(struct reader *reader);

/* Zeroed memory, or NULL. */
void *reader_allocate(struct reader *reader, size_t size);

/* These three give the first of a list, or NULL for an empty or an absent one. */
struct value *read_root(struct reader *reader, settle_str json);
struct value *read_object(struct reader *reader, const struct value *object);
struct value *read_array(struct reader *reader, const struct value *array);

size_t values_count(const struct value *values);

/* Finds a member, and marks it as read. NULL if it is absent or null. */
struct value *member(struct value *members, const char *name);

/* Fails if nobody has asked for one of these members. */
void reject_unread(struct reader *reader, const struct value *members);
void reject_unread_with(struct reader *reader, const struct value *members, const char *advice);

/* For an absent value, these give NULL, an empty string with a NULL `data`, or `otherwise`. */
const char *read_string(struct reader *reader, const struct value *value);
settle_str read_text(struct reader *reader, const struct value *value);
settle_str read_json(const struct value *value);
settle_str read_blob(struct reader *reader, const struct value *index);
bool read_bool(struct reader *reader, const struct value *value, bool otherwise);
int64_t read_integer(struct reader *reader, const struct value *value, int64_t otherwise);

/* The string of a member that must be there; "" on failure. */
const char *read_needed(struct reader *reader, struct value *members, const char *name);

/* A number of seconds, as milliseconds. */
int64_t read_seconds(struct reader *reader, const struct value *value);

/* The index of a string among `names`, of which any may be NULL; 0 for an absent value. */
int read_choice(struct reader *reader, const struct value *value, const char *const *names,
                size_t count);
settle_dialect read_dialect(struct reader *reader, const struct value *value);

/* An object of headers as "Name: value" lines, ended by NULL. */
const char *const *read_headers(struct reader *reader, const struct value *object);

#endif
