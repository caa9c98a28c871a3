#include "history/format1.h"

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

static unsigned
take_at_most(struct wire_reader *reader, size_t most)
{
    return (unsigned)wire_take_at_most(reader, most, VERDICT_DAMAGED);
}

static void
take_usage(struct wire_reader *reader, settle_usage *usage)
{
    usage->input = wire_take_count(reader);
    usage->output = wire_take_count(reader);
    usage->cache_read = wire_take_count(reader);
    usage->cache_write = wire_take_count(reader);
    usage->thinking = wire_take_count(reader);
}

static struct flat_block
take_flat(struct wire_reader *reader)
{
    struct flat_block block;

    block.kind = (settle_block_kind)take_at_most(reader, SETTLE_BLOCK_OTHER);
    block.flags = take_at_most(reader, UINT_MAX);
    block.text = wire_take_string(reader);
    block.id = wire_take_string(reader);
    block.name = wire_take_string(reader);
    block.members = wire_take_string(reader);
    block.wrapper = wire_take_string(reader);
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
        block.prose = (struct prose){
            .text = flat->text, .item_id = flat->id, .is_refusal = flat->flags & FLAT_REFUSAL};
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
        block.media = flat->name.size > 0
                          ? media_from_base64(pool, MEDIA_IMAGE, flat->name, flat->text)
                          : media_new(pool, (struct media){.kind = MEDIA_IMAGE,
                                                           .source = MEDIA_URL,
                                                           .type = STR(""),
                                                           .payload = flat->text});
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
        message->setup->tools[message->setup->tool_count++] =
            (struct tool){.name = flat->name,
                          .description = flat->text,
                          .schema = flat->wrapper,
                          .members = flat->members,
                          .grammar = STR(""),
                          .is_strict = flat->flags & FLAT_STRICT_TOOL};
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
take_contents(struct wire_reader *reader, struct arena *pool, settle_message *message)
{
    int64_t from_depth = wire_take_count(reader), from_block = wire_take_count(reader),
            clip_bytes = wire_take_count(reader);
    size_t count = take_at_most(reader, reader->rest.size / SMALLEST_BLOCK);
    void *items = arena_alloc(pool, count * sizeof(struct block));

    _Static_assert(sizeof(struct tool) <= sizeof(struct block), "the room must do for either");
    if (!items)
        return;
    message->capacity = count;
    if (message->role == SETTLE_ROLE_SYSTEM) {
        message->setup->tools = items;
    } else if (message->role == SETTLE_ROLE_REPAIR) {
        message->repair->from_depth = from_depth;
        message->repair->from_block = from_block;
    } else if (message->role == SETTLE_ROLE_COMPACTION) {
        message->compaction->kept_from = from_depth;
        message->compaction->clip_bytes = clip_bytes;
    } else {
        message->blocks = items;
    }
    for (size_t i = 0; i < count && reader->verdict == VERDICT_SOUND; i++) {
        struct flat_block flat = take_flat(reader);

        if (fits_role(flat.kind, message->role))
            add_flat(pool, message, &flat);
        else
            wire_fail(reader, VERDICT_DAMAGED);
    }
}

static void
take_message(struct wire_reader *reader, struct arena *pool, settle_message *message)
{
    message->flags = take_at_most(reader, MESSAGE_HELD | MESSAGE_SYNTHETIC);
    message->stop = take_at_most(reader, SETTLE_STOP_CONTEXT_WINDOW);
    message->origin.dialect = take_at_most(reader, SETTLE_DIALECT_GEMINI);
    message->origin.server = wire_take_string(reader);
    message->origin.model = wire_take_string(reader);
    take_usage(reader, &message->usage);
    message->members = wire_take_string(reader);
    take_contents(reader, pool, message);
}

enum verdict
format1_decode_record(settle_str body, struct arena *pool, settle_message **out)
{
    struct wire_reader reader = {.rest = arena_copy(pool, body)};
    settle_message *message = message_new_in(pool, take_at_most(&reader, SETTLE_ROLE_REPAIR));

    if (message)
        take_message(&reader, pool, message);
    *out = message;
    return pool->failed ? VERDICT_NO_MEMORY : wire_finish(&reader);
}

static void
take_fault(struct wire_reader *reader, settle_fault *fault)
{
    fault->kind = take_at_most(reader, SETTLE_FAULT_NO_MEMORY);
    fault->message = wire_take_string(reader).data;
    fault->code = wire_take_string(reader).data;
    fault->request_id = wire_take_string(reader).data;
    fault->status = (int)wire_take_number(reader);
    fault->stop = take_at_most(reader, SETTLE_STOP_CONTEXT_WINDOW);
    fault->wait_ms = wire_take_number(reader);
    fault->offset = (uint64_t)wire_take_number(reader);
    fault->event = (uint64_t)wire_take_number(reader);
    fault->had_effects = take_at_most(reader, 1);
}

enum verdict
format1_decode_attempt(settle_str body, struct arena *arena, struct stored_attempt *out)
{
    struct wire_reader reader = {.rest = arena_copy(arena, body)};
    size_t flags = take_at_most(&reader, 2 * ATTEMPT_HAS_DECISION - 1);

    *out = (struct stored_attempt){.view = {.is_summary = flags & ATTEMPT_SUMMARY,
                                            .duration_ms = SETTLE_UNREPORTED,
                                            .first_content_ms = SETTLE_UNREPORTED}};
    out->view.dialect = take_at_most(&reader, SETTLE_DIALECT_GEMINI);
    out->view.model = wire_take_string(&reader).data;
    out->view.request_id = wire_take_string(&reader).data;
    take_usage(&reader, &out->view.usage);
    if (flags & ATTEMPT_HAS_FAULT) {
        take_fault(&reader, &out->fault);
        out->view.fault = &out->fault;
    }
    if (flags & ATTEMPT_HAS_DECISION) {
        out->decision.kind = take_at_most(&reader, SETTLE_DECISION_FAIL);
        out->decision.wait_ms = wire_take_number(&reader);
        out->decision.reason = wire_take_string(&reader).data;
        out->view.decision = &out->decision;
    }
    return arena->failed ? VERDICT_NO_MEMORY : wire_finish(&reader);
}
