/* The numbers and strings of which stored bodies are made, in both formats. */
#ifndef HISTORY_WIRE_H
#define HISTORY_WIRE_H

#include "base/buf.h"

#include <settle/message.h>

/* What came of reading a body. */
enum verdict { VERDICT_SOUND, VERDICT_DAMAGED, VERDICT_LATER_VERSION, VERDICT_NO_MEMORY };

/* Its first failure sticks, and from then on all that it gives is zero or empty. */
struct wire_reader {
    settle_str rest;
    enum verdict verdict;
};

/* Unsigned LEB128. */
static inline void
wire_put_unsigned(struct buf *body, uint64_t bits)
{
    for (; bits >= 0x80; bits >>= 7)
        buf_add_char(body, (char)(bits | 0x80));
    buf_add_char(body, (char)bits);
}

/* One is added, so that SETTLE_UNREPORTED takes a single byte too. */
static inline void
wire_put_number(struct buf *body, int64_t number)
{
    wire_put_unsigned(body, (uint64_t)number + 1);
}

/* The NUL lets a decoded string point into its body. */
static inline void
wire_put_string(struct buf *body, settle_str string)
{
    wire_put_number(body, (int64_t)string.size);
    buf_add(body, string);
    if (string.size > 0)
        buf_add_char(body, '\0');
}

/* It gives 0, for the caller to pass on. */
static inline unsigned
wire_fail(struct wire_reader *reader, enum verdict verdict)
{
    reader->rest = STR("");
    if (reader->verdict == VERDICT_SOUND)
        reader->verdict = verdict;
    return 0;
}

static inline uint64_t
wire_take_unsigned(struct wire_reader *reader)
{
    uint64_t bits = 0;

    for (unsigned shift = 0; reader->rest.size > 0 && shift < 64; shift += 7) {
        unsigned char byte = (unsigned char)*reader->rest.data++;

        reader->rest.size--;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return bits;
    }
    return wire_fail(reader, VERDICT_DAMAGED);
}

static inline int64_t
wire_take_number(struct wire_reader *reader)
{
    return (int64_t)(wire_take_unsigned(reader) - 1);
}

/* A number from 0 to `most`. Any other gets the verdict `otherwise`. */
static inline size_t
wire_take_at_most(struct wire_reader *reader, size_t most, enum verdict otherwise)
{
    uint64_t number = (uint64_t)wire_take_number(reader);

    return number <= most ? (size_t)number : wire_fail(reader, otherwise);
}

/* A number that is held to the range in which sums are safe. */
static inline int64_t
wire_take_count(struct wire_reader *reader)
{
    int64_t number = wire_take_number(reader);

    return MIN(MAX(number, SETTLE_UNREPORTED), NUMBER_MAX);
}

static inline settle_str
wire_take_string(struct wire_reader *reader)
{
    size_t size = wire_take_at_most(reader, reader->rest.size, VERDICT_DAMAGED);
    settle_str string = {reader->rest.data, size};

    if (size == 0)
        return STR("");
    if (size >= reader->rest.size || string.data[size] != '\0') {
        wire_fail(reader, VERDICT_DAMAGED);
        return STR("");
    }
    reader->rest.data += size + 1;
    reader->rest.size -= size + 1;
    return string;
}

/* The verdict on a body that should have been read to its end. */
static inline enum verdict
wire_finish(struct wire_reader *reader)
{
    if (reader->rest.size > 0)
        wire_fail(reader, VERDICT_DAMAGED);
    return reader->verdict;
}

#endif
