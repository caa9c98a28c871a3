#include "history/attempt_codec.h"

enum { TAG_FAULT = 12, TAG_DECISION = 13, TAG_LOSSES = 14 };

static const struct field attempt_fields[] = {
    [1] = FIELD(OPTIONAL, BOOL, settle_attempt, is_summary),
    [2] = FIELD(OPTIONAL, DIALECT, settle_attempt, dialect),
    [3] = FIELD(OPTIONAL, C_STRING, settle_attempt, model),
    [4] = FIELD(OPTIONAL, C_STRING, settle_attempt, request_id),
    [5] = FIELD(OPTIONAL, COUNT, settle_attempt, usage.input),
    [6] = FIELD(OPTIONAL, COUNT, settle_attempt, usage.output),
    [7] = FIELD(OPTIONAL, COUNT, settle_attempt, usage.cache_read),
    [8] = FIELD(OPTIONAL, COUNT, settle_attempt, usage.cache_write),
    [9] = FIELD(OPTIONAL, COUNT, settle_attempt, usage.thinking),
    [10] = FIELD(OPTIONAL, COUNT, settle_attempt, duration_ms),
    [11] = FIELD(OPTIONAL, COUNT, settle_attempt, first_content_ms),
    [TAG_FAULT] = LIST_FIELD(OPTIONAL),
    [TAG_DECISION] = LIST_FIELD(OPTIONAL),
    [TAG_LOSSES] = LIST_FIELD(OPTIONAL),
};

static const struct field fault_fields[] = {
    [1] = ENUM_FIELD(OPTIONAL, LAST_OF(SETTLE_FAULT_KINDS), settle_fault, kind),
    [2] = FIELD(OPTIONAL, C_STRING, settle_fault, message),
    [3] = FIELD(OPTIONAL, C_STRING, settle_fault, code),
    [4] = FIELD(OPTIONAL, C_STRING, settle_fault, request_id),
    [5] = FIELD(OPTIONAL, INT, settle_fault, status),
    [6] = ENUM_FIELD(OPTIONAL, LAST_OF(SETTLE_STOPS), settle_fault, stop),
    [7] = FIELD(OPTIONAL, COUNT, settle_fault, wait_ms),
    [8] = FIELD(OPTIONAL, NUMBER, settle_fault, offset),
    [9] = FIELD(OPTIONAL, NUMBER, settle_fault, event),
    [10] = FIELD(OPTIONAL, BOOL, settle_fault, had_effects),
};

static const struct field decision_fields[] = {
    [1] = ENUM_FIELD(OPTIONAL, LAST_OF(SETTLE_DECISION_KINDS), settle_decision, kind),
    [2] = FIELD(OPTIONAL, NUMBER, settle_decision, wait_ms),
    [3] = FIELD(OPTIONAL, C_STRING, settle_decision, reason),
};

static const struct field loss_fields[] = {
    [1] = ENUM_FIELD(OPTIONAL, LAST_OF(SETTLE_LOSS_KINDS), settle_loss, kind),
    [2] = FIELD(OPTIONAL, C_STRING, settle_loss, message),
};

static const struct field_table attempt_table = FIELD_TABLE(attempt_fields),
                                loss_table = FIELD_TABLE(loss_fields),
                                fault_table = FIELD_TABLE(fault_fields),
                                decision_table = FIELD_TABLE(decision_fields);

void
attempt_encode(struct field_writer *writer, const settle_attempt *attempt)
{
    field_writer_clear(writer);
    fields_put(writer, 0, attempt_table, attempt);
    if (attempt->fault)
        fields_put_single(writer, attempt_table, TAG_FAULT, fault_table, attempt->fault);
    if (attempt->decision)
        fields_put_single(writer, attempt_table, TAG_DECISION, decision_table, attempt->decision);
    fields_put_list(writer, attempt_table, TAG_LOSSES, attempt->loss_count);
    for (size_t i = 0; i < attempt->loss_count; i++) {
        fields_put(writer, 0, loss_table, &attempt->losses[i]);
        fields_put_end(writer);
    }
    fields_put_end(writer);
}

static void
take_losses(struct field_reader *reader, settle_attempt *attempt)
{
    settle_loss *losses = fields_take_list(reader, sizeof *losses, &attempt->loss_count);

    for (size_t i = 0; i < attempt->loss_count; i++) {
        losses[i] = (settle_loss){0};
        fields_reset(loss_table, &losses[i]);
        fields_take_kind(reader, 0);
        fields_take(reader, loss_table, &losses[i]);
    }
    attempt->losses = losses;
}

enum verdict
attempt_decode(settle_str body, struct arena *arena, struct stored_attempt *out)
{
    struct field_reader reader = {.wire.rest = arena_copy(arena, body), .arena = arena};

    *out = (struct stored_attempt){0};
    fields_reset(attempt_table, &out->view);
    fields_take_kind(&reader, 0);
    for (unsigned tag; (tag = fields_take(&reader, attempt_table, &out->view)) != 0;) {
        if (tag == TAG_FAULT) {
            fields_reset(fault_table, &out->fault);
            fields_take_single(&reader, fault_table, &out->fault);
            out->view.fault = &out->fault;
        } else if (tag == TAG_LOSSES) {
            take_losses(&reader, &out->view);
        } else {
            fields_reset(decision_table, &out->decision);
            fields_take_single(&reader, decision_table, &out->decision);
            out->view.decision = &out->decision;
        }
    }
    return field_reader_finish(&reader);
}
