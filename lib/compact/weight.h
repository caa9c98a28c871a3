/* How large a request is, and how large it may be, both in about its bytes. */
#ifndef COMPACT_WEIGHT_H
#define COMPACT_WEIGHT_H

#include "plan/plan.h"

/* What a server has counted of a request, and what it would take. Zeroed, there are no numbers. */
struct token_count {
    int64_t tokens, room;
};

static inline bool
has_numbers(struct token_count count)
{
    return count.tokens > 0 && count.room > 0;
}

struct capacity {
    size_t bytes;
    struct token_count count; /* What it was worked out from. Without numbers it is a guess. */
    bool is_last_guess;       /* No lower one would follow. */
};

#define CAPACITY_UNKNOWN ((struct capacity){.bytes = SIZE_MAX / 16})

/* After a request of `size` did not fit, with `round` compactions behind it. */
struct capacity capacity_of(struct token_count count, size_t size, int round);

/* A plan, and whether its server's limit is on tokens. If not, an image weighs its bytes. */
struct scale {
    const struct plan *plan;
    bool counts_tokens;
};

/* The weight of a block, were the text of results clipped. */
size_t weigh_block(const struct block *block, bool counts_tokens, size_t clip_bytes);

/* That of the messages in [from, to). */
size_t weigh(struct scale scale, size_t from, size_t to, size_t clip_bytes);

/* That of a request which starts at `from`. */
size_t weigh_request(struct scale scale, size_t from, size_t clip_bytes);

#endif
