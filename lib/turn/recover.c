/* The end of an attempt: what it brought, the decision, and carrying that out. */
#include "turn/turn.h"

#include "base/utf8.h"

#define CANNOT_GO_ON "the turn cannot go on"

enum { RAISE_FACTOR = 4, RAISED_FROM_NOTHING = 32000 };

/* An attempt's fault, and what has come of it so far. */
struct recovery {
    struct fault fault;
    settle_decision decision;
    settle_str note;     /* the validate hook's */
    const char *refusal; /* why the turn must fail, whatever the table or a hook would decide */
};

static const char *
keep_text(settle_turn *turn, const char *text)
{
    return utf8_copy_mended(&turn->arena, str_of(text)).data;
}

/* A fault that the turn finds in a response that its stream took as valid. */
static struct fault
fault_in_valid(settle_turn *turn, settle_fault_kind kind, const char *message, settle_stop stop)
{
    struct fault fault = fault_of(kind, message);

    fault.view.stop = stop;
    fault.view.request_id = turn_last_attempt(turn)->entry.view.request_id;
    return fault;
}

static struct situation
situation_of(settle_turn *turn)
{
    const settle_message *last = chain_last_dialogue(&turn->chain);
    int64_t highest = turn->model.highest_max_tokens;

    return (struct situation){
        .options = &turn->config->options,
        .spent = turn->spent,
        .has_fallback = turn->model.index + 1 < config_model_count(turn->config),
        .follows_results = !turn_is_summarising(turn) && last && last->role == SETTLE_ROLE_TOOL,
        .limit_is_highest = highest > 0 && *turn_max_tokens(turn) >= highest,
        .pieces_had_effects = turn_held_had_effects(turn),
        .random = turn_random(turn),
    };
}

static void
consult_hook(settle_turn *turn, struct recovery *recovery, const struct situation *situation)
{
    settle_decision *decision = &recovery->decision;
    settle_choice choice = {.kind = decision->kind, .wait_ms = decision->wait_ms};
    settle_str key;

    turn->config->hooks.decide(&recovery->fault.view, &choice, turn->user);
    key = str_trim(str_of(choice.key));
    if (!is_header_safe(key)) {
        *decision = (settle_decision){.kind = SETTLE_DECISION_FAIL,
                                      .reason = "the decide hook's key has a control character"};
        return;
    }
    if (key.size > 0)
        turn->model.key = arena_copy(&turn->arena, key);
    if (!recovery_fits(&recovery->fault, situation, choice.kind))
        return;
    if (choice.reason || choice.kind != decision->kind)
        decision->reason =
            choice.reason ? keep_text(turn, choice.reason) : "the decide hook chose it";
    decision->kind = choice.kind;
    decision->wait_ms = MIN(MAX(choice.wait_ms, 0), NUMBER_MAX);
}

/* Whether the fault is the caller's own doing, or the machine's, so that nothing is left to decide.
 */
static bool
is_final(settle_fault_kind kind)
{
    return kind == SETTLE_FAULT_CANCELLED || kind == SETTLE_FAULT_DEADLINE ||
           kind == SETTLE_FAULT_NO_MEMORY;
}

static void
decide(settle_turn *turn, struct recovery *recovery)
{
    struct situation situation = situation_of(turn);
    settle_decision *decision = &recovery->decision;
    int64_t timeout = turn_option(turn, SETTLE_OPTION_TURN_TIMEOUT_MS);

    *decision = recovery_decide(&recovery->fault, &situation);
    if (turn->config->hooks.decide)
        consult_hook(turn, recovery, &situation);
    if (decision->kind == SETTLE_DECISION_COMMIT || decision->kind == SETTLE_DECISION_FAIL)
        decision->wait_ms = 0;
    if (timeout > 0 && decision->wait_ms > 0 &&
        turn->now + decision->wait_ms >= turn->started_at + timeout)
        *decision = (settle_decision){.kind = SETTLE_DECISION_FAIL,
                                      .reason = "the wait would outlast the turn's timeout"};
}

static void
raise_limit(settle_turn *turn)
{
    int64_t *limit = turn_max_tokens(turn), highest = turn->model.highest_max_tokens;
    int64_t used = turn_last_attempt(turn)->entry.view.usage.output;

    /* With none sent, the server's own limit is known only by what it let through. */
    *limit = *limit > 0 ? *limit * RAISE_FACTOR : MAX(used * RAISE_FACTOR, RAISED_FROM_NOTHING);
    *limit = MIN(*limit, highest > 0 ? highest : INT32_MAX);
}

static void
lower_limit(settle_turn *turn, int64_t highest, const char **refusal)
{
    struct turn_model *model = &turn->model;
    int64_t *limit = turn_max_tokens(turn);

    if (*limit > 0 && *limit <= highest)
        *refusal = "the token limit is already within what the server names";
    model->highest_max_tokens = *limit = highest;
    model->max_tokens = MIN(model->max_tokens, highest);
    model->summary_max_tokens = MIN(model->summary_max_tokens, highest);
}

static settle_status
hold_piece(settle_turn *turn, const struct fault *fault)
{
    settle_status status = turn_hold(turn, MESSAGE_HELD);

    if (status != SETTLE_OK || fault->view.kind == SETTLE_FAULT_PAUSED)
        return status;
    return turn_tell_model(turn, turn->config->wordings[SETTLE_WORDING_CONTINUE], MESSAGE_HELD);
}

static settle_status
carry_out(settle_turn *turn, const struct recovery *recovery, const char **refusal)
{
    const struct fault *fault = &recovery->fault;

    if (recovery->note.size > 0 && recovery->decision.kind != SETTLE_DECISION_FAIL &&
        turn_tell_model(turn, recovery->note, 0) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    switch (recovery->decision.kind) {
    case SETTLE_DECISION_COMMIT:
        return fault->has_piece ? turn_hold(turn, 0) : turn_add_silence(turn);
    case SETTLE_DECISION_FALLBACK:
        /* One model cannot go on from another's piece, least of all from a pause. */
        turn_drop_pieces(turn);
        turn_use_model(turn, turn->model.index + 1);
        break;
    case SETTLE_DECISION_RAISE:
        raise_limit(turn);
        break;
    case SETTLE_DECISION_CONTINUE:
        return hold_piece(turn, fault);
    case SETTLE_DECISION_COMPACT:
        return turn_begin_compaction(turn, fault, refusal);
    case SETTLE_DECISION_REPAIR:
        if (fault->view.kind == SETTLE_FAULT_STALE_REASONING)
            return turn_leave_out_reasoning(turn, fault, refusal);
        lower_limit(turn, fault->allowed, refusal);
        break;
    case SETTLE_DECISION_BACKOFF:
    case SETTLE_DECISION_FAIL:
        break;
    }
    return SETTLE_OK;
}

/* Whether the answer in the chain may commit. If not, it is dropped, and `recovery` has why. */
static bool
passes_validation(settle_turn *turn, struct recovery *recovery)
{
    const settle_hooks *hooks = &turn->config->hooks;
    bool had_effects = turn_held_had_effects(turn);
    const char *note = NULL;

    if (turn_join(turn) != SETTLE_OK) {
        recovery->fault = out_of_memory();
    } else if (!hooks->validate || hooks->validate(turn->answer, &note, turn->user)) {
        return true;
    } else {
        recovery->note = str_of(keep_text(turn, note));
        if (utf8_is_blank(recovery->note))
            recovery->note = STR("");
        recovery->fault =
            fault_in_valid(turn, SETTLE_FAULT_VETOED,
                           recovery->note.size > 0 ? recovery->note.data : "the answer was vetoed",
                           turn->answer->stop);
        recovery->fault.view.had_effects = had_effects;
    }
    turn_drop_pieces(turn);
    return false;
}

static void
record_decision(settle_turn *turn, const struct fault *fault, settle_decision decision)
{
    struct turn_attempt *attempt = turn_last_attempt(turn);

    attempt->decision = decision;
    attempt->entry.view.decision = &attempt->decision;
    if (fault) {
        attempt->fault = fault->view;
        attempt->entry.view.fault = &attempt->fault;
    }
}

static void
go_on(settle_turn *turn, int64_t wait_ms)
{
    turn_end_request(turn);
    /* If the history is busy, the entry goes with a later write. */
    if (!turn->answer)
        turn_write_journal(turn);
    turn->resume_at = turn->now + wait_ms;
    turn_enter(turn, turn->answer ? TURN_COMMITTING : TURN_PREPARING);
}

static void
recover(settle_turn *turn, struct recovery *recovery)
{
    settle_decision *decision = &recovery->decision;

    do {
        if (is_final(recovery->fault.view.kind))
            recovery->refusal = CANNOT_GO_ON;
        if (!recovery->refusal)
            decide(turn, recovery);
        if ((!recovery->refusal && carry_out(turn, recovery, &recovery->refusal) != SETTLE_OK) ||
            turn->arena.failed) {
            recovery->fault = out_of_memory();
            recovery->refusal = CANNOT_GO_ON;
        }
        if (recovery->refusal)
            *decision =
                (settle_decision){.kind = SETTLE_DECISION_FAIL, .reason = recovery->refusal};
    } while (decision->kind == SETTLE_DECISION_COMMIT && !passes_validation(turn, recovery));

    recovery_spend(&turn->spent, &recovery->fault, decision->kind);
    record_decision(turn, &recovery->fault, *decision);
    if (decision->kind == SETTLE_DECISION_FAIL)
        turn_retract(turn);
    else
        turn_end_request(turn);
    turn_emit(turn, SETTLE_EVENT_DECISION);
    if (decision->kind == SETTLE_DECISION_FAIL) {
        turn_fail_as_attempt(turn);
        return;
    }
    go_on(turn, decision->wait_ms);
}

static bool
accept_answer(settle_turn *turn, struct recovery *recovery)
{
    recovery->fault = out_of_memory();
    return turn_hold(turn, 0) == SETTLE_OK && passes_validation(turn, recovery);
}

static bool
accept_summary(settle_turn *turn, struct recovery *recovery)
{
    const settle_message *summary = turn->stream->message;
    const char *refusal = NULL;

    if (summary->stop == SETTLE_STOP_REFUSAL) {
        recovery->fault = fault_in_valid(turn, SETTLE_FAULT_FILTERED,
                                         "the model refused to write a summary", summary->stop);
    } else if (summary->stop != SETTLE_STOP_END || utf8_is_blank(settle_message_text(summary))) {
        recovery->fault = fault_in_valid(turn, SETTLE_FAULT_EMPTY,
                                         "the model wrote no whole summary", summary->stop);
    } else if (turn_take_summary(turn, settle_message_text(summary), &refusal) != SETTLE_OK) {
        recovery->fault = out_of_memory();
    } else if (refusal || (!turn->answer &&
                           turn->spent.requests >= turn_option(turn, SETTLE_OPTION_REQUESTS))) {
        recovery->fault = fault_in_valid(turn, SETTLE_FAULT_OVERFLOW,
                                         "the conversation does not fit", SETTLE_STOP_NONE);
        recovery->refusal = refusal ? refusal : "the cap on requests is reached";
    } else {
        turn->spent.was_empty = turn->spent.was_overloaded = false;
        turn_last_attempt(turn)->entry.is_useful = true;
        return true;
    }
    return false;
}

/* A copy of the stream's fault that outlives it. */
static struct fault
take_fault(settle_turn *turn)
{
    struct fault fault = turn->stream->fault;

    fault.view.message = keep_text(turn, fault.view.message);
    fault.view.code = keep_text(turn, fault.view.code);
    fault.view.request_id = keep_text(turn, fault.view.request_id);
    fault.has_piece &= !turn_is_summarising(turn);
    /* A lower limit has been tried for a window that is shared with the output, so make room. */
    if (fault.view.kind == SETTLE_FAULT_LIMIT_TOO_HIGH && fault.used > 0 &&
        turn->spent.limit_repairs > 0) {
        fault.view.kind = SETTLE_FAULT_OVERFLOW;
        fault.allowed = 0;
    }
    return fault;
}

void
turn_conclude_attempt(settle_turn *turn)
{
    settle_attempt *attempt = &turn_last_attempt(turn)->entry.view;
    struct recovery recovery = {.note = STR("")};

    attempt->usage = turn->stream->usage;
    attempt->request_id = keep_text(turn, turn->stream->request_id);
    turn->last_block = turn->stream->draft.last_number;
    if (turn->stream->state == STREAM_FAULTED) {
        recovery.fault = take_fault(turn);
    } else if (attempt->is_summary ? accept_summary(turn, &recovery)
                                   : accept_answer(turn, &recovery)) {
        record_decision(turn, NULL,
                        (settle_decision){.kind = SETTLE_DECISION_COMMIT,
                                          .reason = attempt->is_summary ? "the summary is valid"
                                                                        : "the answer is valid"});
        go_on(turn, 0);
        return;
    }
    recover(turn, &recovery);
}
