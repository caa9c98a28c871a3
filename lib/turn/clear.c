/* Clearing old results and media at the caller's wish, by repairs that bind every model. */
#include "turn/losses.h"
#include "turn/pending.h"

struct clearing {
    unsigned what;
    int64_t kept_turns;
    struct pending *pending;
    struct losses losses;
};

/* The depth of the first record that stays whole. A result that is still to come always does. */
static settle_status
find_end(const struct clearing *clearing, int64_t *end)
{
    const struct chain *chain = pending_chain(clearing->pending);
    const settle_message *answer = chain_last(chain, SETTLE_ROLE_ASSISTANT);
    int64_t last_cleared = (answer ? answer->turn : 0) - clearing->kept_turns;
    settle_message *open;
    settle_status status = chain_open_calls(chain, &open);

    *end = answer && open && open->block_count > 0 ? answer->depth
                                                   : pending_next_depth(clearing->pending);
    for (size_t i = chain->count; clearing->kept_turns > 0 && i-- > 0;)
        if (chain->records[i]->role <= SETTLE_ROLE_TOOL && chain->records[i]->turn > last_cleared)
            *end = MIN(*end, chain->records[i]->depth);
    settle_message_free(open);
    return status;
}

static settle_status
add_repair(struct pending *pending, enum repair_kind kind, int64_t until_depth)
{
    settle_message *record = message_new(SETTLE_ROLE_REPAIR);

    if (record)
        *record->repair = (struct repair){.until_depth = until_depth, .kind = kind};
    return pending_add(pending, record);
}

static settle_status
add_repairs(struct clearing *clearing)
{
    /* The losses are counted for a model that takes everything, and is no answer's origin. */
    static const struct dialect_writer any_writer = {.results_hold_media = true};
    const struct target any_model = {.writer = &any_writer};
    int64_t end;
    settle_status status = find_end(clearing, &end);

    if (status == SETTLE_OK && (clearing->what & SETTLE_CLEAR_RESULTS))
        status = add_repair(clearing->pending, REPAIR_CLEAR, end);
    if (status == SETTLE_OK && (clearing->what & SETTLE_CLEAR_MEDIA))
        status = add_repair(clearing->pending, REPAIR_MEDIA, end);
    if (status != SETTLE_OK)
        return status;
    return losses_find(&clearing->losses,
                       &(struct reckoning){pending_chain(clearing->pending),
                                           &any_model,
                                           pending_first_depth(clearing->pending),
                                           {0}});
}

static settle_status
clear(settle_history *history, const char *conversation, struct clearing *clearing)
{
    settle_status status = pending_check_writable(clearing->pending);

    if (status == SETTLE_OK)
        status = pending_do(clearing->pending, HISTORY_LOAD);
    if (status != SETTLE_OK)
        return status;
    if (!pending_has_conversation(clearing->pending))
        return history_fail(history, SETTLE_ERR_NOT_FOUND, "there is no conversation \"%s\"",
                            conversation);
    if (add_repairs(clearing) != SETTLE_OK)
        return history_fail(history, SETTLE_ERR_NOMEM, "%s", settle_status_text(SETTLE_ERR_NOMEM));
    return clearing->losses.count > 0 ? pending_do(clearing->pending, HISTORY_COMMIT) : SETTLE_OK;
}

settle_status
settle_history_clear(settle_history *history, const char *conversation, unsigned what,
                     int64_t kept_turns, settle_loss_fn *fn, void *user)
{
    struct clearing clearing = {.what = what, .kept_turns = kept_turns};
    struct input *input;
    struct attempts *attempts;
    settle_status status;

    if (what == 0 || (what & ~(unsigned)(SETTLE_CLEAR_RESULTS | SETTLE_CLEAR_MEDIA)) ||
        kept_turns < 0)
        return history_fail(history, SETTLE_ERR_USAGE,
                            kept_turns < 0 ? "the number of turns to keep is negative"
                                           : "say what to clear: results, media or both");
    input = input_new();
    attempts = attempts_new();
    clearing.pending = pending_new(history, conversation, input, attempts);
    status =
        input && attempts && clearing.pending
            ? clear(history, conversation, &clearing)
            : history_fail(history, SETTLE_ERR_NOMEM, "%s", settle_status_text(SETTLE_ERR_NOMEM));
    for (size_t i = 0; status == SETTLE_OK && fn && i < clearing.losses.count; i++)
        fn(&clearing.losses.list[i], user);
    pending_free(clearing.pending);
    attempts_free(attempts);
    input_free(input);
    return status;
}
