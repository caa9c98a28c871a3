/* What an answer must be: the tool choice and the schema, as settings or else in words. */
#include "plan/forms.h"
#include "plan/internal.h"
#include "plan/names.h"
#include "plan/reduce.h"

#include <limits.h>

#define CALL_NONE "Answer without calling any tool."
#define CALL_ANY "Answer by calling at least one of the tools."
#define CALL_NAMED "Answer by calling the tool %.*s."
#define FIT_SCHEMA                                                                               \
    "Your final answer must be JSON that fits this JSON Schema, with no other text and no code " \
    "fence: "

static bool
spells_choice(const struct target *target, settle_tool_choice choice)
{
    if (target->asking.concessions & CONCEDE_CHOICE)
        return false;
    if (choice == SETTLE_TOOL_CHOICE_NONE)
        return !target->writer->lacks_choice_none;
    return !choice_forces_call(choice) || !(target->family.quirks & QUIRK_UNFORCED);
}

static void
name_tool(struct plan *plan)
{
    settle_str name = plan->target->asking.tool;

    plan->demands.tool_name = tool_wire_name(plan, name);
    for (size_t i = 0; i < plan->setup.tool_count; i++)
        if (str_equal(plan->setup.tools[i].name, name))
            plan->demands.tool_form = tool_wire_form(plan->target, &plan->setup.tools[i]);
}

static void
demand_choice(struct plan *plan, struct buf *words)
{
    const struct target *target = plan->target;
    settle_tool_choice choice = target->asking.tool_choice;

    if (!plan_has_tools(plan))
        return;
    if (choice == SETTLE_TOOL_CHOICE_NAMED)
        name_tool(plan);
    if (spells_choice(target, choice))
        plan->demands.tool_choice = choice;
    else if (choice == SETTLE_TOOL_CHOICE_NAMED)
        buf_printf(words, CALL_NAMED, STR_ARG(plan->demands.tool_name, INT_MAX));
    else if (choice == SETTLE_TOOL_CHOICE_REQUIRED)
        buf_add_text(words, CALL_ANY);
    else if (choice == SETTLE_TOOL_CHOICE_NONE)
        buf_add_text(words, CALL_NONE);
}

/* A gateway passes a schema on to the model's provider. */
static enum schema_subset
subset_for(const struct target *target)
{
    if (target->family.lineage == LINEAGE_CLAUDE)
        return SUBSET_CLAUDE;
    return target->family.lineage == LINEAGE_GEMINI ? SUBSET_GEMINI : target->writer->schema_subset;
}

static void
demand_schema(struct plan *plan, struct buf *words)
{
    const struct target *target = plan->target;
    enum schema_subset subset = subset_for(target);

    /* Gemini rejects the two together, and an answer that has a call needs no schema. */
    if (target->asking.schema.size == 0 ||
        (subset == SUBSET_GEMINI && choice_forces_call(plan->demands.tool_choice)))
        return;
    if (!(target->asking.concessions & CONCEDE_SCHEMA) &&
        !(plan_has_tools(plan) && (target->family.quirks & QUIRK_SCHEMA_BARS_TOOLS)))
        plan->demands.schema = reduce_schema(&plan->arena, target->asking.schema, subset);
    /* Such a server may ignore a schema, or make a grammar of it that the model never sees. */
    if (plan->demands.schema.json.size > 0 && !target_is_self_hosted(target))
        return;
    buf_add_text(words, words->size > 0 ? "\n" FIT_SCHEMA : FIT_SCHEMA);
    buf_add(words, target->asking.schema);
}

/*
 * They go after the user's last block, and so after its cache mark: the next request shares all
 * before them. A paused answer stays last, or it would not go on.
 */
static void
add_words(struct plan *plan, settle_str words)
{
    struct planned *end = plan->messages + plan->count, *last = end - 1;
    struct block *blocks;
    size_t kept;

    while (last > plan->messages && last->role == SETTLE_ROLE_ASSISTANT)
        last--;
    kept = last->role == SETTLE_ROLE_USER ? last->count : 0;
    blocks = arena_alloc(&plan->arena, (kept + 1) * sizeof *blocks);
    if (!blocks)
        return;
    memcpy(blocks, last->blocks, kept * sizeof *blocks);
    blocks[kept] = block_of_text(words);
    plan->demands.words = &blocks[kept];
    if (last->role != SETTLE_ROLE_USER) {
        memmove(last + 1, last, (size_t)(end - last) * sizeof *last);
        last++;
        plan->count++;
    }
    *last = (struct planned){
        .role = SETTLE_ROLE_USER, .record = last->record, .blocks = blocks, .count = kept + 1};
}

void
plan_demands(struct plan *plan)
{
    struct buf words = {0};

    demand_choice(plan, &words);
    demand_schema(plan, &words);
    plan->arena.failed |= words.failed;
    if (words.size > 0 && plan->terms.instruction.size == 0 && plan->count > 0)
        add_words(plan, arena_adopt(&plan->arena, &words));
    buf_fini(&words);
}
