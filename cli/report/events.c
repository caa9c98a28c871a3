#include "report/events.h"

#include "report/encode.h"

static const char *
type_of_delta(settle_block_kind kind)
{
    if (kind == SETTLE_BLOCK_TEXT)
        return "text";
    return kind == SETTLE_BLOCK_THINKING ? "thinking" : "input";
}

static void
encode_block_members(struct json *json, const char *type, const settle_event *event)
{
    json_text(json, "type", type);
    json_number(json, "block", (int64_t)event->block);
    if (event->kind != SETTLE_EVENT_DELTA)
        json_text(json, "kind", settle_block_kind_name(event->block_kind));
}

static void
encode_request_members(struct json *json, const settle_attempt *attempt)
{
    json_text(json, "type", "request");
    json_number(json, "attempt", attempt->number);
    json_text(json, "dialect", settle_dialect_name(attempt->dialect));
    json_text(json, "model", attempt->model);
    json_bool(json, "is_summary", attempt->is_summary);
}

static void
encode_decision_members(struct json *json, const settle_attempt *attempt)
{
    json_text(json, "type", "decision");
    json_number(json, "attempt", attempt->number);
    encode_usage(json, "usage", &attempt->usage);
    if (attempt->fault)
        encode_fault(json, attempt->fault);
    encode_decision(json, attempt->decision);
}

static void
encode_event_members(struct json *json, const settle_event *event)
{
    switch (event->kind) {
    case SETTLE_EVENT_BLOCK_START:
        encode_block_members(json, "start", event);
        if (event->text.size > 0)
            json_str(json, "name", event->text);
        break;
    case SETTLE_EVENT_DELTA:
        encode_block_members(json, type_of_delta(event->block_kind), event);
        json_str(json, "text", event->text);
        if (event->is_commentary)
            json_bool(json, "is_commentary", true);
        break;
    case SETTLE_EVENT_BLOCK_END:
        encode_block_members(json, "end", event);
        break;
    case SETTLE_EVENT_RETRACT:
        encode_block_members(json, "retract", event);
        json_str(json, "text", event->text);
        break;
    case SETTLE_EVENT_REQUEST:
        encode_request_members(json, event->attempt);
        break;
    case SETTLE_EVENT_DECISION:
        encode_decision_members(json, event->attempt);
        break;
    case SETTLE_EVENT_LOSS:
        json_text(json, "type", "loss");
        json_text(json, "kind", settle_loss_kind_name(event->loss->kind));
        json_str(json, "message", str_from(event->loss->message));
        break;
    case SETTLE_EVENT_COMMIT:
        json_text(json, "type", "commit");
        break;
    case SETTLE_EVENT_FAIL:
        json_text(json, "type", "fail");
        encode_fault(json, event->fault);
        break;
    }
}

void
events_print(const settle_event *event)
{
    struct json json = json_start_line(stdout);

    encode_event_members(&json, event);
    json_end_line(&json);
    fflush(stdout);
}
