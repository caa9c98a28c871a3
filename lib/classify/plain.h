/* An error's words made plain, so that they can be matched whatever their case and punctuation. */
#ifndef CLASSIFY_PLAIN_H
#define CLASSIFY_PLAIN_H

#include "base/buf.h"

/*
 * Appends the plain form of the start of `words`. It has a line for each sentence, and a space on
 * both sides of each word, which is in lower case. "`maxTokens` must be <= 8,192." becomes
 * " max tokens must at most 8192 \n".
 *
 * Left out are links, whatever a line quotes of the request, and words that carry no meaning of
 * their own, such as "the" and "is".
 */
void plain_add(struct buf *plain, settle_str words);

/* Takes the first sentence off plain words. */
settle_str plain_take_sentence(settle_str *plain);

/*
 * Whether plain words have any of the phrases, which are plain themselves and have | between them.
 * A phrase matches whole words, unless it ends in * or is in a script that has no spaces.
 */
bool plain_has(settle_str plain, const char *phrases);

#endif
