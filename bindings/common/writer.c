#include "writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static settle_str
str_from(const char *text)
{
    return (settle_str){text, strlen(text)};
}

void
write_bytes(struct writer *writer, settle_str bytes)
{
    size_t needed = writer->size + bytes.size + 1;

    if (writer->status != SETTLE_OK)
        return;
    if (needed > writer->capacity) {
        size_t capacity = needed + writer->capacity;
        char *text = realloc(writer->text, capacity);

        if (!text) {
            writer->status = SETTLE_ERR_NOMEM;
            return;
        }
        writer->text = text;
        writer->capacity = capacity;
    }
    memcpy(writer->text + writer->size, bytes.data, bytes.size);
    writer->size += bytes.size;
    writer->text[writer->size] = '\0';
}

void
write_raw(struct writer *writer, const char *json)
{
    write_bytes(writer, str_from(json));
}

void
write_integer(struct writer *writer, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];

    snprintf(digits, sizeof digits, "%" PRId64, number);
    write_raw(writer, digits);
}

void
write_string(struct writer *writer, settle_str text)
{
    WRITE_NEUTRAL(writer, settle_json_quote, text.data, text.size);
}

void
write_c_string(struct writer *writer, const char *text)
{
    write_string(writer, str_from(text));
}

void
write_separator(struct writer *writer)
{
    if (writer->size > 0 && !strchr("[{", writer->text[writer->size - 1]))
        write_raw(writer, ",");
}

void
write_key(struct writer *writer, settle_str name)
{
    write_separator(writer);
    write_string(writer, name);
    write_raw(writer, ":");
}

void
write_c_key(struct writer *writer, const char *name)
{
    write_key(writer, str_from(name));
}

void
write_piece(struct writer *writer, settle_status status)
{
    if (status == SETTLE_OK) {
        write_bytes(writer, (settle_str){writer->piece, writer->piece_size});
        settle_free(writer->piece);
    } else if (writer->status == SETTLE_OK) {
        writer->status = status;
    }
}

struct binding_reply
writer_finish(struct writer *writer)
{
    struct binding_reply reply = {.status = writer->status};

    if (reply.status == SETTLE_OK) {
        reply.text = writer->text;
        reply.size = writer->size;
    } else {
        free(writer->text);
    }
    *writer = (struct writer){0};
    return reply;
}

struct binding_reply
reply_of_status(settle_status status, const char *cause)
{
    struct writer writer = {0};
    struct binding_reply reply;

    if (status != SETTLE_OK && cause && cause[0] != '\0')
        write_raw(&writer, cause);
    reply = writer_finish(&writer);
    reply.status = status;
    return reply;
}
