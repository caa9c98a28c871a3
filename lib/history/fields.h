/*
 * Tagged fields, which a table maps to the members of a struct. docs/history.md has the encoding.
 *
 * Invariants:
 * 1. A field's tag is its index in its table, from 1. A tag is never reused, and keeps its type.
 * 2. A field that has its default is left out: zero, empty, or for a count SETTLE_UNREPORTED.
 * 3. A reader skips an unknown field unless it is marked as required. So a field is required if a
 *    request would be wrong without it, or if it takes from the text.
 */
#ifndef HISTORY_FIELDS_H
#define HISTORY_FIELDS_H

#include "base/arena.h"
#include "history/wire.h"

enum field_type {
    FIELD_UNUSED,
    FIELD_BOOL,
    FIELD_BYTE,    /* A uint8_t. */
    FIELD_INT,     /* An int. */
    FIELD_ENUM,    /* An enum or a set of flags. One past `most` is from a later version. */
    FIELD_DIALECT, /* A settle_dialect. */
    FIELD_NUMBER,  /* Any 64 bits. */
    FIELD_SIZE,    /* An int64_t that is safe to add. */
    FIELD_COUNT,   /* The same, or SETTLE_UNREPORTED. */
    FIELD_TEXT,    /* A settle_str whose bytes are in the record's text, where SQL can read them. */
    FIELD_STRING,  /* A settle_str. */
    FIELD_C_STRING, /* A const char *. */
    FIELD_LIST /* Items that have fields of their own. The table's user writes and reads them. */
};

enum field_need { OPTIONAL, REQUIRED };

struct field {
    enum field_type type;
    enum field_need need;
    unsigned offset;
    unsigned most;
};

struct field_table {
    const struct field *fields;
    size_t count;
};

/* clang-format off */
#define FIELD(need, type, owner, member) {FIELD_##type, need, offsetof(owner, member), 0}
#define ENUM_FIELD(need, most, owner, member) {FIELD_ENUM, need, offsetof(owner, member), most}
#define LIST_FIELD(need) {FIELD_LIST, need, 0, 0}
#define FIELD_TABLE(fields) {fields, COUNT_OF(fields)}
/* clang-format on */

/* The highest value in one of the public lists. */
#define LAST_OF(LIST) (COUNT_OF(((const char *[]){LIST(NAME_ROW)})) - 1)

/* Zeroed, it is ready. */
struct field_writer {
    struct buf body;
    settle_str text;   /* It borrows a single piece, or else `pieces`. */
    struct buf pieces; /* Two or more pieces of text, joined. */
};

/* Starts an item with its kind and all fields but lists. Those follow, and then its end. */
void fields_put(struct field_writer *writer, unsigned kind, struct field_table table,
                const void *owner);

/* Starts a list, unless it is empty. Its items follow. */
void fields_put_list(struct field_writer *writer, struct field_table table, unsigned tag,
                     size_t count);
void fields_put_end(struct field_writer *writer);

/* Writes a list of one struct, which has no lists of its own. */
void fields_put_single(struct field_writer *writer, struct field_table outer, unsigned tag,
                       struct field_table table, const void *owner);

settle_status field_writer_status(const struct field_writer *writer);
void field_writer_clear(struct field_writer *writer);
void field_writer_fini(struct field_writer *writer);

struct field_reader {
    struct wire_reader wire; /* Strings will point into its bytes. */
    settle_str text;         /* What no field has taken yet. Each piece is copied to `arena`. */
    struct arena *arena;
};

/* Gives a zeroed struct the defaults that are not zero. */
void fields_reset(struct field_table table, void *owner);

/*
 * Reads fields into a struct that has its defaults. At a list it stops and gives the tag, so that
 * the caller reads the list and calls again. At the end of the fields, or a failure, it gives 0.
 */
unsigned fields_take(struct field_reader *reader, struct field_table table, void *owner);

/* The count that starts a list. It is no more than the rest of the body could hold. */
size_t fields_take_count(struct field_reader *reader);

/* Starts a list: gives room for its items, and sets their count, which is 0 if memory runs out. */
void *fields_take_list(struct field_reader *reader, size_t item_size, size_t *count);

/* The kind that starts an item. One past `most` is from a later version. */
unsigned fields_take_kind(struct field_reader *reader, size_t most);

/* Reads the count and the kind of a list of one. */
void fields_start_single(struct field_reader *reader);

/* Reads all that fields_put_single() wrote after its tag. */
void fields_take_single(struct field_reader *reader, struct field_table table, void *owner);

/* The verdict on a body and a text that should both have been used up. */
enum verdict field_reader_finish(struct field_reader *reader);

#endif
