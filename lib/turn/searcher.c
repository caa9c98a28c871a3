#include "turn/searcher.h"

#include <stdlib.h>

struct searcher {
    struct pending *pending;
    struct search search;
    bool is_surveyed;
    struct survey survey;
    struct step proposed;
    settle_fault first_fault;
    struct repair trial[MEASURE_COUNT];
    size_t trial_count;
};

struct searcher *
searcher_new(struct pending *pending)
{
    struct searcher *searcher = malloc(sizeof *searcher);

    if (searcher)
        *searcher = (struct searcher){.pending = pending};
    return searcher;
}

void
searcher_free(struct searcher *searcher)
{
    free(searcher);
}

void
searcher_reset(struct searcher *searcher)
{
    *searcher = (struct searcher){.pending = searcher->pending};
}

/* Whether the last stored answer came only once results had been withheld from the target. */
static bool
was_starved(const struct searcher *searcher, const struct target *target)
{
    const struct chain *chain = pending_chain(searcher->pending);
    int64_t first_new_depth = pending_first_depth(searcher->pending);
    int answers = 0;

    for (size_t i = chain->count; i-- > 0 && answers < 2;) {
        const settle_message *record = chain->records[i];

        if (record->depth >= first_new_depth)
            continue;
        answers += record->role == SETTLE_ROLE_ASSISTANT && !(record->flags & MESSAGE_HELD);
        if (record->role == SETTLE_ROLE_REPAIR && record->repair->kind == REPAIR_WITHHOLD &&
            record_binds(record, target))
            return true;
    }
    return false;
}

static settle_status
take_survey(struct searcher *searcher, const struct target *target, const struct pointer *pointer)
{
    struct plan plan = {.target = target};
    settle_status status = plan_make(&plan, pending_chain(searcher->pending));

    searcher->survey = (struct survey){.stored_before = pending_first_depth(searcher->pending),
                                       .end_depth = pending_next_depth(searcher->pending)};
    if (status == SETTLE_OK)
        status = survey_take(&searcher->survey, &plan, pointer);
    searcher->survey.prospects.was_starved = was_starved(searcher, target);
    searcher->is_surveyed = true;
    plan_fini(&plan);
    return status;
}

/* Whether a server has shown, by starting its stream, that it takes the request's cache marks. */
static bool
has_passed_marks(const struct target *target, const struct rejection *rejection)
{
    return (target->traits & SERVER_VETS_MARKS_FIRST) && rejection->fault->view.status < 300 &&
           !rejection->pointer->speaks_of_caching;
}

settle_status
searcher_propose(struct searcher *searcher, const struct target *target,
                 const struct rejection *rejection, settle_decision *out)
{
    settle_status status = SETTLE_OK;

    *out = (settle_decision){.kind = SETTLE_DECISION_FAIL};
    if (searcher->search.steps == 0)
        searcher->first_fault = rejection->fault->view;
    /* The indexes in an error about a trial are not those of the request that was surveyed. */
    if (searcher->trial_count == 0 || !searcher->is_surveyed)
        status = take_survey(searcher, target, rejection->pointer);
    else
        searcher->survey.prospects.blames_caller = pointer_blames_settings(rejection->pointer);
    if (has_passed_marks(target, rejection))
        searcher->survey.prospects.useful &= ~(unsigned)MEASURE_UNMARKED;
    if (status == SETTLE_OK) {
        searcher->proposed = search_next(&searcher->search, &searcher->survey.prospects,
                                         rejection->fault, rejection->situation);
        *out = searcher->proposed.decision;
    }
    return status;
}

enum step_kind
searcher_take_step(struct searcher *searcher)
{
    search_take(&searcher->search, &searcher->proposed);
    searcher->trial_count =
        survey_repairs(&searcher->survey, searcher->proposed.measures, searcher->trial);
    return searcher->proposed.kind;
}

void
searcher_note_full_summary(struct searcher *searcher)
{
    search_note_full_summary(&searcher->search);
}

struct plan_terms
searcher_trial(const struct searcher *searcher)
{
    return (struct plan_terms){.trial = searcher->trial, .trial_count = searcher->trial_count};
}

static settle_status
add_repair(struct searcher *searcher, struct repair repair, const struct origin *origin)
{
    settle_message *record = message_new(SETTLE_ROLE_REPAIR);

    if (record) {
        *record->repair = repair;
        message_set_origin(record, origin);
    }
    return pending_add(searcher->pending, record);
}

settle_status
searcher_keep_trial(struct searcher *searcher, const struct origin *origin)
{
    settle_status status = SETTLE_OK;

    for (size_t i = 0; status == SETTLE_OK && i < searcher->trial_count; i++) {
        struct repair repair = searcher->trial[i];

        /* Pieces that it covers may yet be dropped, and then the answer would take their depth. */
        if (repair.until_depth > searcher->survey.stored_before)
            repair.until_depth = 0;
        status = add_repair(searcher, repair, origin);
    }
    searcher_reset(searcher);
    return status;
}

const settle_fault *
searcher_describe(const struct searcher *searcher, struct buf *tried)
{
    search_describe(&searcher->search, tried);
    return searcher->search.steps > 0 ? &searcher->first_fault : NULL;
}

static bool
has_reasoning(const struct plan *plan)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++)
        for (const struct block *block = message->blocks;
             message->role == SETTLE_ROLE_ASSISTANT && block < message->blocks + message->count;
             block++)
            if (block->kind == BLOCK_THINKING || block->is_signed ||
                (message->is_native && !message->lost_reasoning && block->wrapper.size > 0))
                return true;
    return false;
}

settle_status
searcher_may_repair_reasoning(const struct searcher *searcher, const struct target *target,
                              bool *may)
{
    struct plan plan = {.target = target};
    settle_status status = plan_make(&plan, pending_chain(searcher->pending));

    *may = status == SETTLE_OK && searcher->trial_count == 0 && has_reasoning(&plan);
    plan_fini(&plan);
    return status;
}

/* Points a repair at the stored block that a planned one was copied from. */
static void
aim_repair(struct repair *repair, const struct plan *plan, const struct block *named)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++) {
        const settle_message *record = message->record;

        if (named < message->blocks || named >= message->blocks + message->count)
            continue;
        repair->from_depth = record->depth;
        /* Joined answers have the first one's record, which may not hold the block. */
        for (size_t i = 0; i < record->block_count; i++)
            if (record->blocks[i].members.data == named->members.data && named->members.size > 0)
                repair->from_block = (int64_t)i;
    }
}

settle_status
searcher_repair_reasoning(struct searcher *searcher, const struct target *target,
                          const struct fault *fault)
{
    struct plan plan = {.target = target};
    struct repair repair = {.kind = REPAIR_REASONING};
    settle_status status = plan_make(&plan, pending_chain(searcher->pending));
    const struct block *named = status == SETTLE_OK && target->writer->find_named
                                    ? target->writer->find_named(&plan, str_of(fault->view.message))
                                    : NULL;

    if (named && named->kind == BLOCK_THINKING)
        aim_repair(&repair, &plan, named);
    plan_fini(&plan);
    return status == SETTLE_OK ? add_repair(searcher, repair, &target->origin) : status;
}
