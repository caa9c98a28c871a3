#include "history/codec.h"

#include "message/media.h"

#include <limits.h>

enum { SMALLEST_BLOCK = 7 }; /* two numbers and five empty strings */

/* Format 1 has one shape for every block, and for a setup's and a compaction's contents too. */
struct flat_block {
    settle_block_kind kind;
    unsigned flags;
    settle_str text, id, name, members, wrapper;
};

enum flat_flag {
    FLAT_SIGNED = 1 << 0,
    FLAT_ERROR = 1 << 1,
    FLAT_REFUSAL = 1 << 2,
    FLAT_LOCAL_ID = 1 << 3,
    FLAT_SERVER_CALL = 1 << 4,
    FLAT_SERVER_RESULT = 1 << 5,
    FLAT_JOINED = 1 << 6,
    FLAT_FORM_SHIFT = 8,
    FLAT_STRICT_TOOL = 1 << FLAT_FORM_SHIFT
};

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
put_flat(struct buf *body, struct flat_block block)
{
    put_number(body, block.kind);
    put_number(body, block.flags);
    put_string(body, block.text);
    put_string(body, block.id);
    put_string(body, block.name);
    put_string(body, block.members);
    put_string(body, block.wrapper);
}

static struct flat_block
flatten(struct arena *arena, const struct block *block)
{
    struct flat_block flat = {.flags = (unsigned)block->form << FLAT_FORM_SHIFT |
                                       (block->is_signed ? FLAT_SIGNED : 0) |
                                       (block->is_joined ? FLAT_JOINED : 0),
                              .members = block->members,
                              .wrapper = block->wrapper};

    switch (block->kind) {
    case BLOCK_TEXT:
    case BLOCK_THINKING:
        flat.kind = block->kind == BLOCK_TEXT ? SETTLE_BLOCK_TEXT : SETTLE_BLOCK_THINKING;
        flat.flags |= block->prose.is_refusal ? FLAT_REFUSAL : 0;
        flat.text = block->prose.text, flat.id = block->prose.item_id;
        break;
    case BLOCK_CALL:
        flat.kind = SETTLE_BLOCK_CALL;
        flat.flags |= block->call.has_local_id ? FLAT_LOCAL_ID : 0;
        flat.text = call_arguments(arena, &block->call);
        flat.id = block->call.id, flat.name = block->call.name;
        break;
    case BLOCK_RESULT:
        flat.kind = SETTLE_BLOCK_RESULT;
        flat.flags |= block->result.is_error ? FLAT_ERROR : 0;
        flat.text = result_text(arena, &block->result), flat.id = block->result.call_id;
        break;
    case BLOCK_MEDIA:
        flat.kind = SETTLE_BLOCK_IMAGE;
        flat.text = media_text(arena, block->media), flat.name = block->media->type;
        break;
    case BLOCK_OPAQUE:
        flat.kind = SETTLE_BLOCK_OTHER;
        flat.flags |= block->opaque.step == SERVER_STEP_CALL     ? FLAT_SERVER_CALL
                      : block->opaque.step == SERVER_STEP_RESULT ? FLAT_SERVER_RESULT
                                                                 : 0;
        flat.text = block->opaque.json;
        flat.id = block->opaque.step_id, flat.name = block->opaque.type;
        break;
    }
    return flat;
}

static void
put_contents(struct buf *body, const settle_message *message)
{
    struct setup setup = message->role == SETTLE_ROLE_SYSTEM ? *message->setup : (struct setup){0};
    struct compaction compaction =
        message->role == SETTLE_ROLE_COMPACTION ? *message->compaction : (struct compaction){0};
    struct repair repair =
        message->role == SETTLE_ROLE_REPAIR ? *message->repair : (struct repair){0};
    settle_str lead = setup.system.size > 0 ? setup.system : compaction.summary;
    struct arena arena = {0};

    put_number(body, repair.from_depth + compaction.kept_from);
    put_number(body, repair.from_block);
    put_number(body, compaction.clip_bytes);
    put_number(body, (int64_t)((lead.size > 0) + setup.tool_count + message->block_count));
    if (lead.size > 0)
        put_flat(body, (struct flat_block){.text = lead, .wrapper = compaction.introduction});
    for (size_t i = 0; i < setup.tool_count; i++)
        put_flat(body, (struct flat_block){SETTLE_BLOCK_TOOL,
                                           setup.tools[i].is_strict ? FLAT_STRICT_TOOL : 0,
                                           setup.tools[i].description, STR(""), setup.tools[i].name,
                                           setup.tools[i].members, setup.tools[i].schema});
    for (size_t i = 0; i < message->block_count; i++)
        put_flat(body, flatten(&arena, &message->blocks[i]));
    if (arena.failed)
        buf_fail(body);
    arena_fini(&arena);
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
    put_contents(body, message);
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

static struct flat_block
take_flat(struct reader *reader)
{
    struct flat_block block;

    block.kind = (settle_block_kind)take_at_most(reader, SETTLE_BLOCK_OTHER);
    block.flags = (unsigned)take_at_most(reader, UINT_MAX);
    block.text = take_string(reader);
    block.id = take_string(reader);
    block.name = take_string(reader);
    block.members = take_string(reader);
    block.wrapper = take_string(reader);
    return block;
}

static bool
fits_role(settle_block_kind kind, settle_role role)
{
    switch (kind) {
    case SETTLE_BLOCK_TEXT:
        return role != SETTLE_ROLE_TOOL;
    case SETTLE_BLOCK_THINKING:
    case SETTLE_BLOCK_CALL:
        return role == SETTLE_ROLE_ASSISTANT;
    case SETTLE_BLOCK_RESULT:
        return role == SETTLE_ROLE_TOOL;
    case SETTLE_BLOCK_IMAGE:
        return role == SETTLE_ROLE_USER;
    case SETTLE_BLOCK_TOOL:
        return role == SETTLE_ROLE_SYSTEM;
    default:
        return role == SETTLE_ROLE_USER || role == SETTLE_ROLE_ASSISTANT;
    }
}

static struct block
block_from_flat(struct arena *pool, const struct flat_block *flat)
{
    struct block block = {.form = (uint8_t)(flat->flags >> FLAT_FORM_SHIFT),
                          .is_signed = flat->flags & FLAT_SIGNED,
                          .is_joined = flat->flags & FLAT_JOINED,
                          .members = flat->members,
                          .wrapper = flat->wrapper};

    switch (flat->kind) {
    case SETTLE_BLOCK_TEXT:
    case SETTLE_BLOCK_THINKING:
        block.kind = flat->kind == SETTLE_BLOCK_TEXT ? BLOCK_TEXT : BLOCK_THINKING;
        block.prose = (struct prose){flat->text, flat->id, flat->flags & FLAT_REFUSAL};
        break;
    case SETTLE_BLOCK_CALL:
        block.kind = BLOCK_CALL;
        block.call = (struct call){flat->id, flat->name, flat->text, INPUT_JSON,
                                   flat->flags & FLAT_LOCAL_ID};
        break;
    case SETTLE_BLOCK_RESULT:
        block.kind = BLOCK_RESULT;
        block.result = (struct result){
            .call_id = flat->id, .is_error = flat->flags & FLAT_ERROR, .tool_name = STR("")};
        result_set_text(pool, &block.result, flat->text);
        break;
    case SETTLE_BLOCK_IMAGE:
        block.kind = BLOCK_MEDIA;
        block.media =
            flat->name.size > 0
                ? media_from_base64(pool, MEDIA_IMAGE, flat->name, flat->text)
                : media_new(pool, (struct media){MEDIA_IMAGE, MEDIA_URL, STR(""), flat->text});
        break;
    default:
        block.kind = BLOCK_OPAQUE;
        block.opaque = (struct opaque){flat->name, flat->text,
                                       flat->flags & FLAT_SERVER_CALL     ? SERVER_STEP_CALL
                                       : flat->flags & FLAT_SERVER_RESULT ? SERVER_STEP_RESULT
                                                                          : SERVER_STEP_NONE,
                                       flat->id};
    }
    return block;
}

static void
add_flat(struct arena *pool, settle_message *message, const struct flat_block *flat)
{
    if (flat->kind == SETTLE_BLOCK_TOOL) {
        message->setup->tools[message->setup->tool_count++] = (struct tool){
            flat->name, flat->text, flat->wrapper, flat->members, flat->flags & FLAT_STRICT_TOOL};
    } else if (message->role == SETTLE_ROLE_SYSTEM) {
        message->setup->system = flat->text;
    } else if (message->role == SETTLE_ROLE_COMPACTION) {
        message->compaction->summary = flat->text;
        message->compaction->introduction = flat->wrapper;
    } else if (message->role != SETTLE_ROLE_REPAIR) {
        message->blocks[message->block_count++] = block_from_flat(pool, flat);
    }
}

static void
take_contents(struct reader *reader, struct arena *pool, settle_message *message)
{
    int64_t from_depth = take_count(reader), from_block = take_count(reader),
            clip_bytes = take_count(reader);
    size_t count = take_at_most(reader, reader->rest.size / SMALLEST_BLOCK);
    void *items = arena_alloc(pool, count * sizeof(struct block));

    _Static_assert(sizeof(struct tool) <= sizeof(struct block), "the room must do for either");
    if (!items)
        return;
    message->capacity = count;
    if (message->role == SETTLE_ROLE_SYSTEM)
        message->setup->tools = items;
    else if (message->role == SETTLE_ROLE_REPAIR)
        *message->repair = (struct repair){from_depth, from_block};
    else if (message->role == SETTLE_ROLE_COMPACTION)
        *message->compaction = (struct compaction){from_depth, STR(""), STR(""), clip_bytes};
    else
        message->blocks = items;
    for (size_t i = 0; i < count && !reader->is_damaged; i++) {
        struct flat_block flat = take_flat(reader);

        if (fits_role(flat.kind, message->role))
            add_flat(pool, message, &flat);
        else
            damage(reader);
    }
}

static void
take_message(struct reader *reader, struct arena *pool, settle_message *message)
{
    message->flags = (unsigned)take_at_most(reader, UINT_MAX);
    message->stop = TAKE_ENUM(reader, settle_stop, SETTLE_STOPS);
    message->origin.dialect = take_dialect(reader);
    message->origin.server = take_string(reader);
    message->origin.model = take_string(reader);
    take_usage(reader, &message->usage);
    message->members = take_string(reader);
    take_contents(reader, pool, message);
}

settle_status
codec_decode_message(settle_str body, struct arena *pool, settle_message **out)
{
    struct reader reader = {arena_copy(pool, body), false};
    settle_message *message = message_new_in(pool, TAKE_ENUM(&reader, settle_role, SETTLE_ROLES));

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

    *out = (struct stored_attempt){.view = {.is_summary = flags & ATTEMPT_SUMMARY,
                                            .duration_ms = SETTLE_UNREPORTED,
                                            .first_content_ms = SETTLE_UNREPORTED}};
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
