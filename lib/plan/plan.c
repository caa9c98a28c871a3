#include "plan/clip.h"
#include "plan/forms.h"
#include "plan/internal.h"
#include "plan/names.h"

#define KEPT_PROMPT_LEAD "The user's latest message, word for word:"

struct planned *
plan_prepend(struct plan *plan, settle_role role, const settle_message *record, size_t room)
{
    struct block *blocks = arena_alloc(&plan->arena, room * sizeof *blocks);

    if (!blocks)
        return NULL;
    plan->count++;
    *--plan->messages = (struct planned){.role = role, .record = record, .blocks = blocks};
    return plan->messages;
}

struct tally *
plan_tally_for(struct plan *plan, const settle_message *record, struct tally *unused)
{
    *unused = (struct tally){0};
    return record->depth >= plan->terms.tally_from ? &plan->tally : unused;
}

settle_str
plan_clip(struct plan *plan, const settle_message *record, settle_str text, size_t size)
{
    settle_str clipped = clip_text(&plan->arena, text, size);
    struct tally unused;

    if (clipped.size < text.size)
        plan_tally_for(plan, record, &unused)->clipped_bytes += text.size - size;
    return clipped;
}

static settle_str
write_summary(struct plan *plan, const struct compaction *compaction)
{
    const settle_str paragraphs[] = {compaction->introduction, compaction->summary,
                                     STR(KEPT_PROMPT_LEAD), compaction->kept_prompt};
    struct buf text = {0};

    for (size_t i = 0; i < (compaction->kept_prompt.size > 0 ? COUNT_OF(paragraphs) : 2); i++) {
        buf_add(&text, paragraphs[i]);
        buf_add_text(&text, "\n\n");
    }
    return arena_adopt(&plan->arena, &text);
}

/* Some chat templates reject two user messages running, so the first two become one. */
static void
join_prompts(struct plan *plan)
{
    struct planned *first = plan->messages, *next = first + 1;
    struct block *blocks;

    if (plan->arena.failed || plan->terms.is_for_weighing || plan->count < 2 ||
        next->role != SETTLE_ROLE_USER)
        return;
    blocks = arena_alloc(&plan->arena, (first->count + next->count) * sizeof *blocks);
    if (!blocks)
        return;
    memcpy(blocks, first->blocks, first->count * sizeof *blocks);
    memcpy(blocks + first->count, next->blocks, next->count * sizeof *blocks);
    next->blocks = blocks;
    next->count += first->count;
    plan->messages++;
    plan->count--;
}

static void
plan_summary(struct plan *plan, const settle_message *record)
{
    struct planned *message = plan_prepend(plan, SETTLE_ROLE_USER, record, 1);

    if (message)
        message->blocks[message->count++] = block_of_text(write_summary(plan, record->compaction));
    join_prompts(plan);
}

/* A later turn's prompt stays apart, or it would change a message that has been sent. */
static bool
is_note_on_prompt(const struct chain *chain, size_t index)
{
    const settle_message *note = chain->records[index],
                         *prompt = index + 1 < chain->count ? chain->records[index + 1] : NULL;

    return note->flags == MESSAGE_SYNTHETIC && prompt && prompt->role == SETTLE_ROLE_USER &&
           !(prompt->flags & MESSAGE_SYNTHETIC) && prompt->turn == note->turn;
}

static void
plan_records(struct plan *plan, const struct chain *chain, struct shaping *shaping)
{
    int64_t before_depth = plan->terms.before_depth > 0 ? plan->terms.before_depth : INT64_MAX;
    bool seeks_container =
        plan->target->writer->has_containers && !(plan->target->presets & PRESET_CONTAINER);
    struct buf scratch = {0};

    for (size_t i = chain->count; i-- > 0 && chain->records[i]->depth >= plan->first_depth;) {
        const settle_message *record = chain->records[i];

        if (shaping->repairs.size > 0)
            shaping_pass(shaping, record->depth);
        if (record->role != SETTLE_ROLE_USER && record->role != SETTLE_ROLE_ASSISTANT) {
            shaping_note(shaping, plan, record);
            plan->first_depth = shaping->summary ? shaping->summary->compaction->kept_from : 0;
        } else if (record->depth < before_depth && record->role == SETTLE_ROLE_USER) {
            plan_prompt(plan, record, shaping);
            if (is_note_on_prompt(chain, i) && record->depth + 1 < before_depth)
                join_prompts(plan);
        } else if (record->depth < before_depth) {
            seeks_container = seeks_container && !plan_container(plan, chain, record, shaping);
            plan_results(plan, chain, i, shaping, &scratch);
            plan_answer(plan, record, shaping);
        }
    }
    buf_fini(&scratch);
}

/* The last answer may yet get results. What is not stored may never be. */
static void
note_settled(struct plan *plan, const struct chain *chain)
{
    const settle_message *answer = chain_last(chain, SETTLE_ROLE_ASSISTANT), *shaper = NULL;

    if (!answer || answer->id == 0 || plan->terms.trial_count > 0 || plan->terms.before_depth > 0)
        return;
    for (size_t i = chain->count; !shaper && i-- > 0;)
        if (chain->records[i]->role > SETTLE_ROLE_TOOL)
            shaper = chain->records[i];
    plan->shaped_by = shaper ? shaper->id : 0;
    plan->unsettled_from = shaper && shaper->id == 0 ? 0 : answer->depth;
}

settle_status
plan_make(struct plan *plan, const struct chain *chain)
{
    /* An answer makes up to three messages, but only with a record of results beside it. */
    size_t most = 2 * chain->count + 2;
    struct planned *instruction;
    struct shaping shaping;

    plan->arena.is_bulk = true;
    plan->setup = setup_of(chain_last(chain, SETTLE_ROLE_SYSTEM));
    plan->messages = arena_alloc(&plan->arena, (most + 1) * sizeof *plan->messages);
    if (!plan->messages || target_aliases(&plan->aliases, plan->target, &plan->setup) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    plan_note_forms(plan);
    note_settled(plan, chain);
    plan->messages += most; /* The one after these is for the words of its demands. */
    if (plan->terms.instruction.size > 0 &&
        (instruction = plan_prepend(plan, SETTLE_ROLE_USER, NULL, 1)) != NULL)
        instruction->blocks[instruction->count++] = block_of_text(plan->terms.instruction);
    shaping_init(&shaping, &plan->terms);
    plan_records(plan, chain, &shaping);
    if (shaping.summary)
        plan_summary(plan, shaping.summary);
    plan->alternates = shaping.has_plain_repair || plan->target->writer->alternates;
    plan->keeps_calls_apart =
        (plan->target->traits & SERVER_WANTS_CALLS_APART) ||
        (shaping.has_plain_repair && plan->target->writer->may_want_calls_apart);
    plan->is_unmarked = shaping.has_unmarked_repair;
    plan->arena.failed |= !shaping_fini(&shaping) || plan->attachments.failed;
    if (!plan->arena.failed)
        plan_fit(plan);
    if (!plan->arena.failed && !plan->terms.is_for_weighing)
        plan_caching(plan, chain);
    return plan->arena.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

void
plan_fini(struct plan *plan)
{
    buf_fini(&plan->attachments);
    aliases_free(plan->aliases);
    map_fini(&plan->free_forms);
    arena_fini(&plan->arena);
}
