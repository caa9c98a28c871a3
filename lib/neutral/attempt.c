#include "neutral/attempt.h"

#include "neutral/message.h"

void
neutral_fault(struct buf *out, const char *name, const settle_fault *fault,
              settle_json_detail detail)
{
    member_open(out, name, '{');
    member_text(out, "kind", settle_fault_kind_name(fault->kind));
    member_str(out, "message", str_of(fault->message));
    member_text(out, "code", fault->code);
    member_number(out, "status", fault->status != 0 ? fault->status : SETTLE_UNREPORTED);
    member_text(out, "request_id", fault->request_id);
    member_number(out, "offset", (int64_t)fault->offset);
    member_number(out, "event", (int64_t)fault->event);
    if (detail != SETTLE_JSON_BRIEF) {
        member_text(out, "stop", settle_stop_name(fault->stop));
        member_number(out, "wait_ms", fault->wait_ms);
        member_bool(out, "had_effects", fault->had_effects);
    }
    buf_add_char(out, '}');
}

void
neutral_decision(struct buf *out, const char *name, const settle_decision *decision)
{
    member_open(out, name, '{');
    member_text(out, "kind", settle_decision_kind_name(decision->kind));
    member_str(out, "reason", str_of(decision->reason));
    member_number(out, "wait_ms", decision->wait_ms);
    buf_add_char(out, '}');
}

void
neutral_loss_members(struct buf *out, const settle_loss *loss)
{
    member_text(out, "kind", settle_loss_kind_name(loss->kind));
    member_str(out, "message", str_of(loss->message));
}

void
neutral_loss(struct buf *out, const settle_loss *loss)
{
    member_open(out, NULL, '{');
    neutral_loss_members(out, loss);
    buf_add_char(out, '}');
}

/* Pairs, and no object, since a name may come more than once. */
static void
write_headers(struct buf *out, const char *const *lines)
{
    member_open(out, "headers", '[');
    for (; *lines; lines++) {
        settle_str line = str_of(*lines);
        size_t name_size = strcspn(*lines, ":");

        member_open(out, NULL, '[');
        member_str(out, NULL, str_prefix(line, name_size));
        member_str(out, NULL, str_trim(str_after(line, name_size + 1)));
        buf_add_char(out, ']');
    }
    buf_add_char(out, ']');
}

void
neutral_attempt(struct buf *out, const settle_attempt *attempt, settle_json_detail detail)
{
    member_open(out, NULL, '{');
    member_number(out, "number", attempt->number);
    member_time(out, attempt->time_ms);
    member_number(out, "duration_ms", attempt->duration_ms);
    member_number(out, "first_content_ms", attempt->first_content_ms);
    member_text(out, "dialect", settle_dialect_name(attempt->dialect));
    member_text(out, "model", attempt->model);
    member_text(out, "request_id", attempt->request_id);
    member_bool(out, "is_summary", attempt->is_summary);
    member_bool(out, "is_kept", attempt->is_kept);
    neutral_usage(out, "usage", &attempt->usage);
    if (attempt->fault)
        neutral_fault(out, "error", attempt->fault, detail);
    if (attempt->decision)
        neutral_decision(out, "decision", attempt->decision);
    if (attempt->loss_count > 0) {
        member_open(out, "losses", '[');
        for (size_t i = 0; i < attempt->loss_count; i++)
            neutral_loss(out, &attempt->losses[i]);
        buf_add_char(out, ']');
    }
    if (attempt->prompt.size > 0)
        member_str(out, "prompt", attempt->prompt);
    if (detail != SETTLE_JSON_BRIEF && attempt->headers)
        write_headers(out, attempt->headers);
    buf_add_char(out, '}');
}

settle_status
settle_json_fault(const settle_fault *fault, settle_json_detail detail, char **json, size_t *size)
{
    struct buf out = {0};

    neutral_fault(&out, NULL, fault, detail);
    return buf_release(&out, json, size);
}

settle_status
settle_json_decision(const settle_decision *decision, char **json, size_t *size)
{
    struct buf out = {0};

    neutral_decision(&out, NULL, decision);
    return buf_release(&out, json, size);
}

settle_status
settle_json_loss(const settle_loss *loss, char **json, size_t *size)
{
    struct buf out = {0};

    neutral_loss(&out, loss);
    return buf_release(&out, json, size);
}

settle_status
settle_json_attempt(const settle_attempt *attempt, settle_json_detail detail, char **json,
                    size_t *size)
{
    struct buf out = {0};

    neutral_attempt(&out, attempt, detail);
    return buf_release(&out, json, size);
}
