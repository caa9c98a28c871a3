#include "neutral/attempt.h"
#include "neutral/message.h"

static void
write_committed_members(struct buf *out, const settle_message *answer, settle_json_detail detail)
{
    member_text(out, "outcome", "committed");
    neutral_answer_members(out, answer, detail);
}

static void
write_discarded_members(struct buf *out, settle_dialect dialect, const settle_usage *usage,
                        const settle_fault *fault, const settle_decision *decision,
                        settle_json_detail detail)
{
    member_text(out, "outcome", "discarded");
    member_text(out, "dialect", settle_dialect_name(dialect));
    member_text(out, "stop", settle_stop_name(fault->stop));
    member_json(out, "tool_calls", STR("[]"));
    neutral_usage(out, "usage", usage);
    neutral_fault(out, "error", fault, detail);
    neutral_decision(out, "decision", decision);
}

static settle_status
refuse_unended(char **json, size_t *size)
{
    *json = NULL;
    *size = 0;
    return SETTLE_ERR_USAGE;
}

settle_status
settle_json_committed(const settle_message *answer, settle_json_detail detail, char **json,
                      size_t *size)
{
    struct buf out = {0};

    member_open(&out, NULL, '{');
    write_committed_members(&out, answer, detail);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}

settle_status
settle_json_discarded(settle_dialect dialect, const settle_usage *usage, const settle_fault *fault,
                      const settle_decision *decision, settle_json_detail detail, char **json,
                      size_t *size)
{
    struct buf out = {0};

    member_open(&out, NULL, '{');
    write_discarded_members(&out, dialect, usage, fault, decision, detail);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}

settle_status
settle_json_stream_outcome(const settle_stream *stream, settle_json_detail detail, char **json,
                           size_t *size)
{
    const settle_decision *decision = settle_stream_decision(stream);
    const settle_fault *fault = settle_stream_fault(stream);

    if (!decision)
        return refuse_unended(json, size);
    if (!fault)
        return settle_json_committed(settle_stream_message(stream), detail, json, size);
    return settle_json_discarded(settle_stream_dialect(stream), settle_stream_usage(stream), fault,
                                 decision, detail, json, size);
}

static void
add_count(int64_t *total, int64_t count)
{
    if (count != SETTLE_UNREPORTED)
        *total = (*total == SETTLE_UNREPORTED ? 0 : *total) + count;
}

/* A failed turn has the tokens of all its attempts, and the dialect of the last. */
static void
write_failure_members(struct buf *out, const settle_turn *turn, settle_json_detail detail)
{
    settle_usage spent = {SETTLE_UNREPORTED, SETTLE_UNREPORTED, SETTLE_UNREPORTED,
                          SETTLE_UNREPORTED, SETTLE_UNREPORTED};
    settle_decision decision = {SETTLE_DECISION_FAIL, 0,
                                settle_status_text(settle_turn_status(turn))};
    settle_dialect dialect = SETTLE_DIALECT_AUTO;
    const settle_attempt *attempt;

    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)); i++) {
        add_count(&spent.input, attempt->usage.input);
        add_count(&spent.output, attempt->usage.output);
        add_count(&spent.cache_read, attempt->usage.cache_read);
        add_count(&spent.cache_write, attempt->usage.cache_write);
        add_count(&spent.thinking, attempt->usage.thinking);
        dialect = attempt->dialect;
        if (attempt->decision && attempt->decision->kind == SETTLE_DECISION_FAIL)
            decision.reason = attempt->decision->reason;
    }
    write_discarded_members(out, dialect, &spent, settle_turn_fault(turn), &decision, detail);
    if (detail != SETTLE_JSON_BRIEF && settle_turn_message(turn))
        neutral_message(out, "unstored", settle_turn_message(turn), detail);
}

static void
write_turn_lists(struct buf *out, const settle_turn *turn, settle_json_detail detail)
{
    member_open(out, "losses", '[');
    for (size_t i = 0; settle_turn_loss(turn, i); i++)
        neutral_loss(out, settle_turn_loss(turn, i));
    buf_add_char(out, ']');
    member_open(out, "attempts", '[');
    for (size_t i = 0; settle_turn_attempt(turn, i); i++)
        neutral_attempt(out, settle_turn_attempt(turn, i), detail);
    buf_add_char(out, ']');
}

settle_status
settle_json_turn_outcome(const settle_turn *turn, settle_json_detail detail, char **json,
                         size_t *size)
{
    const settle_message *answer = settle_turn_message(turn);
    bool is_committed = settle_turn_status(turn) == SETTLE_OK && answer;
    struct buf out = {0};

    /* A turn that was exported has ended too, but with neither. */
    if (!is_committed && !settle_turn_fault(turn))
        return refuse_unended(json, size);
    member_open(&out, NULL, '{');
    if (is_committed)
        write_committed_members(&out, answer, detail);
    else
        write_failure_members(&out, turn, detail);
    write_turn_lists(&out, turn, detail);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}
