#include "turn/shrinker.h"

#include "base/utf8.h"
#include "compact/compactor.h"
#include "compact/ratios.h"

#include <stdlib.h>

/* The requests that a summary leaves: for the answer, and for the steps that may follow it. */
static const int64_t reserves[] = {
    [MOTIVE_OVERFLOW] = 1, [MOTIVE_FORESIGHT] = 1,   [MOTIVE_REQUEST] = 0,
    [MOTIVE_SEARCH] = 4,   [MOTIVE_LAST_RESORT] = 2, [MOTIVE_NO_PAST] = 1};

struct shrinker {
    const settle_config *config;
    struct pending *pending;
    struct attempts *attempts;
    struct unseen unseen;
    bool has_no_past; /* The last compaction left out all that is stored. */

    struct compactor *compactor; /* It is NULL unless a compaction is under way. */
    struct squeeze squeeze;
    bool is_on_offer;
    size_t first_attempt;
    int overflows; /* So many of its parts have not fitted. */
};

struct shrinker *
shrinker_new(const settle_config *config, struct pending *pending, struct attempts *attempts)
{
    struct shrinker *shrinker = malloc(sizeof *shrinker);

    if (shrinker)
        *shrinker = (struct shrinker){.config = config, .pending = pending, .attempts = attempts};
    return shrinker;
}

void
shrinker_free(struct shrinker *shrinker)
{
    if (shrinker)
        compactor_free(shrinker->compactor);
    free(shrinker);
}

static void
end_compaction(struct shrinker *shrinker, bool is_summary_used)
{
    if (!is_summary_used)
        attempts_waste_summaries(shrinker->attempts, shrinker->first_attempt);
    compactor_free(shrinker->compactor);
    shrinker->compactor = NULL;
}

void
shrinker_reset(struct shrinker *shrinker)
{
    shrinker->first_attempt = 0;
    shrinker->unseen = (struct unseen){0};
    end_compaction(shrinker, false);
}

bool
shrinker_wants_summary(const struct shrinker *shrinker)
{
    return shrinker->compactor != NULL;
}

bool
shrinker_was_requested(const struct shrinker *shrinker)
{
    return shrinker->squeeze.motive == MOTIVE_REQUEST;
}

struct unseen
shrinker_unseen(const struct shrinker *shrinker)
{
    return shrinker->unseen;
}

/* Whether the turn cannot go on without this compaction, so that a poor one is better than none. */
static bool
is_forced(const struct shrinker *shrinker)
{
    return !shrinker_was_requested(shrinker) && shrinker->squeeze.motive != MOTIVE_FORESIGHT;
}

/* The requests that the summary may yet use. */
static int64_t
spare_of(const struct shrinker *shrinker, int64_t requests_left)
{
    return requests_left - reserves[shrinker->squeeze.motive];
}

settle_status
shrinker_write_request(struct shrinker *shrinker, int64_t max_tokens, int64_t requests_left,
                       struct rendering **out)
{
    settle_str instruction = config_wording(shrinker->config, SETTLE_WORDING_SUMMARISE);
    int64_t prefix_end = compactor_prefix_end(shrinker->compactor);
    struct target copy = *shrinker->squeeze.target, *target = &copy;
    struct plan plan = {.target = target};
    struct chain part = {0};
    settle_status status = SETTLE_OK;

    if (prefix_end > 0) {
        plan.terms = shrinker->squeeze.trial;
        plan.terms.before_depth = prefix_end;
        plan.terms.instruction = instruction;
    } else {
        /* No later request repeats a transcript, so writing it to a cache would only cost. */
        target->asking = (struct asking){.effort = target->asking.effort,
                                         .concessions = target->asking.concessions};
        status = chain_add(&part, compactor_prompt(shrinker->compactor, instruction,
                                                   spare_of(shrinker, requests_left)));
    }
    if (status == SETTLE_OK)
        status = plan_make(&plan, prefix_end > 0 ? pending_chain(shrinker->pending) : &part);
    if (status == SETTLE_OK)
        status = rendering_make(out, NULL, &plan,
                                (struct body_settings){.params = prefix_end > 0
                                                                     ? target->prefix_params
                                                                     : target->transcript_params,
                                                       .max_tokens = max_tokens});
    plan_fini(&plan);
    chain_fini(&part);
    return status;
}

static settle_status
note_unseen(struct shrinker *shrinker, int64_t kept_from)
{
    struct reckoning reckoning = {pending_chain(shrinker->pending), shrinker->squeeze.target,
                                  pending_first_depth(shrinker->pending), shrinker->unseen};
    settle_status status = losses_add_unseen(&reckoning, shrinker->squeeze.trial, kept_from);

    shrinker->unseen = reckoning.unseen;
    shrinker->unseen.dropped_bytes += compactor_coverage(shrinker->compactor).dropped_bytes;
    return status;
}

static settle_status
add_record(struct shrinker *shrinker, settle_str introduction)
{
    const struct squeeze *squeeze = &shrinker->squeeze;
    struct setup setup = setup_of(chain_last(pending_chain(shrinker->pending), SETTLE_ROLE_SYSTEM));
    settle_message *record =
        compactor_record(shrinker->compactor, pending_next_depth(shrinker->pending), introduction);
    settle_status status;

    if (!record || (record->compaction->kept_from > 0 &&
                    note_unseen(shrinker, record->compaction->kept_from) != SETTLE_OK)) {
        settle_message_free(record);
        return SETTLE_ERR_NOMEM;
    }
    /* What one server has rejected, another may well take. */
    record->compaction->binds_origin =
        squeeze->binds_origin || compactor_coverage(shrinker->compactor).has_rejected;
    record->named_window = squeeze->named_window;
    message_set_origin(record, &squeeze->target->origin);
    status = pending_add(shrinker->pending, record);
    if (status != SETTLE_OK || record->compaction->kept_from == 0 ||
        record->compaction->binds_origin || setup_is_empty(&setup))
        return status;
    /* The history reads no further back than the summary, so the setup is stated again. */
    record = setup_record(&setup);
    if (record)
        record->flags = MESSAGE_SYNTHETIC;
    return pending_add(shrinker->pending, record);
}

static const char *
find_obstacle(const struct shrinker *shrinker, settle_str introduction)
{
    /* No answer follows that would show a conversation to be any better for losing all. */
    if (shrinker_was_requested(shrinker) && !compactor_coverage(shrinker->compactor).has_summary)
        return "the server has rejected every part of the conversation";
    return compactor_helps(shrinker->compactor, introduction)
               ? NULL
               : "the summary is no shorter than what it stands for";
}

static settle_status
finish_if_covered(struct shrinker *shrinker, const char **obstacle)
{
    settle_str introduction = config_wording(shrinker->config, SETTLE_WORDING_CARRY_ON);
    const char *found;
    settle_status status;
    bool is_used;

    if (compactor_wants_summary(shrinker->compactor))
        return SETTLE_OK;
    if (is_forced(shrinker) &&
        compactor_fit_summary(shrinker->compactor, introduction) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    found = find_obstacle(shrinker, introduction);
    status = found ? SETTLE_OK : add_record(shrinker, introduction);
    is_used = !found && compactor_summary_helps(shrinker->compactor, introduction);
    shrinker->has_no_past = shrinker->squeeze.motive == MOTIVE_LAST_RESORT &&
                            !compactor_coverage(shrinker->compactor).has_summary;
    *obstacle = shrinker->squeeze.motive == MOTIVE_FORESIGHT ? NULL : found;
    end_compaction(shrinker, is_used);
    return status;
}

settle_status
shrinker_take_summary(struct shrinker *shrinker, settle_str summary, const char **obstacle)
{
    settle_status status = compactor_take(shrinker->compactor, summary, false);

    attempts_note_useful(shrinker->attempts);
    return status == SETTLE_OK ? finish_if_covered(shrinker, obstacle) : status;
}

/* Whether a fault comes of what the model made of the request, and so may not come of another. */
static bool
is_models_doing(settle_fault_kind kind)
{
    return kind == SETTLE_FAULT_INVALID_CALL || kind == SETTLE_FAULT_EMPTY ||
           kind == SETTLE_FAULT_PAUSED || kind == SETTLE_FAULT_FILTERED ||
           kind == SETTLE_FAULT_REPETITION;
}

/* Whether the model was given a part and wrote no summary of it, though no filter stepped in. */
static bool
is_failure_to_summarise(settle_fault_kind kind)
{
    return kind == SETTLE_FAULT_MAX_TOKENS ||
           (is_models_doing(kind) && kind != SETTLE_FAULT_FILTERED);
}

static bool
is_last_try(const struct shrinker *shrinker, struct summary_outlook outlook)
{
    return outlook.by_table == SETTLE_DECISION_FAIL ||
           (outlook.by_table != SETTLE_DECISION_FALLBACK &&
            spare_of(shrinker, outlook.requests_left) < 1);
}

const char *
shrinker_propose(const struct shrinker *shrinker, const struct fault *fault,
                 struct summary_outlook outlook)
{
    settle_fault_kind kind = fault->view.kind;
    bool is_unfit = kind == SETTLE_FAULT_OVERFLOW || kind == SETTLE_FAULT_BAD_REQUEST ||
                    outlook.may_blame_part || is_models_doing(kind) ||
                    (kind == SETTLE_FAULT_MAX_TOKENS && is_last_try(shrinker, outlook));

    if (fault->is_guardrail)
        return NULL;
    if (compactor_prefix_end(shrinker->compactor) > 0)
        return is_unfit ? "a transcript may get a summary where the cached prefix did not" : NULL;
    if (kind == SETTLE_FAULT_OVERFLOW)
        return "the part does not fit";
    if (shrinker->squeeze.motive == MOTIVE_FORESIGHT)
        return is_unfit || kind == SETTLE_FAULT_MAX_TOKENS ? "the request may fit without a summary"
                                                           : NULL;
    if (config_option(shrinker->config, SETTLE_OPTION_SEARCH_STEPS) == 0)
        return NULL;
    if (outlook.may_blame_part || kind == SETTLE_FAULT_FILTERED)
        return "the server may reject something in the part";
    if (is_forced(shrinker) && is_failure_to_summarise(kind) && is_last_try(shrinker, outlook))
        return "the model writes no summary of the part, so it is left out";
    return NULL;
}

settle_status
shrinker_take_fault(struct shrinker *shrinker, const struct summary_fault *fault,
                    const char **obstacle)
{
    struct compactor *compactor = shrinker->compactor;
    int64_t spare = spare_of(shrinker, fault->requests_left);
    bool had_prefix = compactor_prefix_end(compactor) > 0;
    bool has_shrunk =
        fault->kind == SETTLE_FAULT_OVERFLOW &&
        compactor_shrink_parts(
            compactor, capacity_of(fault->count, fault->request_size, shrinker->overflows++));

    compactor_give_up_prefix(compactor);
    if (spare > 0 && (had_prefix || has_shrunk))
        return SETTLE_OK;
    if (shrinker->squeeze.motive == MOTIVE_FORESIGHT) {
        end_compaction(shrinker, false);
        return SETTLE_OK;
    }
    /* A rejected request is free, but each try that the model fails at is paid for. */
    if (spare <= 0)
        compactor_leave_out_rest(compactor);
    else if (is_failure_to_summarise(fault->kind))
        compactor_leave_out_part(compactor);
    else
        compactor_reject_part(compactor, spare);
    return finish_if_covered(shrinker, obstacle);
}

static settle_status
choose_scope(const struct shrinker *shrinker, const struct plan *plan, struct capacity capacity,
             struct scope *scope)
{
    int64_t first_new_depth = pending_first_depth(shrinker->pending);
    settle_message *open = NULL;
    settle_status status = SETTLE_OK;

    switch (shrinker->squeeze.motive) {
    case MOTIVE_REQUEST:
        status = chain_open_calls(pending_chain(shrinker->pending), &open);
        *scope = scope_of_seen(plan, capacity, open && open->block_count > 0);
        settle_message_free(open);
        break;
    case MOTIVE_LAST_RESORT:
        *scope = scope_of_stored(plan, capacity, first_new_depth);
        break;
    case MOTIVE_NO_PAST:
        *scope = scope_of_stored(plan, capacity, first_new_depth);
        if (shrinker->has_no_past)
            scope->obstacle = "nothing that is stored can be the cause";
        break;
    case MOTIVE_FORESIGHT:
        *scope = scope_to_fit(plan, capacity, first_new_depth);
        /* Only a server's own word is reason enough to keep something from its model. */
        if (scope->clip_bytes > 0 || scope->takes_unseen ||
            scope->summarised_bytes < share_of(capacity.bytes, WORTHWHILE_SHARE))
            scope->obstacle = "a summary is not worth its cost yet";
        break;
    case MOTIVE_SEARCH:
        *scope = scope_to_fit(plan, capacity, first_new_depth);
        /* It may be their content that is rejected, so the summary need not be shorter. */
        scope->summarised_bytes = SIZE_MAX;
        break;
    case MOTIVE_OVERFLOW:
        *scope = scope_to_fit(plan, capacity, first_new_depth);
        if (scope->obstacle && may_blame_attachments(plan, capacity, first_new_depth))
            *scope = scope_of_stored(plan, capacity, first_new_depth);
    }

    /* A server would run its own tools, and the cached settings would get a call or JSON. */
    if (plan->target->has_server_tools || asking_forces_call(&plan->target->asking) ||
        plan->target->asking.schema.size > 0)
        scope->repeated = 0;
    return status;
}

static settle_status
begin_compaction(struct shrinker *shrinker, const char **obstacle)
{
    const struct squeeze *squeeze = &shrinker->squeeze;
    struct plan plan = {.target = squeeze->target, .terms = squeeze->trial};
    struct capacity capacity = CAPACITY_UNKNOWN;
    struct scope scope = {0};
    settle_status status;

    plan.terms.is_for_weighing = true;
    status = plan_make(&plan, pending_chain(shrinker->pending));
    if (status == SETTLE_OK && (has_numbers(squeeze->count) || !shrinker_was_requested(shrinker)))
        capacity = capacity_of(
            squeeze->count,
            weigh_request((struct scale){&plan, has_numbers(squeeze->count)}, 0, SIZE_MAX),
            squeeze->round);
    if (status == SETTLE_OK)
        status = choose_scope(shrinker, &plan, capacity, &scope);
    *obstacle = scope.obstacle;
    if (status == SETTLE_OK && !scope.obstacle &&
        !(shrinker->compactor = compactor_new(&plan, scope, capacity)))
        status = SETTLE_ERR_NOMEM;
    plan_fini(&plan);
    return status;
}

/* Gives up a compaction that has no request left for its summary. */
static void
check_spare(struct shrinker *shrinker, const char **obstacle)
{
    int64_t for_answer = shrinker_was_requested(shrinker) ? 0 : 1;

    if (shrinker->compactor && shrinker->squeeze.requests_left <= for_answer) {
        *obstacle = "the cap on requests leaves none for an answer after a summary";
        end_compaction(shrinker, false);
    }
}

bool
shrinker_is_on_offer(const struct shrinker *shrinker)
{
    return shrinker->compactor && shrinker->is_on_offer;
}

settle_str
shrinker_transcript(struct shrinker *shrinker)
{
    return compactor_transcript(shrinker->compactor);
}

settle_status
shrinker_take_offer(struct shrinker *shrinker, settle_str summary)
{
    settle_status status =
        utf8_is_blank(summary) ? SETTLE_OK : compactor_take(shrinker->compactor, summary, true);
    const char *obstacle = NULL;

    shrinker->is_on_offer = false;
    if (status == SETTLE_OK)
        status = finish_if_covered(shrinker, &obstacle);
    check_spare(shrinker, &obstacle);
    return status == SETTLE_OK && obstacle && shrinker->squeeze.motive != MOTIVE_FORESIGHT
               ? SETTLE_ERR_LIMIT
               : status;
}

settle_status
shrinker_compact(struct shrinker *shrinker, const struct squeeze *squeeze, const char **obstacle)
{
    settle_status status;

    shrinker->squeeze = *squeeze;
    shrinker->first_attempt = attempts_count(shrinker->attempts);
    shrinker->overflows = 0;
    status = begin_compaction(shrinker, obstacle);
    if (!shrinker->compactor)
        return status;
    if (squeeze->motive == MOTIVE_NO_PAST)
        compactor_leave_out_rest(shrinker->compactor);
    shrinker->is_on_offer = config_hooks(shrinker->config)->compact != NULL;
    status = finish_if_covered(shrinker, obstacle);
    if (!shrinker->is_on_offer)
        check_spare(shrinker, obstacle);
    return status;
}
