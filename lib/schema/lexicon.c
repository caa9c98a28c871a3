#include "schema/lexicon.h"

#include <assert.h>

enum { FEW_WORDS = 12 };

bool
lexicon_init(struct lexicon *lexicon, struct arena *arena, size_t capacity)
{
    size_t slots = 1;

    *lexicon = (struct lexicon){.capacity = (uint32_t)capacity};
    lexicon->words = arena_alloc(arena, capacity * sizeof *lexicon->words);
    if (!lexicon->words || capacity <= FEW_WORDS)
        return lexicon->words != NULL;
    while (slots < 2 * capacity)
        slots *= 2;
    lexicon->slot_mask = slots - 1;
    lexicon->slots = arena_alloc(arena, slots * sizeof *lexicon->slots);
    if (lexicon->slots)
        memset(lexicon->slots, 0, slots * sizeof *lexicon->slots);
    return lexicon->slots != NULL;
}

/* The table's address seeds the hash, so that a peer cannot choose words that collide. */
static uint32_t *
slot_for(const struct lexicon *lexicon, settle_str word)
{
    size_t at = (size_t)str_hash(word, (uintptr_t)lexicon->slots) & lexicon->slot_mask;

    while (lexicon->slots[at] && !str_equal(lexicon->words[lexicon->slots[at] - 1], word))
        at = (at + 1) & lexicon->slot_mask;
    return &lexicon->slots[at];
}

size_t
lexicon_find(const struct lexicon *lexicon, settle_str word)
{
    if (lexicon->slots) {
        size_t slot = *slot_for(lexicon, word);

        return slot > 0 ? slot - 1 : LEXICON_NONE;
    }
    for (size_t i = 0; i < lexicon->count; i++)
        if (str_equal(lexicon->words[i], word))
            return i;
    return LEXICON_NONE;
}

size_t
lexicon_add(struct lexicon *lexicon, settle_str word)
{
    size_t number = lexicon_find(lexicon, word);

    if (number != LEXICON_NONE)
        return number;
    assert(lexicon->count < lexicon->capacity);
    if (lexicon->slots)
        *slot_for(lexicon, word) = lexicon->count + 1;
    lexicon->words[lexicon->count] = word;
    return lexicon->count++;
}
