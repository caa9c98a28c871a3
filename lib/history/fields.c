#include "history/fields.h"

#include <assert.h>
#include <limits.h>

/* A key is the tag, then one bit that says "required", then two for the shape of the value. */
enum shape { SHAPE_NUMBER, SHAPE_STRING, SHAPE_LIST };
enum { SHAPE_MASK = 3, REQUIRED_BIT = 4, TAG_SHIFT = 3, END_KEY = 0 };

enum { SMALLEST_ITEM = 2, DEEPEST_SKIPPED_LIST = 16 };

static enum shape
shape_of(enum field_type type)
{
    if (type == FIELD_LIST)
        return SHAPE_LIST;
    return type == FIELD_STRING || type == FIELD_C_STRING ? SHAPE_STRING : SHAPE_NUMBER;
}

static int64_t
default_number(enum field_type type)
{
    return type == FIELD_COUNT ? SETTLE_UNREPORTED : 0;
}

static void
put_key(struct field_writer *writer, struct field_table table, size_t tag)
{
    const struct field *field = &table.fields[tag];

    wire_put_unsigned(&writer->body, tag << TAG_SHIFT |
                                         (field->need == REQUIRED ? REQUIRED_BIT : 0) |
                                         shape_of(field->type));
}

/* Most records have one piece of text, and that may be large, so it is not copied. */
static void
add_text(struct field_writer *writer, settle_str piece)
{
    if (writer->text.size == 0) {
        writer->text = piece;
    } else if (piece.size > 0) {
        if (writer->pieces.size == 0)
            buf_add(&writer->pieces, writer->text);
        buf_add(&writer->pieces, piece);
        writer->text = buf_str(&writer->pieces);
    }
}

static int64_t
number_in(const struct field *field, const void *member)
{
    switch (field->type) {
    case FIELD_BOOL:
        return *(const bool *)member;
    case FIELD_BYTE:
        return *(const uint8_t *)member;
    case FIELD_ENUM:
        assert(*(const unsigned *)member <= field->most);
        return *(const unsigned *)member;
    case FIELD_INT:
    case FIELD_DIALECT:
        return *(const int *)member;
    case FIELD_TEXT:
        return (int64_t)((const settle_str *)member)->size;
    default:
        return *(const int64_t *)member;
    }
}

void
fields_put(struct field_writer *writer, unsigned kind, struct field_table table, const void *owner)
{
    wire_put_number(&writer->body, kind);
    for (size_t tag = 1; tag < table.count; tag++) {
        const struct field *field = &table.fields[tag];
        const void *member = (const char *)owner + field->offset;

        if (shape_of(field->type) == SHAPE_STRING) {
            settle_str string = field->type == FIELD_STRING ? *(const settle_str *)member
                                                            : str_of(*(const char *const *)member);

            if (string.size > 0) {
                put_key(writer, table, tag);
                wire_put_string(&writer->body, string);
            }
        } else if (field->type != FIELD_UNUSED && field->type != FIELD_LIST) {
            int64_t number = number_in(field, member);

            if (number != default_number(field->type)) {
                put_key(writer, table, tag);
                wire_put_number(&writer->body, number);
            }
            if (field->type == FIELD_TEXT)
                add_text(writer, *(const settle_str *)member);
        }
    }
}

void
fields_put_list(struct field_writer *writer, struct field_table table, unsigned tag, size_t count)
{
    assert(tag < table.count && table.fields[tag].type == FIELD_LIST);
    if (count == 0)
        return;
    put_key(writer, table, tag);
    wire_put_number(&writer->body, (int64_t)count);
}

void
fields_put_end(struct field_writer *writer)
{
    wire_put_unsigned(&writer->body, END_KEY);
}

void
fields_put_single(struct field_writer *writer, struct field_table outer, unsigned tag,
                  struct field_table table, const void *owner)
{
    fields_put_list(writer, outer, tag, 1);
    fields_put(writer, 0, table, owner);
    fields_put_end(writer);
}

settle_status
field_writer_status(const struct field_writer *writer)
{
    return writer->pieces.failed ? SETTLE_ERR_NOMEM : buf_status(&writer->body);
}

void
field_writer_clear(struct field_writer *writer)
{
    buf_clear(&writer->body);
    buf_clear(&writer->pieces);
    writer->text = STR("");
}

void
field_writer_fini(struct field_writer *writer)
{
    buf_fini(&writer->body);
    buf_fini(&writer->pieces);
}

void
fields_reset(struct field_table table, void *owner)
{
    for (size_t tag = 1; tag < table.count; tag++) {
        const struct field *field = &table.fields[tag];
        void *member = (char *)owner + field->offset;

        if (field->type == FIELD_STRING || field->type == FIELD_TEXT)
            *(settle_str *)member = STR("");
        else if (field->type == FIELD_C_STRING)
            *(const char **)member = "";
        else if (field->type == FIELD_COUNT)
            *(int64_t *)member = SETTLE_UNREPORTED;
    }
}

static settle_str
take_text(struct field_reader *reader)
{
    size_t size = wire_take_at_most(&reader->wire, reader->text.size, VERDICT_DAMAGED);
    settle_str piece = arena_copy(reader->arena, str_prefix(reader->text, size));

    reader->text = str_after(reader->text, size);
    return piece;
}

static settle_dialect
take_dialect(struct wire_reader *wire)
{
    settle_dialect dialect = (settle_dialect)wire_take_at_most(wire, INT_MAX, VERDICT_DAMAGED);

    if (dialect != SETTLE_DIALECT_AUTO && !settle_dialect_name(dialect))
        return (settle_dialect)wire_fail(wire, VERDICT_LATER_VERSION);
    return dialect;
}

static void
take_value(struct field_reader *reader, const struct field *field, void *member)
{
    struct wire_reader *wire = &reader->wire;

    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)member = wire_take_at_most(wire, true, VERDICT_DAMAGED);
        break;
    case FIELD_BYTE:
        *(uint8_t *)member = (uint8_t)wire_take_at_most(wire, UINT8_MAX, VERDICT_LATER_VERSION);
        break;
    case FIELD_INT:
        *(int *)member = (int)wire_take_number(wire);
        break;
    case FIELD_ENUM:
        *(unsigned *)member = (unsigned)wire_take_at_most(wire, field->most, VERDICT_LATER_VERSION);
        break;
    case FIELD_DIALECT:
        *(settle_dialect *)member = take_dialect(wire);
        break;
    case FIELD_NUMBER:
        *(int64_t *)member = wire_take_number(wire);
        break;
    case FIELD_SIZE:
    case FIELD_COUNT:
        *(int64_t *)member = wire_take_count(wire);
        break;
    case FIELD_TEXT:
        *(settle_str *)member = take_text(reader);
        break;
    case FIELD_STRING:
        *(settle_str *)member = wire_take_string(wire);
        break;
    case FIELD_C_STRING:
        *(const char **)member = wire_take_string(wire).data;
        break;
    case FIELD_UNUSED:
    case FIELD_LIST:
        assert(false);
    }
}

/* All that lies within a skipped list is skipped with it, even what is required there. */
static void
skip_value(struct field_reader *reader, uint64_t key, int depth)
{
    uint64_t shape = key & SHAPE_MASK;

    if (shape == SHAPE_NUMBER) {
        wire_take_number(&reader->wire);
    } else if (shape == SHAPE_STRING) {
        wire_take_string(&reader->wire);
    } else if (shape != SHAPE_LIST || depth == DEEPEST_SKIPPED_LIST) {
        wire_fail(&reader->wire, VERDICT_LATER_VERSION);
    } else {
        for (size_t left = fields_take_count(reader); left > 0; left--) {
            wire_take_number(&reader->wire);
            while ((key = wire_take_unsigned(&reader->wire)) != END_KEY)
                skip_value(reader, key, depth + 1);
        }
    }
}

unsigned
fields_take(struct field_reader *reader, struct field_table table, void *owner)
{
    for (uint64_t key; (key = wire_take_unsigned(&reader->wire)) != END_KEY;) {
        uint64_t tag = key >> TAG_SHIFT;
        const struct field *field = &table.fields[tag < table.count ? tag : 0];

        if (field->type == FIELD_UNUSED && key & REQUIRED_BIT)
            wire_fail(&reader->wire, VERDICT_LATER_VERSION);
        else if (field->type == FIELD_UNUSED)
            skip_value(reader, key, 0);
        else if ((key & SHAPE_MASK) != shape_of(field->type))
            wire_fail(&reader->wire, VERDICT_DAMAGED);
        else if (field->type == FIELD_LIST)
            return (unsigned)tag;
        else
            take_value(reader, field, (char *)owner + field->offset);
    }
    return 0;
}

size_t
fields_take_count(struct field_reader *reader)
{
    return wire_take_at_most(&reader->wire, reader->wire.rest.size / SMALLEST_ITEM,
                             VERDICT_DAMAGED);
}

void *
fields_take_list(struct field_reader *reader, size_t item_size, size_t *count)
{
    void *items;

    *count = fields_take_count(reader);
    items = arena_alloc(reader->arena, *count * item_size);
    if (!items)
        *count = wire_fail(&reader->wire, VERDICT_NO_MEMORY);
    return items;
}

unsigned
fields_take_kind(struct field_reader *reader, size_t most)
{
    return (unsigned)wire_take_at_most(&reader->wire, most, VERDICT_LATER_VERSION);
}

void
fields_start_single(struct field_reader *reader)
{
    if (fields_take_count(reader) != 1)
        wire_fail(&reader->wire, VERDICT_DAMAGED);
    fields_take_kind(reader, 0);
}

void
fields_take_single(struct field_reader *reader, struct field_table table, void *owner)
{
    fields_start_single(reader);
    fields_take(reader, table, owner);
}

enum verdict
field_reader_finish(struct field_reader *reader)
{
    if (reader->arena->failed)
        return VERDICT_NO_MEMORY;
    if (reader->text.size > 0)
        wire_fail(&reader->wire, VERDICT_DAMAGED);
    return wire_finish(&reader->wire);
}
