#include "neutral/message.h"

#include "base/base64.h"

void
neutral_usage(struct buf *out, const char *name, const settle_usage *usage)
{
    member_open(out, name, '{');
    member_number(out, "input", usage->input);
    member_number(out, "output", usage->output);
    member_number(out, "cache_read", usage->cache_read);
    member_number(out, "cache_write", usage->cache_write);
    member_number(out, "thinking", usage->thinking);
    buf_add_char(out, '}');
}

static void
write_call_members(struct buf *out, const settle_block *call)
{
    member_text(out, "id", settle_block_id(call));
    member_text(out, "name", settle_block_name(call));
    member_json(out, "input", settle_block_text(call));
}

static void
write_calls(struct buf *out, const char *name, const settle_message *message)
{
    member_open(out, name, '[');
    for (size_t i = 0; i < settle_message_call_count(message); i++) {
        member_open(out, NULL, '{');
        write_call_members(out, settle_message_call(message, i));
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
}

static void
write_media(struct buf *out, const settle_media *media, settle_json_detail detail)
{
    member_open(out, NULL, '{');
    if (media->type)
        member_text(out, "type", media->type);
    if (media->url)
        member_text(out, "url", media->url);
    else if (media->file_id)
        member_text(out, "file_id", media->file_id);
    else
        member_number(out, "size", (int64_t)media->bytes.size);
    if (detail != SETTLE_JSON_BRIEF && media->bytes.size > 0) {
        member_open(out, "data", '"');
        base64_encode(out, media->bytes);
        buf_add_char(out, '"');
    }
    buf_add_char(out, '}');
}

static void
write_result_members(struct buf *out, const settle_block *result, settle_json_detail detail)
{
    member_text(out, "id", settle_block_id(result));
    member_bool(out, "is_error", settle_block_is_error(result));
    if (settle_block_media_count(result) == 0)
        return;
    member_open(out, "media", '[');
    for (size_t i = 0; i < settle_block_media_count(result); i++)
        write_media(out, settle_block_media(result, i), detail);
    buf_add_char(out, ']');
}

static void
write_block(struct buf *out, const settle_block *block, settle_json_detail detail)
{
    settle_block_kind kind = settle_block_kind_of(block);

    member_open(out, NULL, '{');
    member_text(out, "kind", settle_block_kind_name(kind));
    if (kind == SETTLE_BLOCK_CALL) {
        write_call_members(out, block);
    } else {
        if (*settle_block_name(block))
            member_text(out, "name", settle_block_name(block));
        if (kind == SETTLE_BLOCK_RESULT)
            write_result_members(out, block, detail);
        member_str(out, "text", settle_block_text(block));
    }
    buf_add_char(out, '}');
}

static void
write_blocks(struct buf *out, const settle_message *message, settle_json_detail detail)
{
    member_open(out, "blocks", '[');
    for (size_t i = 0; i < settle_message_block_count(message); i++)
        write_block(out, settle_message_block(message, i), detail);
    buf_add_char(out, ']');
}

/* The members that say where a message stands in its conversation. */
static void
write_place_members(struct buf *out, const settle_message *message)
{
    member_number(out, "turn", settle_message_turn(message));
    member_text(out, "role", settle_role_name(settle_message_role(message)));
    if (settle_message_is_note(message))
        member_bool(out, "is_note", true);
    if (settle_message_is_corrected(message))
        member_bool(out, "is_corrected", true);
}

/* The members that gather a message's blocks by kind. */
static void
write_gathered_members(struct buf *out, const settle_message *message)
{
    member_str(out, "text", settle_message_text(message));
    member_str(out, "thinking", settle_message_thinking(message));
    write_calls(out, "tool_calls", message);
}

/* The members that a message gets by being stored. */
static void
write_stored_members(struct buf *out, const settle_message *message)
{
    member_id(out, "id", settle_message_id(message));
    member_time(out, settle_message_time_ms(message));
    member_metadata(out, settle_message_metadata(message));
}

void
neutral_message(struct buf *out, const char *name, const settle_message *message,
                settle_json_detail detail)
{
    member_open(out, name, '{');
    write_place_members(out, message);
    if (settle_message_role(message) == SETTLE_ROLE_ASSISTANT) {
        member_text(out, "dialect", settle_dialect_name(settle_message_dialect(message)));
        member_text(out, "model", settle_message_model(message));
        member_text(out, "stop", settle_stop_name(settle_message_stop(message)));
        neutral_usage(out, "usage", settle_message_usage(message));
    }
    write_blocks(out, message, detail);
    if (detail != SETTLE_JSON_BRIEF)
        write_gathered_members(out, message);
    write_stored_members(out, message);
    buf_add_char(out, '}');
}

/* A summary has no provider's JSON, nor has a turn that was interrupted before any text. */
static void
write_provider_message(struct buf *out, const settle_message *answer)
{
    char *json;
    size_t size;
    settle_status status = settle_message_json(answer, &json, &size);

    if (status == SETTLE_OK)
        member_json(out, "message", (settle_str){json, size});
    else if (status == SETTLE_ERR_NOMEM)
        buf_fail(out);
    settle_free(json);
}

void
neutral_answer_members(struct buf *out, const settle_message *answer, settle_json_detail detail)
{
    member_text(out, "dialect", settle_dialect_name(settle_message_dialect(answer)));
    member_text(out, "stop", settle_stop_name(settle_message_stop(answer)));
    write_gathered_members(out, answer);
    if (detail != SETTLE_JSON_LEAN)
        write_provider_message(out, answer);
    neutral_usage(out, "usage", settle_message_usage(answer));
    write_stored_members(out, answer);
    if (detail != SETTLE_JSON_BRIEF) {
        write_place_members(out, answer);
        member_text(out, "model", settle_message_model(answer));
    }
    if (detail == SETTLE_JSON_FULL)
        write_blocks(out, answer, detail);
}

settle_status
settle_json_message(const settle_message *message, settle_json_detail detail, char **json,
                    size_t *size)
{
    struct buf out = {0};

    neutral_message(&out, NULL, message, detail);
    return buf_release(&out, json, size);
}

settle_status
settle_json_calls(const settle_message *message, char **json, size_t *size)
{
    struct buf out = {0};

    write_calls(&out, NULL, message);
    return buf_release(&out, json, size);
}

settle_status
settle_json_usage(const settle_usage *usage, char **json, size_t *size)
{
    struct buf out = {0};

    neutral_usage(&out, NULL, usage);
    return buf_release(&out, json, size);
}
