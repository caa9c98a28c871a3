#include "compact/scope.h"

enum {
    IMAGE_WEIGHT = 6000, /* an image costs about as many tokens as this much text */
    LEAST_CLIP = 200
};

/* A plan, and what its server's limit is on. */
struct scale {
    const struct plan *plan;
    bool counts_tokens;
};

static bool
has_numbers(const struct fault *overflow)
{
    return overflow->prompt_room > 0 && overflow->prompt_tokens > overflow->prompt_room;
}

struct capacity
capacity_after(const struct fault *overflow, size_t size, int round)
{
    if (has_numbers(overflow))
        return (struct capacity){(size_t)((double)size * (double)overflow->prompt_room /
                                          (double)overflow->prompt_tokens),
                                 true};
    return (struct capacity){size / (round == 0 ? 2 : 4), false};
}

static size_t
weigh_block(struct scale scale, const struct block *block, size_t clip_bytes)
{
    size_t size = block_size(block);

    if (block->kind == BLOCK_MEDIA && block->media->kind == MEDIA_IMAGE && scale.counts_tokens)
        return MIN(size, (size_t)IMAGE_WEIGHT);
    for (size_t i = 0; block->kind == BLOCK_RESULT && i < block->result.part_count; i++) {
        const struct block *part = &block->result.parts[i];

        if (part->kind == BLOCK_TEXT)
            size -= part->prose.text.size - MIN(part->prose.text.size, clip_bytes);
        else
            size -= block_size(part) - weigh_block(scale, part, clip_bytes);
    }
    return size;
}

/* The size of the messages in [from, to), were their results clipped. */
static size_t
weigh(struct scale scale, size_t from, size_t to, size_t clip_bytes)
{
    size_t size = 0;

    for (size_t i = from; i < to; i++)
        for (size_t j = 0; j < scale.plan->messages[i].count; j++)
            size += weigh_block(scale, &scale.plan->messages[i].blocks[j], clip_bytes);
    return size;
}

/* All that a request would have if it started at `from`. */
static size_t
weigh_request(struct scale scale, size_t from, size_t clip_bytes)
{
    return setup_size(&scale.plan->setup) + weigh(scale, from, scale.plan->count, clip_bytes);
}

size_t
plan_size(const struct plan *plan, const struct fault *overflow)
{
    return weigh_request((struct scale){plan, has_numbers(overflow)}, 0, SIZE_MAX);
}

/* The first of the turn's own messages, or of a stored prompt that it answers; else the count. */
static size_t
find_new(const struct plan *plan, int64_t first_new_depth)
{
    size_t at = plan->count;

    while (at > 0 && plan->messages[at - 1].record->role != SETTLE_ROLE_COMPACTION &&
           (plan->messages[at - 1].record->depth >= first_new_depth ||
            plan->messages[at - 1].role == SETTLE_ROLE_USER))
        at--;
    return at;
}

/* Results that the model has not seen yet stay, and so does the answer that called for them. */
static size_t
with_unseen_results(const struct plan *plan, size_t at)
{
    return at >= 2 && plan->messages[at - 1].role == SETTLE_ROLE_TOOL ? at - 2 : at;
}

/* The most that a result may keep, for the request from `from` to be within `budget`. */
static size_t
find_clip(struct scale scale, size_t from, size_t budget)
{
    size_t low = LEAST_CLIP, high = MAX(budget, low);

    while (low < high) {
        size_t middle = high - (high - low) / 2;

        if (weigh_request(scale, from, middle) <= budget)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static size_t
longest_text_within(const struct result *result, size_t most)
{
    size_t longest = 0;

    for (size_t i = 0; i < result->part_count; i++)
        if (result->parts[i].kind == BLOCK_TEXT && result->parts[i].prose.text.size <= most)
            longest = MAX(longest, result->parts[i].prose.text.size);
    return longest;
}

/* Leaves room for later turns, but not at the cost of clipping a result that could stay whole. */
static size_t
choose_clip(struct scale scale, size_t from, size_t fixed, size_t room)
{
    size_t clip = find_clip(scale, from, fixed + (room - fixed) / 5 * 3);
    size_t most = find_clip(scale, from, room / 10 * 9);

    for (const struct planned *message = scale.plan->messages + from;
         message < scale.plan->messages + scale.plan->count; message++)
        for (size_t i = 0; message->role == SETTLE_ROLE_TOOL && i < message->count; i++)
            clip = MAX(clip, longest_text_within(&message->blocks[i].result, most));
    return clip;
}

/* Moves the cut back over whole turns, for as long as what is kept is within `budget`. */
static size_t
keep_recent(struct scale scale, size_t cut, size_t clip_bytes, size_t budget)
{
    size_t kept = weigh_request(scale, cut, clip_bytes);

    for (size_t at = cut; at-- > 1 && (kept += weigh(scale, at, at + 1, clip_bytes)) <= budget;)
        if (scale.plan->messages[at].record->role == SETTLE_ROLE_USER &&
            !(scale.plan->messages[at].record->flags & MESSAGE_SYNTHETIC))
            cut = at;
    return cut;
}

struct scope
scope_to_fit(const struct plan *plan, struct capacity capacity, int64_t first_new_depth)
{
    struct scale scale = {plan, capacity.is_measured};
    size_t room = capacity.bytes, total = weigh_request(scale, 0, SIZE_MAX), clip = SIZE_MAX;
    size_t first_new = find_new(plan, first_new_depth), cut = with_unseen_results(plan, first_new);
    size_t fixed, tail, older;
    struct scope scope = {0};

    /* An answer too large to send back must not keep a new prompt from ever being sent. */
    if (first_new < plan->count && plan->messages[first_new].role == SETTLE_ROLE_USER &&
        weigh(scale, cut, first_new, 0) > room / 2)
        cut = first_new;
    fixed = weigh_request(scale, cut, 0);
    tail = weigh_request(scale, cut, SIZE_MAX);
    if (capacity.is_measured && fixed > room)
        return (struct scope){.obstacle = "the new input alone cannot fit"};

    /* Without numbers, results are clipped only once they are most of what is left. */
    if (capacity.is_measured ? tail > room / 10 * 9 : total - tail < total / 4) {
        clip = choose_clip(scale, cut, fixed, fixed < room ? room : fixed + (tail - fixed) / 2);
        if (weigh_request(scale, cut, clip) + LEAST_CLIP < tail)
            scope.clip_bytes = clip;
        else
            clip = SIZE_MAX;
    }
    older = weigh(scale, 0, cut, clip);
    if (scope.clip_bytes > 0 && (older < room / 8 || weigh_request(scale, 0, clip) <= room / 5 * 4))
        return scope;
    if (cut == 0 || (scope.clip_bytes == 0 && !capacity.is_measured && older < total / 16))
        return (struct scope){.obstacle = "too little but the new input is left to compact"};
    scope.summarised = keep_recent(scale, cut, clip, room / 4);
    scope.summarised_bytes = weigh(scale, 0, scope.summarised, SIZE_MAX);
    return scope;
}

struct scope
scope_of_all(const struct plan *plan)
{
    size_t cut = with_unseen_results(plan, find_new(plan, INT64_MAX));

    if (cut == 0 || (cut == 1 && plan->messages->record->role == SETTLE_ROLE_COMPACTION))
        return (struct scope){.obstacle = "the conversation has nothing to compact"};
    return (struct scope){.summarised = cut, .summarised_bytes = SIZE_MAX};
}
