#include "neutral/attempt.h"
#include "neutral/message.h"

static const char *
type_of_delta(settle_block_kind kind)
{
    if (kind == SETTLE_BLOCK_TEXT)
        return "text";
    return kind == SETTLE_BLOCK_THINKING ? "thinking" : "input";
}

static void
write_block_members(struct buf *out, const char *type, const settle_event *event)
{
    member_text(out, "type", type);
    member_number(out, "block", (int64_t)event->block);
    if (event->kind != SETTLE_EVENT_DELTA)
        member_text(out, "kind", settle_block_kind_name(event->block_kind));
}

static void
write_request_members(struct buf *out, const settle_attempt *attempt)
{
    member_text(out, "type", "request");
    member_number(out, "attempt", attempt->number);
    member_text(out, "dialect", settle_dialect_name(attempt->dialect));
    member_text(out, "model", attempt->model);
    member_bool(out, "is_summary", attempt->is_summary);
}

static void
write_decision_members(struct buf *out, const settle_attempt *attempt, settle_json_detail detail)
{
    member_text(out, "type", "decision");
    member_number(out, "attempt", attempt->number);
    neutral_usage(out, "usage", &attempt->usage);
    if (attempt->fault)
        neutral_fault(out, "error", attempt->fault, detail);
    neutral_decision(out, "decision", attempt->decision);
}

static void
write_event_members(struct buf *out, const settle_event *event, settle_json_detail detail)
{
    switch (event->kind) {
    case SETTLE_EVENT_BLOCK_START:
        write_block_members(out, "start", event);
        if (event->text.size > 0)
            member_str(out, "name", event->text);
        break;
    case SETTLE_EVENT_DELTA:
        write_block_members(out, type_of_delta(event->block_kind), event);
        member_str(out, "text", event->text);
        if (event->is_commentary)
            member_bool(out, "is_commentary", true);
        break;
    case SETTLE_EVENT_BLOCK_END:
        write_block_members(out, "end", event);
        break;
    case SETTLE_EVENT_RETRACT:
        write_block_members(out, "retract", event);
        member_str(out, "text", event->text);
        break;
    case SETTLE_EVENT_REQUEST:
        write_request_members(out, event->attempt);
        break;
    case SETTLE_EVENT_DECISION:
        write_decision_members(out, event->attempt, detail);
        break;
    case SETTLE_EVENT_LOSS:
        member_text(out, "type", "loss");
        neutral_loss_members(out, event->loss);
        break;
    case SETTLE_EVENT_COMMIT:
        member_text(out, "type", "commit");
        break;
    case SETTLE_EVENT_FAIL:
        member_text(out, "type", "fail");
        neutral_fault(out, "error", event->fault, detail);
        break;
    }
}

settle_status
settle_json_event(const settle_event *event, settle_json_detail detail, char **json, size_t *size)
{
    struct buf out = {0};

    member_open(&out, NULL, '{');
    write_event_members(&out, event, detail);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}
