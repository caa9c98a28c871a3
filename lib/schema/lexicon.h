/*
 * Distinct strings, numbered in the order in which they were added. Unlike a map, it borrows them,
 * lives in an arena, and hashes only when there are many. Zeroed, it is empty and has no room.
 */
#ifndef SCHEMA_LEXICON_H
#define SCHEMA_LEXICON_H

#include "base/arena.h"

#define LEXICON_NONE SIZE_MAX

struct lexicon {
    settle_str *words;
    uint32_t *slots; /* each word's number plus one, by hash; NULL if there are few */
    uint32_t count, capacity;
    size_t slot_mask;
};

/* False if memory ran out. */
bool lexicon_init(struct lexicon *lexicon, struct arena *arena, size_t capacity);

/* The word's number, whether it is new or not. There must be room for it. */
size_t lexicon_add(struct lexicon *lexicon, settle_str word);

/* The word's number, or LEXICON_NONE. */
size_t lexicon_find(const struct lexicon *lexicon, settle_str word);

static inline size_t
lexicon_count(const struct lexicon *lexicon)
{
    return lexicon->count;
}

static inline settle_str
lexicon_word(const struct lexicon *lexicon, size_t number)
{
    return lexicon->words[number];
}

#endif
