#include "plan/rendering.h"

#include "json/write.h"

#include <inttypes.h>
#include <stdlib.h>

/* The first messages of a plan, and the bytes of a body up to their end. */
struct prefix {
    size_t messages;
    size_t blocks; /* A server's call that was left out comes back if its result arrives. */
    size_t bytes;
};

struct rendering {
    struct rendering_shelf *shelf;
    struct buf body;
    struct buf basis;      /* See write_basis(). */
    struct prefix settled; /* What later requests on the same basis start with. */
};

static void
rendering_free(struct rendering *rendering)
{
    if (!rendering)
        return;
    buf_fini(&rendering->body);
    buf_fini(&rendering->basis);
    free(rendering);
}

void
rendering_shelf_allow(struct rendering_shelf *shelf, size_t most_bytes)
{
    shelf->most_bytes = most_bytes;
}

void
rendering_shelf_fini(struct rendering_shelf *shelf)
{
    rendering_free(shelf->kept);
}

void
rendering_release(struct rendering *rendering)
{
    if (rendering && rendering->shelf && rendering->settled.messages > 0 &&
        rendering->body.size + rendering->basis.size <= rendering->shelf->most_bytes)
        rendering = atomic_exchange(&rendering->shelf->kept, rendering);
    rendering_free(rendering);
}

settle_str
rendering_body(const struct rendering *rendering)
{
    return buf_str(&rendering->body);
}

static bool
holds(const struct planned *message, const struct block *block)
{
    return (uintptr_t)block - (uintptr_t)message->blocks < message->count * sizeof *block;
}

/* Cache marks and the words of demands move on with each request. */
static bool
has_passing_part(const struct plan *plan, const struct planned *message)
{
    bool has = holds(message, plan->demands.words);

    for (size_t i = 0; i < COUNT_OF(plan->caching.blocks); i++)
        has |= holds(message, plan->caching.blocks[i].block);
    return has;
}

/*
 * How many messages later requests will have too, by invariant 5 of plan.h. A message may have been
 * joined with records after its own, so it counts only if the next one also has a settled record.
 */
static size_t
count_settled(const struct plan *plan)
{
    size_t end = plan->count, count = 0;

    while (end > 0 && !(plan->messages[end - 1].record &&
                        plan->messages[end - 1].record->depth < plan->unsettled_from))
        end--;
    while (count + 1 < end && !has_passing_part(plan, &plan->messages[count]))
        count++;
    return count;
}

static size_t
count_blocks(const struct plan *plan, size_t first, size_t end)
{
    size_t count = 0;

    for (size_t i = first; i < end; i++)
        count += plan->messages[i].count;
    return count;
}

/*
 * All that decides a settled message's bytes besides its records: the opening of the body, whose
 * size it gives, and then what that does not show.
 */
static settle_status
write_basis(struct buf *basis, const struct plan *plan, struct body_settings settings,
            size_t *opening_size)
{
    const struct target *target = plan->target;
    settle_status status = body_open(basis, plan, settings);

    *opening_size = basis->size;
    buf_printf(basis, "%" PRId64 " %d %u %d %d", plan->shaped_by, (int)target->origin.dialect,
               target->traits, plan->caching.has_marks, target->reasoning_field.data != NULL);
    JSON_WRITE(basis, "%s%s%s%s", target->origin.server, target->origin.model,
               str_after(target->reasoning_field, 0), str_after(plan->caching.system_mark, 0));
    return status == SETTLE_OK ? buf_status(basis) : status;
}

static bool
can_go_on_from(const struct rendering *old, const struct rendering *made, const struct plan *plan)
{
    return old && old->settled.messages <= made->settled.messages &&
           old->settled.blocks == count_blocks(plan, 0, old->settled.messages) &&
           str_equal(buf_str(&old->basis), buf_str(&made->basis));
}

/* Writes the messages after those that the body has, and notes where the settled ones end. */
static void
write_rest(struct rendering *rendering, const struct plan *plan, struct prefix written)
{
    struct prefix *settled = &rendering->settled;

    body_reserve(&rendering->body, plan, written.messages);
    body_add_messages(&rendering->body, plan, written.messages, settled->messages);
    settled->blocks = written.blocks + count_blocks(plan, written.messages, settled->messages);
    settled->bytes = rendering->body.size;
    body_close(&rendering->body, plan, settled->messages);
    buf_text(&rendering->body);
}

settle_status
rendering_make(struct rendering **out, struct rendering_shelf *shelf, const struct plan *plan,
               struct body_settings settings)
{
    struct rendering *made = malloc(sizeof *made), *old = NULL;
    struct prefix written = {0};
    settle_status status;

    *out = NULL;
    if (!made)
        return SETTLE_ERR_NOMEM;
    *made = (struct rendering){.shelf = shelf, .settled.messages = count_settled(plan)};
    status = write_basis(&made->basis, plan, settings, &written.bytes);
    if (status != SETTLE_OK)
        goto out;
    if (shelf && made->settled.messages > 0)
        old = atomic_exchange(&shelf->kept, NULL);
    if (can_go_on_from(old, made, plan)) {
        written = old->settled;
        made->body = old->body;
        made->body.size = written.bytes;
        old->body = (struct buf){0};
        write_rest(made, plan, written);
    } else {
        buf_add(&made->body, str_prefix(buf_str(&made->basis), written.bytes));
        write_rest(made, plan, written);
        buf_shrink(&made->body);
    }
    if (made->settled.messages == 0)
        buf_fini(&made->basis);
    status = buf_status(&made->body);
out:
    rendering_free(old);
    if (status == SETTLE_OK)
        *out = made;
    else
        rendering_free(made);
    return status;
}
