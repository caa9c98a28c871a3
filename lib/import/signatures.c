#include "import/signatures.h"

#include "endpoint/family.h"

/* Other providers' signatures are not bound to what came before, and their calls need them. */
static bool
binds_signatures(const struct origin *origin)
{
    return family_lineage(origin->model) == LINEAGE_CLAUDE ||
           (origin->dialect != SETTLE_DIALECT_OPENAI_CHAT &&
            origin->dialect != SETTLE_DIALECT_OPENAI_RESPONSES &&
            origin->dialect != SETTLE_DIALECT_GEMINI);
}

/* The first signed thinking from a block on, or the number of blocks. */
static size_t
find_signed(const settle_message *answer, size_t block)
{
    size_t end = answer->block_count;

    /* Thinking that ends an answer is never sent. */
    while (end > block && answer->blocks[end - 1].kind == BLOCK_THINKING)
        end--;
    for (; block < end; block++)
        if (answer->blocks[block].kind == BLOCK_THINKING && answer->blocks[block].is_signed)
            return block;
    return answer->block_count;
}

static size_t
count_leading_thinking(const settle_message *answer)
{
    size_t count = 0;

    while (count < answer->block_count && answer->blocks[count].kind == BLOCK_THINKING)
        count++;
    return count;
}

/*
 * A mend is known only by its message, so in that one just the opening thinking is sure to stand.
 */
static size_t
first_void_block(const struct importer *importer, const settle_message *answer, int64_t index,
                 int64_t first_closed)
{
    int64_t first_mend = import_first_mend(importer);

    if (!binds_signatures(&answer->origin) || index < MIN(first_mend, first_closed))
        return answer->block_count;
    if (index > MIN(first_mend, first_closed))
        return find_signed(answer, 0);
    return index == first_mend ? find_signed(answer, count_leading_thinking(answer))
                               : answer->block_count;
}

static void
add_repair(struct importer *importer, struct chain *chain, int64_t depth, size_t block)
{
    settle_message *record = message_new(SETTLE_ROLE_REPAIR);

    if (record)
        *record->repair = (struct repair){
            .from_depth = depth, .from_block = (int64_t)block, .kind = REPAIR_REASONING};
    import_check_memory(importer, chain_add(chain, record) != SETTLE_OK);
}

void
import_void_signatures(struct importer *importer, struct chain *chain, const int64_t *indexes,
                       int64_t first_closed)
{
    for (size_t i = 0; i < chain->count; i++) {
        const settle_message *answer = chain->records[i];
        size_t block;

        if (answer->role != SETTLE_ROLE_ASSISTANT)
            continue;
        block = first_void_block(importer, answer, indexes[i], first_closed);
        if (block == answer->block_count)
            continue;
        import_report(importer, "void_signature", indexes[i],
                      "the thinking from here on was signed after something that was mended, so is "
                      "left out of requests");
        add_repair(importer, chain, answer->depth, block);
        return;
    }
}
