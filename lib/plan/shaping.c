#include "plan/shaping.h"

static struct position
start_of(const struct repair *repair)
{
    return (struct position){repair->from_depth, repair->from_block};
}

static struct position
end_of(const struct repair *repair)
{
    return (struct position){repair->until_depth, repair->until_block};
}

/* One that another covers is not kept, so that a repair in each turn costs no more than one. */
static void
add_repair(struct shaping *shaping, struct repair repair)
{
    const struct repair *known = BUF_ITEMS(&shaping->repairs, struct repair);

    shaping->has_plain_repair |= repair.kind == REPAIR_PLAIN || repair.kind == REPAIR_CALLS_AS_TEXT;
    shaping->has_unmarked_repair |= repair.kind == REPAIR_UNMARKED;
    for (size_t i = 0; i < BUF_COUNT(&shaping->repairs, struct repair); i++)
        if (known[i].kind == repair.kind && !is_before(start_of(&repair), start_of(&known[i])) &&
            !is_before(end_of(&known[i]), end_of(&repair)))
            return;
    BUF_APPEND(&shaping->repairs, struct repair, repair);
}

void
shaping_init(struct shaping *shaping, const struct plan_terms *terms)
{
    *shaping = (struct shaping){.clip_bytes = SIZE_MAX};
    for (size_t i = 0; i < terms->trial_count; i++)
        add_repair(shaping, terms->trial[i]);
}

bool
shaping_fini(struct shaping *shaping)
{
    bool is_whole = !shaping->repairs.failed;

    buf_fini(&shaping->repairs);
    return is_whole;
}

bool
record_binds(const settle_message *record, const struct target *target)
{
    bool binds_all = record->role == SETTLE_ROLE_COMPACTION
                         ? !record->compaction->binds_origin
                         : record->origin.dialect == SETTLE_DIALECT_AUTO;

    return binds_all || target_is_origin(target, &record->origin);
}

void
shaping_note(struct shaping *shaping, const struct plan *plan, const settle_message *record)
{
    if (record->role == SETTLE_ROLE_SYSTEM || record->role == SETTLE_ROLE_TOOL ||
        !record_binds(record, plan->target) ||
        (plan->terms.unshaped_from > 0 && record->depth >= plan->terms.unshaped_from))
        return;
    if (record->role == SETTLE_ROLE_REPAIR) {
        struct repair repair = *record->repair;

        repair.until_depth = repair.until_depth > 0 ? repair.until_depth : record->depth;
        add_repair(shaping, repair);
        return;
    }
    shaping->has_compaction = true;
    if (record->compaction->clip_bytes > 0)
        shaping->clip_bytes = MIN(shaping->clip_bytes, (size_t)record->compaction->clip_bytes);
    if (record->compaction->kept_from > 0 && !shaping->summary)
        shaping->summary = record;
}

bool
shaping_search(const struct shaping *shaping, enum repair_kind kind, struct position place)
{
    const struct repair *repairs = BUF_ITEMS(&shaping->repairs, struct repair);

    for (size_t i = 0; i < BUF_COUNT(&shaping->repairs, struct repair); i++)
        if (repairs[i].kind == kind && !is_before(place, start_of(&repairs[i])) &&
            is_before(place, end_of(&repairs[i])))
            return true;
    return false;
}

void
shaping_pass(struct shaping *shaping, int64_t depth)
{
    struct repair *repairs = BUF_ITEMS(&shaping->repairs, struct repair);
    size_t kept = 0;

    for (size_t i = 0; i < BUF_COUNT(&shaping->repairs, struct repair); i++)
        if (repairs[i].from_depth <= depth)
            repairs[kept++] = repairs[i];
    shaping->repairs.size = kept * sizeof *repairs;
}
