#include "turn/losses.h"

#include <stdio.h>

static const struct {
    const char *one, *many, *fate;
} words[LOSS_KIND_COUNT] = {
    [SETTLE_LOSS_REASONING] = {"block of reasoning is", "blocks of reasoning are", "left out"},
    [SETTLE_LOSS_SERVER_BLOCKS] = {"block of the server's own is", "blocks of the server's own are",
                                   "left out"},
    [SETTLE_LOSS_MEDIA] = {"attachment is", "attachments are", "replaced by a note"},
    [SETTLE_LOSS_CLIPPED] = {"byte is", "bytes are", "clipped from the middle of long text"},
    [SETTLE_LOSS_WITHHELD] = {"tool result is", "tool results are", "replaced by a note"},
    [SETTLE_LOSS_SUMMARISED] = {"earlier message is", "earlier messages are",
                                "replaced by a summary"},
    [SETTLE_LOSS_DROPPED] = {"byte of earlier messages is", "bytes of earlier messages are",
                             "left out even of the summary"},
};

static size_t
growth(size_t after, size_t before)
{
    return after - MIN(after, before);
}

static void
add_loss(struct losses *losses, settle_loss_kind kind, size_t after, size_t before)
{
    size_t amount = growth(after, before);

    if (amount == 0)
        return;
    (void)snprintf(losses->words[kind], LOSS_WORDS_SIZE, "%zu %s %s", amount,
                   amount == 1 ? words[kind].one : words[kind].many, words[kind].fate);
    losses->list[losses->count++] = (settle_loss){kind, losses->words[kind]};
}

/* What the new records are. */
struct news {
    bool reshapes, summarises;
};

static struct news
read_news(const struct reckoning *reckoning)
{
    const struct chain *chain = reckoning->chain;
    struct news news = {0};

    for (size_t i = chain->count;
         i-- > 0 && chain->records[i]->depth >= reckoning->first_new_depth;) {
        const settle_message *record = chain->records[i];

        news.reshapes |=
            record->role == SETTLE_ROLE_REPAIR || record->role == SETTLE_ROLE_COMPACTION;
        news.summarises |=
            record->role == SETTLE_ROLE_COMPACTION && record->compaction->kept_from > 0;
    }
    return news;
}

static size_t
count_messages(const struct chain *chain, int64_t from_depth, int64_t until_depth)
{
    size_t count = 0;

    for (size_t i = 0; i < chain->count && chain->records[i]->depth < until_depth; i++)
        count +=
            chain->records[i]->depth >= from_depth && chain->records[i]->role <= SETTLE_ROLE_TOOL;
    return count;
}

/* Makes `after`, and beside it the plan of the same records as they were before the new ones. */
static settle_status
plan_both(struct plan *after, struct plan *before, const struct reckoning *reckoning)
{
    settle_status status = plan_make(after, reckoning->chain);

    before->terms = (struct plan_terms){.before_depth = after->terms.before_depth,
                                        .unshaped_from = reckoning->first_new_depth,
                                        .tally_from = after->first_depth};
    return status == SETTLE_OK ? plan_make(before, reckoning->chain) : status;
}

settle_status
losses_add_unseen(struct reckoning *reckoning, struct plan_terms trial, int64_t kept_from)
{
    struct plan after = {.target = reckoning->target}, before = after;
    settle_status status;

    after.terms = trial;
    after.terms.before_depth = kept_from;
    status = plan_both(&after, &before, reckoning);
    reckoning->unseen.clipped_bytes +=
        growth(after.tally.clipped_bytes, before.tally.clipped_bytes);
    reckoning->unseen.results += growth(after.tally.results, before.tally.results);
    plan_fini(&after);
    plan_fini(&before);
    return status;
}

settle_status
losses_find(struct losses *losses, const struct reckoning *reckoning)
{
    struct news news = read_news(reckoning);
    struct plan after = {.target = reckoning->target}, before = after;
    settle_status status;

    losses->count = 0;
    if (!news.reshapes)
        return SETTLE_OK;
    status = plan_both(&after, &before, reckoning);
    add_loss(losses, SETTLE_LOSS_REASONING, after.tally.reasoning, before.tally.reasoning);
    add_loss(losses, SETTLE_LOSS_SERVER_BLOCKS, after.tally.server_blocks,
             before.tally.server_blocks);
    add_loss(losses, SETTLE_LOSS_MEDIA, after.tally.attachments, before.tally.attachments);
    add_loss(losses, SETTLE_LOSS_CLIPPED,
             after.tally.clipped_bytes + reckoning->unseen.clipped_bytes,
             before.tally.clipped_bytes);
    add_loss(losses, SETTLE_LOSS_WITHHELD, after.tally.results + reckoning->unseen.results,
             before.tally.results);
    /* A summary that stands only for the one before it still replaces a message. */
    if (news.summarises)
        add_loss(
            losses, SETTLE_LOSS_SUMMARISED,
            MAX(count_messages(reckoning->chain, before.first_depth, after.first_depth), (size_t)1),
            0);
    add_loss(losses, SETTLE_LOSS_DROPPED, reckoning->unseen.dropped_bytes, 0);
    plan_fini(&after);
    plan_fini(&before);
    return status;
}
