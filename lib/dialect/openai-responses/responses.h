/*
 * OpenAI's Responses API. Each part of a message or reasoning item is a block. The first has the
 * item's id and members, and the others are joined to it. A call has its item's id as its
 * `members`, and the rest as `wrapper`.
 */
#ifndef DIALECT_RESPONSES_H
#define DIALECT_RESPONSES_H

#include "dialect/dialect.h"

/* Which list of a reasoning item thinking is in. With neither, the item has no parts. */
enum { RESPONSES_SUMMARY = 1 << 0, RESPONSES_CONTENT = RESPONSES_SUMMARY << 1 };

enum item_kind { ITEM_MESSAGE, ITEM_REASONING, ITEM_CALL, ITEM_OTHER, ITEM_KIND_COUNT };

struct item_type {
    enum item_kind kind;
    enum input_form form; /* Of a call. */
};

/*
 * The spaces of keys: items by index, id and call id; then parts, to which their flags are added.
 */
enum { KEY_INDEX, KEY_ID, KEY_CALL_ID, KEY_PARTS };

/* A block that has been shown for an item. */
struct item_part {
    struct draft_block *block;
    struct item_part *next;
    bool is_confirmed; /* the finished item has it too */
};

struct item {
    enum item_kind kind;
    int64_t number;
    int64_t order;
    int64_t part_count;
    settle_str id;
    struct item_part *parts;
    struct draft_block *lead; /* once it is done: its first block */
    bool is_done;
    bool is_commentary;
};

struct responses_state {
    struct item *latest;
    int64_t next_order;
    int32_t item_count, done_count;
    int32_t count_of[ITEM_KIND_COUNT];
    bool has_incomplete_item;
    bool reuses_indexes;
};

_Static_assert(sizeof(struct responses_state) <= DRAFT_STATE_BYTES, "the state must fit");

/* The type of the item for a call of each form. Its result's has "_output" after that. */
extern const char *const responses_call_types[INPUT_PATCH + 1];

extern const struct dialect_reader responses_reader;
extern const struct dialect_writer responses_writer;

struct item_type responses_type_of(struct json *json);

static inline enum item_kind
responses_kind_of(struct json *json)
{
    return responses_type_of(json).kind;
}

/* Whether an item is a call, and if so of which form. */
bool responses_is_call(struct json *json, enum input_form *form);

/* Whether an item is the result of a call. */
bool responses_is_result(struct json *json);

/* Starts the block for a call. `json` is its item, and may be absent. */
struct draft_block *responses_open_call(struct draft *draft, struct json *json,
                                        enum input_form form);

/* Takes a call's finished item, and gives the block that then has it. */
struct draft_block *responses_finish_call(struct draft *draft, struct draft_block *call,
                                          struct json *json);

/* Begins an item at its place in the order; with -1, last. NULL if the draft has failed. */
struct item *responses_add_item(struct draft *draft, struct item_type type, struct json *json,
                                int64_t order);

/*
 * The block for one of an item's parts, opened if it is new. A call, or an unknown item, has one.
 */
struct item_part *responses_part(struct draft *draft, struct item *item, unsigned flags,
                                 int64_t index);

/* Takes an item's finished form, which overrules its deltas. */
void responses_finish_item(struct draft *draft, struct item *item, struct json *json);

/* Takes what only the final copy of a finished item has. */
void responses_complete_item(struct draft *draft, struct item *item, struct json *json);

/* These are as in `struct dialect_writer`. */
void responses_fit(struct planned *answer, const struct target *target);
const struct block *responses_find_named(const struct plan *plan, settle_str words);
void responses_write_planned(struct buf *out, const struct planned *message,
                             const struct plan *plan);
void responses_write_answer(struct buf *out, const settle_message *answer);

/* Writes the parts of a prompt or of a result. */
void responses_write_input(struct buf *out, const struct block *parts, size_t count);

/* Writes the member that declares the plan's tools, of which there is at least one. */
void responses_write_tools(struct buf *out, const struct plan *plan);
void responses_write_call(struct buf *out, const struct block *block);
void responses_write_result(struct buf *out, const struct result *result);

#endif
