/* Respelling an ECMA-262 regular expression for PCRE2, where no option makes the two agree. */
#ifndef SCHEMA_ECMA_H
#define SCHEMA_ECMA_H

#include "base/buf.h"

/*
 * Appends the pattern, with a callout wherever a match can come back to try another way. False if
 * it has syntax from outside ECMA-262, to which engines give different meanings.
 */
bool ecma_translate(struct buf *out, settle_str pattern);

#endif
