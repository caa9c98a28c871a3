/* Builds a reply. The first failure sticks, so a caller writes all that it has and checks once. */
#ifndef BINDING_WRITER_H
#define BINDING_WRITER_H

#include "binding.h"

/* Zeroed, it is ready. `text` is NUL-terminated unless it is NULL. */
struct writer {
    char *text;
    size_t size, capacity;
    settle_status status;

    /* Where WRITE_NEUTRAL() has the library put its JSON. */
    char *piece;
    size_t piece_size;
};

void write_bytes(struct writer *writer, settle_str bytes);
void write_raw(struct writer *writer, const char *json);
void write_integer(struct writer *writer, int64_t number);
void write_string(struct writer *writer, settle_str text);
void write_c_string(struct writer *writer, const char *text);

/* Writes a comma, unless this is the start of an array or an object. */
void write_separator(struct writer *writer);

/* Writes `"name":`, after a comma if one is needed. */
void write_key(struct writer *writer, settle_str name);
void write_c_key(struct writer *writer, const char *name);

/* Writes what a function such as settle_json_usage() gives for these first arguments. */
#define WRITE_NEUTRAL(writer, function, ...) \
    write_piece((writer), function(__VA_ARGS__, &(writer)->piece, &(writer)->piece_size))
void write_piece(struct writer *writer, settle_status status);

/* Hands over the text. */
struct binding_reply writer_finish(struct writer *writer);

/* An empty success, or a failure with a copy of its cause, which may be NULL or empty. */
struct binding_reply reply_of_status(settle_status status, const char *cause);

#endif
