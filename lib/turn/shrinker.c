#include "turn/shrinker.h"

#include "base/utf8.h"
#include "compact/compactor.h"

#include <stdlib.h>

struct shrinker {
    const settle_config *config;
    struct pending *pending;
    struct compactor compactor;
};

struct shrinker *
shrinker_new(const settle_config *config, struct pending *pending)
{
    struct shrinker *shrinker = malloc(sizeof *shrinker);

    if (shrinker)
        *shrinker = (struct shrinker){.config = config, .pending = pending};
    return shrinker;
}

void
shrinker_free(struct shrinker *shrinker)
{
    if (shrinker)
        compactor_fini(&shrinker->compactor);
    free(shrinker);
}

bool
shrinker_wants_summary(const struct shrinker *shrinker)
{
    return compactor_wants_summary(&shrinker->compactor);
}

settle_message *
shrinker_summary_prompt(struct shrinker *shrinker, int64_t requests_left)
{
    /* Parts leave some of the cap for the answer, and for faults. */
    return compactor_prompt(&shrinker->compactor,
                            config_wording(shrinker->config, SETTLE_WORDING_SUMMARISE),
                            MAX((requests_left - 1) * 2 / 3, 1));
}

static settle_status
add_compaction(struct shrinker *shrinker, settle_str introduction)
{
    const struct chain *chain = pending_chain(shrinker->pending);
    struct setup setup = setup_of(chain_last(chain, SETTLE_ROLE_SYSTEM));
    settle_message *record = compactor_record(
        &shrinker->compactor, chain->records[chain->count - 1]->depth + 1, introduction);
    settle_status status = pending_add(shrinker->pending, record);

    /* The history reads no further back than the summary, so the setup is stated again. */
    if (status == SETTLE_OK && record->compaction->kept_from > 0 && !setup_is_empty(&setup))
        status = pending_add(shrinker->pending, setup_record(&setup));
    return status;
}

static settle_status
finish_compaction(struct shrinker *shrinker, const char **obstacle)
{
    settle_str introduction = config_wording(shrinker->config, SETTLE_WORDING_CARRY_ON);
    settle_status status = SETTLE_OK;

    if (compactor_shrinks(&shrinker->compactor, introduction))
        status = add_compaction(shrinker, introduction);
    else
        *obstacle = "the summary is no shorter than what it stands for";
    compactor_fini(&shrinker->compactor);
    return status;
}

settle_status
shrinker_take_summary(struct shrinker *shrinker, settle_str summary, const char **obstacle)
{
    settle_status status = compactor_take(&shrinker->compactor, summary, false);

    if (status != SETTLE_OK || shrinker_wants_summary(shrinker))
        return status;
    return finish_compaction(shrinker, obstacle);
}

static settle_status
ask_hook(struct shrinker *shrinker, void *user)
{
    settle_str summary = str_of(
        config_hooks(shrinker->config)->compact(compactor_transcript(&shrinker->compactor), user));

    return utf8_is_blank(summary) ? SETTLE_OK : compactor_take(&shrinker->compactor, summary, true);
}

settle_status
shrinker_compact(struct shrinker *shrinker, const struct squeeze *squeeze, const char **obstacle)
{
    struct plan plan = {.target = squeeze->target};
    settle_status status = plan_make(&plan, pending_chain(shrinker->pending));
    struct capacity capacity = CAPACITY_UNKNOWN;
    struct scope scope;

    if (status != SETTLE_OK)
        goto out;
    if (squeeze->overflow)
        capacity =
            capacity_after(squeeze->overflow,
                           shrinker_wants_summary(shrinker) ? squeeze->request_size
                                                            : plan_size(&plan, squeeze->overflow),
                           squeeze->spent.compactions);
    scope = squeeze->takes_all
                ? scope_of_all(&plan)
                : scope_to_fit(&plan, capacity, pending_first_depth(shrinker->pending));
    *obstacle = scope.obstacle;
    if (*obstacle)
        goto out;
    status = compactor_begin(&shrinker->compactor, &plan, scope, capacity);
    if (status == SETTLE_OK && shrinker_wants_summary(shrinker) &&
        config_hooks(shrinker->config)->compact)
        status = ask_hook(shrinker, squeeze->user);
    if (status != SETTLE_OK)
        goto out;
    if (!shrinker_wants_summary(shrinker))
        status = finish_compaction(shrinker, obstacle);
    else if (!squeeze->takes_all &&
             config_option(shrinker->config, SETTLE_OPTION_REQUESTS) - squeeze->spent.requests < 2)
        *obstacle = "the cap on requests leaves none for an answer after a summary";
out:
    plan_fini(&plan);
    return status;
}

/* Points a repair at the stored block that a planned one was copied from. */
static void
aim_repair(settle_message *repair, const struct plan *plan, const struct block *named)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++) {
        for (size_t i = 0; i < message->count; i++) {
            if (&message->blocks[i] != named)
                continue;
            repair->repair->from_depth = message->record->depth;
            while (message->record->blocks[repair->repair->from_block].members.data !=
                   named->members.data)
                repair->repair->from_block++;
        }
    }
}

/* Whether the request has anything that a repair would take out. */
static bool
has_provider_state(const struct plan *plan)
{
    for (const struct planned *message = plan->messages; message < plan->messages + plan->count;
         message++)
        for (const struct block *block = message->blocks;
             message->role == SETTLE_ROLE_ASSISTANT && block < message->blocks + message->count;
             block++)
            if (block->kind == BLOCK_THINKING || (block->is_signed) ||
                (message->is_native && !message->lost_reasoning && block->wrapper.size > 0))
                return true;
    return false;
}

settle_status
shrinker_repair_reasoning(struct shrinker *shrinker, const struct target *target,
                          const struct fault *fault, const char **obstacle)
{
    struct plan plan = {.target = target};
    settle_status status = plan_make(&plan, pending_chain(shrinker->pending));

    if (status == SETTLE_OK && (shrinker_wants_summary(shrinker) || !has_provider_state(&plan))) {
        *obstacle = "the request has no reasoning to leave out";
    } else if (status == SETTLE_OK) {
        const struct block *named =
            target->writer->find_named
                ? target->writer->find_named(&plan, str_of(fault->view.message))
                : NULL;
        settle_message *repair = message_new(SETTLE_ROLE_REPAIR);

        if (repair && named && named->kind == BLOCK_THINKING)
            aim_repair(repair, &plan, named);
        status = pending_add(shrinker->pending, repair);
    }
    plan_fini(&plan);
    return status;
}
