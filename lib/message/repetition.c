#include "message/repetition.h"

/* The tail holds the longest phrase eight times, which no list or table does by chance. */
enum { TAIL_BYTES = 2048, MOST_PHRASE_BYTES = 256 };

static settle_str
written_in(const struct block *block)
{
    if (block->kind == BLOCK_TEXT || block->kind == BLOCK_THINKING)
        return block->prose.text;
    return block->kind == BLOCK_CALL ? block->call.input : STR("");
}

/* Returns whether the model wrote enough to fill it. */
static bool
copy_tail(const settle_message *message, char tail[TAIL_BYTES])
{
    size_t missing = TAIL_BYTES;

    for (size_t i = message->block_count; i-- > 0 && missing > 0;) {
        settle_str text = written_in(&message->blocks[i]);
        size_t size = MIN(text.size, missing);

        missing -= size;
        memcpy(tail + missing, text.data + text.size - size, size);
    }
    return missing == 0;
}

static bool
has_period(const char tail[TAIL_BYTES], size_t period)
{
    return memcmp(tail, tail + period, TAIL_BYTES - period) == 0;
}

bool
message_ends_in_repetition(const settle_message *message)
{
    char tail[TAIL_BYTES];

    if (!copy_tail(message, tail))
        return false;
    /* A run of one letter or digit is no phrase, and may well be data, as zeros are in base64. */
    if (has_period(tail, 1))
        return !is_alphanumeric(tail[0]);
    for (size_t phrase = 2; phrase <= MOST_PHRASE_BYTES; phrase++)
        if (has_period(tail, phrase))
            return true;
    return false;
}
