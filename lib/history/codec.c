#include "history/codec.h"

#include <limits.h>

enum { SMALLEST_BLOCK = 7 }; /* two numbers and five empty strings */

enum attempt_flag {
    ATTEMPT_SUMMARY = 1 << 0,
    ATTEMPT_HAS_FAULT = 1 << 1,
    ATTEMPT_HAS_DECISION = 1 << 2
};

/* LEB128 of the number plus one, so that SETTLE_UNREPORTED takes one byte too. */
static void
put_number(struct buf *body, int64_t number)
{
    uint64_t bits = (uint64_t)number + 1;

    for (; bits >= 0x80; bits >>= 7)
        buf_add_char(body, (char)(bits | 0x80));
    buf_add_char(body, (char)bits);
}

/* The NUL lets a decoded string point into its body. */
static void
put_string(struct buf *body, settle_str string)
{
    put_number(body, (int64_t)string.size);
    buf_add(body, string);
    if (string.size > 0)
        buf_add_char(body, '\0');
}

static void
put_usage(struct buf *body, const settle_usage *usage)
{
    put_number(body, usage->input);
    put_number(body, usage->output);
    put_number(body, usage->cache_read);
    put_number(body, usage->cache_write);
    put_number(body, usage->thinking);
}

static void
put_block(struct buf *body, const settle_block *block)
{
    put_number(body, block->kind);
    put_number(body, block->flags);
    put_string(body, block->text);
    put_string(body, block->id);
    put_string(body, block->name);
    put_string(body, block->members);
    put_string(body, block->outer);
}

void
codec_encode_message(struct buf *body, const settle_message *message)
{
    buf_clear(body);
    put_number(body, message->role);
    put_number(body, message->flags);
    put_number(body, message->stop);
    put_number(body, message->origin.dialect);
    put_string(body, message->origin.server);
    put_string(body, message->origin.model);
    put_usage(body, &message->usage);
    put_string(body, message->members);
    put_number(body, message->from_depth);
    put_number(body, message->from_block);
    put_number(body, message->clip_bytes);
    put_number(body, (int64_t)message->block_count);
    for (size_t i = 0; i < message->block_count; i++)
        put_block(body, &message->blocks[i]);
}

static void
put_fault(struct buf *body, const settle_fault *fault)
{
    put_number(body, fault->kind);
    put_string(body, str_of(fault->message));
    put_string(body, str_of(fault->code));
    put_string(body, str_of(fault->request_id));
    put_number(body, fault->status);
    put_number(body, fault->stop);
    put_number(body, fault->wait_ms);
    put_number(body, (int64_t)fault->offset);
    put_number(body, (int64_t)fault->event);
    put_number(body, fault->had_effects);
}

void
codec_encode_attempt(struct buf *body, const settle_attempt *attempt)
{
    buf_clear(body);
    put_number(body, (attempt->is_summary ? ATTEMPT_SUMMARY : 0) |
                         (attempt->fault ? ATTEMPT_HAS_FAULT : 0) |
                         (attempt->decision ? ATTEMPT_HAS_DECISION : 0));
    put_number(body, attempt->dialect);
    put_string(body, str_of(attempt->model));
    put_string(body, str_of(attempt->request_id));
    put_usage(body, &attempt->usage);
    if (attempt->fault)
        put_fault(body, attempt->fault);
    if (attempt->decision) {
        put_number(body, attempt->decision->kind);
        put_number(body, attempt->decision->wait_ms);
        put_string(body, str_of(attempt->decision->reason));
    }
}

/* Once it is damaged, all that it gives is zero or empty. */
struct reader {
    settle_str rest;
    bool is_damaged;
};

static int
damage(struct reader *reader)
{
    *reader = (struct reader){STR(""), true};
    return 0;
}

static settle_status
verdict(const struct reader *reader)
{
    return reader->is_damaged || reader->rest.size > 0 ? SETTLE_ERR_STORE : SETTLE_OK;
}

static int64_t
take_number(struct reader *reader)
{
    uint64_t bits = 0;

    for (size_t i = 0; i < reader->rest.size && 7 * i < 64; i++) {
        unsigned char byte = (unsigned char)reader->rest.data[i];

        bits |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            reader->rest = str_after(reader->rest, i + 1);
            return (int64_t)(bits - 1);
        }
    }
    return damage(reader);
}

static size_t
take_at_most(struct reader *reader, size_t most)
{
    uint64_t number = (uint64_t)take_number(reader);

    return number <= most ? (size_t)number : (size_t)damage(reader);
}

/* Held to the range in which sums are safe. */
static int64_t
take_count(struct reader *reader)
{
    int64_t number = take_number(reader);

    return MIN(MAX(number, SETTLE_UNREPORTED), NUMBER_MAX);
}

static settle_str
take_string(struct reader *reader)
{
    size_t size = take_at_most(reader, reader->rest.size);
    settle_str string = str_prefix(reader->rest, size);

    if (size == 0)
        return STR("");
    if (size >= reader->rest.size || string.data[size] != '\0') {
        damage(reader);
        return STR("");
    }
    reader->rest = str_after(reader->rest, size + 1);
    return string;
}

/* Takes a member of one of the public lists. */
#define TAKE_ENUM(reader, type, LIST) \
    ((type)take_at_most((reader), COUNT_OF(((const char *[]){LIST(NAME_ROW)})) - 1))

static settle_dialect
take_dialect(struct reader *reader)
{
    settle_dialect dialect = (settle_dialect)take_at_most(reader, INT_MAX);

    if (dialect != SETTLE_DIALECT_AUTO && !settle_dialect_name(dialect))
        return (settle_dialect)damage(reader);
    return dialect;
}

static void
take_usage(struct reader *reader, settle_usage *usage)
{
    usage->input = take_count(reader);
    usage->output = take_count(reader);
    usage->cache_read = take_count(reader);
    usage->cache_write = take_count(reader);
    usage->thinking = take_count(reader);
}

static void
take_block(struct reader *reader, settle_block *block)
{
    block->kind = TAKE_ENUM(reader, settle_block_kind, SETTLE_BLOCK_KINDS);
    block->flags = (unsigned)take_at_most(reader, UINT_MAX);
    block->text = take_string(reader);
    block->id = take_string(reader);
    block->name = take_string(reader);
    block->members = take_string(reader);
    block->outer = take_string(reader);
}

static void
take_message(struct reader *reader, struct arena *pool, settle_message *message)
{
    settle_block *blocks;
    size_t count;

    message->role = TAKE_ENUM(reader, settle_role, SETTLE_ROLES);
    message->flags = (unsigned)take_at_most(reader, UINT_MAX);
    message->stop = TAKE_ENUM(reader, settle_stop, SETTLE_STOPS);
    message->origin.dialect = take_dialect(reader);
    message->origin.server = take_string(reader);
    message->origin.model = take_string(reader);
    take_usage(reader, &message->usage);
    message->members = take_string(reader);
    message->from_depth = take_count(reader);
    message->from_block = take_count(reader);
    message->clip_bytes = take_count(reader);
    count = take_at_most(reader, reader->rest.size / SMALLEST_BLOCK);
    blocks = arena_alloc(pool, count * sizeof *blocks);
    if (!blocks)
        return;
    message->blocks = blocks;
    while (message->block_count < count)
        take_block(reader, &message->blocks[message->block_count++]);
    message->block_capacity = count;
}

settle_status
codec_decode_message(settle_str body, struct arena *pool, settle_message **out)
{
    settle_message *message = message_new_in(pool, SETTLE_ROLE_USER);
    struct reader reader = {arena_copy(pool, body), false};

    if (message)
        take_message(&reader, pool, message);
    *out = message;
    return pool->failed ? SETTLE_ERR_NOMEM : verdict(&reader);
}

static void
take_fault(struct reader *reader, settle_fault *fault)
{
    fault->kind = TAKE_ENUM(reader, settle_fault_kind, SETTLE_FAULT_KINDS);
    fault->message = take_string(reader).data;
    fault->code = take_string(reader).data;
    fault->request_id = take_string(reader).data;
    fault->status = (int)take_number(reader);
    fault->stop = TAKE_ENUM(reader, settle_stop, SETTLE_STOPS);
    fault->wait_ms = take_number(reader);
    fault->offset = (uint64_t)take_number(reader);
    fault->event = (uint64_t)take_number(reader);
    fault->had_effects = take_at_most(reader, 1);
}

settle_status
codec_decode_attempt(settle_str body, struct arena *arena, struct stored_attempt *out)
{
    struct reader reader = {arena_copy(arena, body), false};
    size_t flags = take_at_most(&reader, 2 * ATTEMPT_HAS_DECISION - 1);

    *out = (struct stored_attempt){.view.is_summary = flags & ATTEMPT_SUMMARY};
    out->view.dialect = take_dialect(&reader);
    out->view.model = take_string(&reader).data;
    out->view.request_id = take_string(&reader).data;
    take_usage(&reader, &out->view.usage);
    if (flags & ATTEMPT_HAS_FAULT) {
        take_fault(&reader, &out->fault);
        out->view.fault = &out->fault;
    }
    if (flags & ATTEMPT_HAS_DECISION) {
        out->decision.kind = TAKE_ENUM(&reader, settle_decision_kind, SETTLE_DECISION_KINDS);
        out->decision.wait_ms = take_number(&reader);
        out->decision.reason = take_string(&reader).data;
        out->view.decision = &out->decision;
    }
    return arena->failed ? SETTLE_ERR_NOMEM : verdict(&reader);
}
