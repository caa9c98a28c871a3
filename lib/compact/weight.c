#include "compact/weight.h"

#include "compact/ratios.h"

/*
 * Each guess is a fraction of the last size. The ceilings suit the largest, a middling and the
 * smallest windows in use, so that three rounds reach any window from any size.
 */
static const struct {
    size_t divisor, ceiling;
} guesses[] = {{2, 2 << 20}, {4, 256 << 10}, {4, 12 << 10}};

struct capacity
capacity_of(struct token_count count, size_t size, int round)
{
    size_t guess = MIN((size_t)round, COUNT_OF(guesses) - 1);

    if (has_numbers(count))
        return (struct capacity){
            .bytes =
                share_of(size, MIN((double)count.room / (double)count.tokens, (double)INT32_MAX)),
            .count = count};
    return (struct capacity){.bytes = MIN(size / guesses[guess].divisor, guesses[guess].ceiling),
                             .is_last_guess = guess == COUNT_OF(guesses) - 1};
}

size_t
weigh_block(const struct block *block, bool counts_tokens, size_t clip_bytes)
{
    size_t size = block_size(block);

    if (block->kind == BLOCK_MEDIA && block->media->kind == MEDIA_IMAGE && counts_tokens)
        return MIN(size, (size_t)IMAGE_BYTES);
    for (size_t i = 0; block->kind == BLOCK_RESULT && i < block->result.part_count; i++) {
        const struct block *part = &block->result.parts[i];

        if (part->kind == BLOCK_TEXT)
            size -= part->prose.text.size - MIN(part->prose.text.size, clip_bytes);
        else
            size -= block_size(part) - weigh_block(part, counts_tokens, clip_bytes);
    }
    return size;
}

size_t
weigh(struct scale scale, size_t from, size_t to, size_t clip_bytes)
{
    size_t size = 0;

    for (size_t i = from; i < to; i++)
        for (size_t j = 0; j < scale.plan->messages[i].count; j++)
            size +=
                weigh_block(&scale.plan->messages[i].blocks[j], scale.counts_tokens, clip_bytes);
    return size;
}

size_t
weigh_request(struct scale scale, size_t from, size_t clip_bytes)
{
    return setup_size(&scale.plan->setup) + weigh(scale, from, scale.plan->count, clip_bytes);
}
