#include "compact/scope.h"

#include "compact/ratios.h"

/* Less than this is not worth taking from a model that has not seen it. */
enum { LEAST_UNSEEN_BYTES = 4096 };

/* A mere guess at the room is no reason to clip a summary of the usual length. */
enum { LEAST_GUESSED_SUMMARY_BYTES = 4096 };

static bool
is_prompt(const struct planned *message)
{
    return message->record->role == SETTLE_ROLE_USER &&
           !(message->record->flags & MESSAGE_SYNTHETIC);
}

/* Whether it has results, however they are told. */
static bool
has_results(const struct planned *message)
{
    return message->record->role == SETTLE_ROLE_ASSISTANT && message->role != SETTLE_ROLE_ASSISTANT;
}

/* The first of the turn's own messages, or else the count. */
static size_t
find_own(const struct plan *plan, int64_t first_new_depth)
{
    size_t at = plan->count;

    while (at > 0 && plan->messages[at - 1].record->role != SETTLE_ROLE_COMPACTION &&
           plan->messages[at - 1].record->depth >= first_new_depth)
        at--;
    return at;
}

static size_t
with_unseen_prompts(const struct plan *plan, size_t at)
{
    while (at > 0 && plan->messages[at - 1].record->role == SETTLE_ROLE_USER)
        at--;
    return at;
}

/* Results need the answer that called for them. */
static size_t
with_unseen_results(const struct plan *plan, size_t at)
{
    if (at == 0 || !has_results(&plan->messages[at - 1]))
        return at;
    while (has_results(&plan->messages[at - 1]))
        at--;
    return at - 1;
}

/* The most that a result may keep, for the request from `from` to be within `budget`. */
static size_t
find_clip(struct scale scale, size_t from, size_t budget)
{
    size_t low = LEAST_CLIP_BYTES, high = MAX(budget, low);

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
choose_clip(struct scale scale, size_t from, size_t room)
{
    size_t fixed = weigh_request(scale, from, 0), whole = weigh_request(scale, from, SIZE_MAX);
    size_t clip, most;

    /* A guess may be below what cannot be clipped. */
    room = fixed < room ? room : fixed + (whole - fixed) / 2;
    clip = find_clip(scale, from, fixed + share_of(room - fixed, CLIPPED_SHARE));
    most = find_clip(scale, from, share_of(room, SAFE_SHARE));
    for (const struct planned *message = scale.plan->messages + from;
         message < scale.plan->messages + scale.plan->count; message++)
        for (size_t i = 0; message->role == SETTLE_ROLE_TOOL && i < message->count; i++)
            clip = MAX(clip, longest_text_within(&message->blocks[i].result, most));
    return weigh_request(scale, from, clip) + LEAST_CLIP_BYTES < whole ? clip : SIZE_MAX;
}

/* Moves the cut back over whole turns and steps of a tool loop, while all is within `budget`. */
static size_t
keep_recent(struct scale scale, size_t cut, size_t clip_bytes, size_t budget)
{
    size_t kept = weigh_request(scale, cut, clip_bytes);

    for (size_t at = cut; at-- > 1 && (kept += weigh(scale, at, at + 1, clip_bytes)) <= budget;) {
        const struct planned *message = &scale.plan->messages[at];

        if (is_prompt(message) ||
            (message->role == SETTLE_ROLE_ASSISTANT && has_results(message - 1)))
            cut = at;
    }
    return cut;
}

/* The latest prompt, if the work on it goes on after the summary and it is short enough. */
static const struct planned *
find_kept_prompt(struct scale scale, size_t summarised, size_t room)
{
    for (size_t at = scale.plan->count; summarised < scale.plan->count && at-- > 0;) {
        const struct planned *message = &scale.plan->messages[at];

        if (message->record->role == SETTLE_ROLE_COMPACTION)
            return message->record->compaction->kept_prompt.size < share_of(room, KEPT_PROMPT_SHARE)
                       ? message
                       : NULL;
        if (is_prompt(message))
            return at < summarised &&
                           weigh(scale, at, at + 1, SIZE_MAX) < share_of(room, KEPT_PROMPT_SHARE)
                       ? message
                       : NULL;
    }
    return NULL;
}

/* A cache is surest to hold all that the model has seen. Else the part to summarise may do. */
static size_t
choose_repeated(struct scale scale, size_t summarised, size_t seen, size_t room)
{
    size_t size = setup_size(&scale.plan->setup) + weigh(scale, 0, summarised, SIZE_MAX);

    if (size > share_of(room, SAFE_SHARE))
        return 0;
    return size + weigh(scale, summarised, seen, SIZE_MAX) <= share_of(room, SAFE_SHARE)
               ? seen
               : summarised;
}

/*
 * The room for a request that starts at `cut`. One dense result can make all else seem dense, so
 * where that leaves the rest no room, the rest is taken to be prose.
 */
static size_t
room_from(struct scale scale, size_t cut, struct capacity capacity)
{
    size_t fixed = weigh_request(scale, cut, 0), total = weigh_request(scale, 0, SIZE_MAX);
    int64_t fixed_tokens = (int64_t)(fixed / BYTES_PER_TOKEN);
    struct token_count rest = {capacity.count.tokens - fixed_tokens,
                               capacity.count.room - fixed_tokens};

    if (!has_numbers(rest) || fixed <= capacity.bytes / 2 || fixed >= total / 2)
        return capacity.bytes;
    return MAX(capacity.bytes, fixed + capacity_of(rest, total - fixed, 0).bytes);
}

static size_t
room_for_summary(struct scale scale, size_t kept_bytes, size_t room)
{
    size_t left = room - MIN(room, kept_bytes);

    return scale.counts_tokens ? share_of(left, SAFE_SHARE)
                               : MAX(left, (size_t)LEAST_GUESSED_SUMMARY_BYTES);
}

/* The scope that keeps all from `cut`. Unless it `must`, it does so only with room to spare. */
static struct scope
scope_from(struct scale scale, size_t cut, struct capacity capacity, bool must)
{
    size_t room = room_from(scale, cut, capacity), total = weigh_request(scale, 0, SIZE_MAX);
    size_t tail = weigh_request(scale, cut, SIZE_MAX), clip = SIZE_MAX, older;
    struct scope scope = {0};

    if (scale.counts_tokens &&
        weigh_request(scale, cut, 0) > (must ? room : share_of(room, SAFE_SHARE)))
        return (struct scope){.obstacle = "the new input alone cannot fit"};
    if (scale.counts_tokens ? tail > share_of(room, SAFE_SHARE)
                            : total - tail < share_of(total, MINOR_SHARE))
        clip = choose_clip(scale, cut, room);
    scope.clip_bytes = clip < SIZE_MAX ? clip : 0;
    older = weigh(scale, 0, cut, clip);
    /* Neither results nor a summary shrink to nothing, so another round would find the same. */
    if (!must &&
        (scale.counts_tokens
             ? weigh_request(scale, cut, clip) + MIN(older, (size_t)LEAST_CLIP_BYTES) > room
             : capacity.is_last_guess &&
                   weigh(scale, cut, scale.plan->count, LEAST_CLIP_BYTES) > room))
        return (struct scope){.obstacle = "the latest results cannot be made to fit"};
    if (scope.clip_bytes > 0 &&
        (older < share_of(room, WORTHWHILE_SHARE) ||
         weigh_request(scale, 0, clip) <= share_of(room, CLIPPING_SUFFICES_SHARE)))
        return scope;
    if (cut == 0 || (scope.clip_bytes == 0 && !scale.counts_tokens &&
                     older < share_of(total, NEGLIGIBLE_SHARE)))
        return (struct scope){.obstacle = "too little but the new input is left to compact"};
    scope.summarised = keep_recent(scale, cut, clip, share_of(room, RECENT_SHARE));
    scope.summarised_bytes = weigh(scale, 0, scope.summarised, SIZE_MAX);
    scope.summary_room =
        room_for_summary(scale, weigh_request(scale, scope.summarised, clip), room);
    scope.kept_prompt = find_kept_prompt(scale, scope.summarised, room);
    scope.repeated =
        scale.counts_tokens ? choose_repeated(scale, scope.summarised, cut, capacity.bytes) : 0;
    return scope;
}

struct scope
scope_to_fit(const struct plan *plan, struct capacity capacity, int64_t first_new_depth)
{
    const struct scale scale = {plan, has_numbers(capacity.count)};
    size_t own = find_own(plan, first_new_depth), prompts = with_unseen_prompts(plan, own);
    /* What the model has not seen stays if it can. Only the turn's own input has to. */
    const size_t cuts[] = {with_unseen_results(plan, prompts), prompts, own};
    struct scope scope = {0};

    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        scope = scope_from(scale, cuts[i], capacity, cuts[i] == own);
        scope.takes_unseen = scope.summarised > cuts[0];
        if (!scope.obstacle)
            break;
    }
    return scope;
}

static bool
has_only_summary_before(const struct plan *plan, size_t cut)
{
    return cut == 0 || (cut == 1 && plan->messages->record->role == SETTLE_ROLE_COMPACTION);
}

struct scope
scope_of_seen(const struct plan *plan, struct capacity capacity, bool has_open_calls)
{
    const struct scale scale = {plan, true};
    size_t cut = with_unseen_results(plan, with_unseen_prompts(plan, plan->count));
    /* With no window known, a prompt is weighed against the conversation. */
    size_t room = has_numbers(capacity.count) ? capacity.bytes : weigh_request(scale, 0, SIZE_MAX);

    if (has_only_summary_before(plan, cut)) {
        if (has_open_calls || weigh(scale, cut, plan->count, SIZE_MAX) < LEAST_UNSEEN_BYTES)
            return (struct scope){.obstacle = "the conversation has nothing to compact"};
        cut = plan->count;
    }
    return (struct scope){.summarised = cut,
                          .summarised_bytes = SIZE_MAX,
                          .repeated = choose_repeated(scale, cut, cut, capacity.bytes),
                          .kept_prompt = find_kept_prompt(scale, cut, room)};
}

struct scope
scope_of_stored(const struct plan *plan, struct capacity capacity, int64_t first_new_depth)
{
    size_t own = find_own(plan, first_new_depth);

    if (own == 0)
        return (struct scope){.obstacle = "nothing that is stored can be the cause"};
    return (struct scope){.summarised = own,
                          .summarised_bytes = SIZE_MAX,
                          .summary_room =
                              room_for_summary((struct scale){plan, false}, 0, capacity.bytes)};
}

bool
may_blame_attachments(const struct plan *plan, struct capacity capacity, int64_t first_new_depth)
{
    const struct attachment *attachments = BUF_ITEMS(&plan->attachments, struct attachment);
    size_t own_bytes =
        weigh_request((struct scale){plan, true}, find_own(plan, first_new_depth), 0);

    if (has_numbers(capacity.count) && (int64_t)(own_bytes / BYTES_PER_TOKEN) > capacity.count.room)
        return false;
    for (size_t i = 0; i < BUF_COUNT(&plan->attachments, struct attachment); i++)
        if (attachments[i].place.depth < first_new_depth)
            return true;
    return false;
}
