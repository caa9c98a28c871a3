#include "compact/gauge.h"

#include "compact/ratios.h"

static bool
is_from(const settle_message *record, const struct target *target)
{
    return (record->role == SETTLE_ROLE_ASSISTANT || record->role == SETTLE_ROLE_COMPACTION) &&
           target_is_origin(target, &record->origin);
}

/* Each answer and compaction passes the window on, so the latest has it. */
int64_t
gauge_named_window(const struct chain *chain, const struct target *target)
{
    for (size_t i = chain->count; i-- > 0;) {
        const settle_message *record = chain->records[i];

        /* An answer that took more than the window shows that the server has been given more. */
        if (is_from(record, target))
            return record->context_tokens > record->named_window ? 0 : record->named_window;
    }
    return 0;
}

static bool
reshapes(const settle_message *record, const struct target *target)
{
    return (record->role == SETTLE_ROLE_COMPACTION || record->role == SETTLE_ROLE_REPAIR) &&
           record_binds(record, target);
}

struct token_count
gauge_count(const struct chain *chain, const struct target *target, int64_t window)
{
    size_t added_bytes = 0;

    /* A count from before a compaction or a repair says nothing of what is sent now. */
    for (size_t i = chain->count; window > 0 && i-- > 0 && !reshapes(chain->records[i], target);) {
        const settle_message *record = chain->records[i];
        int64_t tokens = record->context_tokens + (int64_t)(added_bytes / BYTES_PER_TOKEN);

        if (is_from(record, target) && record->context_tokens > 0)
            return (struct token_count){tokens, window};
        for (size_t j = 0; j < record->block_count; j++)
            added_bytes += weigh_block(&record->blocks[j], true, SIZE_MAX);
    }
    return (struct token_count){0};
}

bool
gauge_is_full(struct token_count count)
{
    return has_numbers(count) && (double)count.tokens > (double)count.room * FULL_SHARE;
}
