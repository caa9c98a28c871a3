#include "report/encode.h"

void
encode_usage(struct json *json, const char *name, const settle_usage *usage)
{
    json_open(json, name, '{');
    json_number(json, "input", usage->input);
    json_number(json, "output", usage->output);
    json_number(json, "cache_read", usage->cache_read);
    json_number(json, "cache_write", usage->cache_write);
    json_number(json, "thinking", usage->thinking);
    json_close(json, '}');
}

static void
encode_call_members(struct json *json, const settle_block *call)
{
    json_text(json, "id", settle_block_id(call));
    json_text(json, "name", settle_block_name(call));
    json_value(json, "input", settle_block_text(call));
}

void
encode_calls(struct json *json, const char *name, const settle_message *message)
{
    json_open(json, name, '[');
    for (size_t i = 0; i < settle_message_call_count(message); i++) {
        json_open(json, NULL, '{');
        encode_call_members(json, settle_message_call(message, i));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void
encode_results_media(struct json *json, const settle_block *result)
{
    if (settle_block_media_count(result) == 0)
        return;
    json_open(json, "media", '[');
    for (size_t i = 0; i < settle_block_media_count(result); i++) {
        const settle_media *media = settle_block_media(result, i);

        json_open(json, NULL, '{');
        if (media->type)
            json_text(json, "type", media->type);
        if (media->url)
            json_text(json, "url", media->url);
        else if (media->file_id)
            json_text(json, "file_id", media->file_id);
        else
            json_number(json, "size", (int64_t)media->bytes.size);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void
encode_block(struct json *json, const settle_block *block)
{
    settle_block_kind kind = settle_block_kind_of(block);

    json_open(json, NULL, '{');
    json_text(json, "kind", settle_block_kind_name(kind));
    if (kind == SETTLE_BLOCK_CALL) {
        encode_call_members(json, block);
    } else {
        if (*settle_block_name(block))
            json_text(json, "name", settle_block_name(block));
        if (kind == SETTLE_BLOCK_RESULT) {
            json_text(json, "id", settle_block_id(block));
            json_bool(json, "is_error", settle_block_is_error(block));
            encode_results_media(json, block);
        }
        json_str(json, "text", settle_block_text(block));
    }
    json_close(json, '}');
}

void
encode_metadata(struct json *json, settle_str metadata)
{
    if (metadata.size > 0)
        json_value(json, "metadata", metadata);
}

static void
encode_time(struct json *json, int64_t unix_ms)
{
    json_number(json, "time_ms", unix_ms != 0 ? unix_ms : SETTLE_UNREPORTED);
}

/* The members that a message gets by being stored. */
static void
encode_stored_members(struct json *json, const settle_message *message)
{
    json_id(json, "id", settle_message_id(message));
    encode_time(json, settle_message_time_ms(message));
    encode_metadata(json, settle_message_metadata(message));
}

void
encode_message(struct json *json, const settle_message *message)
{
    json_open(json, NULL, '{');
    json_number(json, "turn", settle_message_turn(message));
    json_text(json, "role", settle_role_name(settle_message_role(message)));
    if (settle_message_is_note(message))
        json_bool(json, "is_note", true);
    if (settle_message_is_corrected(message))
        json_bool(json, "is_corrected", true);
    if (settle_message_role(message) == SETTLE_ROLE_ASSISTANT) {
        json_text(json, "dialect", settle_dialect_name(settle_message_dialect(message)));
        json_text(json, "model", settle_message_model(message));
        json_text(json, "stop", settle_stop_name(settle_message_stop(message)));
        encode_usage(json, "usage", settle_message_usage(message));
    }
    json_open(json, "blocks", '[');
    for (size_t i = 0; i < settle_message_block_count(message); i++)
        encode_block(json, settle_message_block(message, i));
    json_close(json, ']');
    encode_stored_members(json, message);
    json_close(json, '}');
}

void
encode_fault(struct json *json, const settle_fault *fault)
{
    json_open(json, "error", '{');
    json_text(json, "kind", settle_fault_kind_name(fault->kind));
    json_str(json, "message", str_from(fault->message));
    json_text(json, "code", fault->code);
    json_number(json, "status", fault->status != 0 ? fault->status : SETTLE_UNREPORTED);
    json_text(json, "request_id", fault->request_id);
    json_number(json, "offset", (int64_t)fault->offset);
    json_number(json, "event", (int64_t)fault->event);
    json_close(json, '}');
}

void
encode_decision(struct json *json, const settle_decision *decision)
{
    json_open(json, "decision", '{');
    json_text(json, "kind", settle_decision_kind_name(decision->kind));
    json_str(json, "reason", str_from(decision->reason));
    json_number(json, "wait_ms", decision->wait_ms);
    json_close(json, '}');
}

void
encode_loss(struct json *json, const settle_loss *loss)
{
    json_open(json, NULL, '{');
    json_text(json, "kind", settle_loss_kind_name(loss->kind));
    json_str(json, "message", str_from(loss->message));
    json_close(json, '}');
}

void
encode_attempt(struct json *json, const settle_attempt *attempt)
{
    json_open(json, NULL, '{');
    json_number(json, "number", attempt->number);
    encode_time(json, attempt->time_ms);
    json_number(json, "duration_ms", attempt->duration_ms);
    json_number(json, "first_content_ms", attempt->first_content_ms);
    json_text(json, "dialect", settle_dialect_name(attempt->dialect));
    json_text(json, "model", attempt->model);
    json_text(json, "request_id", attempt->request_id);
    json_bool(json, "is_summary", attempt->is_summary);
    json_bool(json, "is_kept", attempt->is_kept);
    encode_usage(json, "usage", &attempt->usage);
    if (attempt->fault)
        encode_fault(json, attempt->fault);
    if (attempt->decision)
        encode_decision(json, attempt->decision);
    if (attempt->loss_count > 0) {
        json_open(json, "losses", '[');
        for (size_t i = 0; i < attempt->loss_count; i++)
            encode_loss(json, &attempt->losses[i]);
        json_close(json, ']');
    }
    if (attempt->prompt.size > 0)
        json_str(json, "prompt", attempt->prompt);
    json_close(json, '}');
}

static void
encode_provider_message(struct json *json, const settle_message *answer)
{
    char *message;
    size_t size;

    must_succeed(settle_message_json(answer, &message, &size));
    json_value(json, "message", (settle_str){message, size});
    settle_free(message);
}

void
encode_committed(struct json *json, const settle_message *answer)
{
    json_text(json, "outcome", "committed");
    json_text(json, "dialect", settle_dialect_name(settle_message_dialect(answer)));
    json_text(json, "stop", settle_stop_name(settle_message_stop(answer)));
    json_str(json, "text", settle_message_text(answer));
    json_str(json, "thinking", settle_message_thinking(answer));
    encode_calls(json, "tool_calls", answer);
    if (settle_message_role(answer) == SETTLE_ROLE_ASSISTANT)
        encode_provider_message(json, answer);
    encode_usage(json, "usage", settle_message_usage(answer));
    encode_stored_members(json, answer);
}

void
encode_discarded(struct json *json, settle_dialect dialect, const settle_usage *usage,
                 const settle_fault *fault, const settle_decision *decision)
{
    json_text(json, "outcome", "discarded");
    json_text(json, "dialect", settle_dialect_name(dialect));
    json_text(json, "stop", settle_stop_name(fault->stop));
    json_value(json, "tool_calls", str_from("[]"));
    encode_usage(json, "usage", usage);
    encode_fault(json, fault);
    encode_decision(json, decision);
}
