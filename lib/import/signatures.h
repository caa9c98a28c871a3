/* Claude's signature covers all that came before it, so a mend voids every later one. */
#ifndef IMPORT_SIGNATURES_H
#define IMPORT_SIGNATURES_H

#include "import/collect.h"

/*
 * Ends a mended chain with a repair that leaves such thinking out of requests, and reports that.
 * `indexes` has each answer's index in the file, by its place in the chain. `first_closed` is the
 * index of the first answer whose call was given a result, or INT64_MAX.
 */
void import_void_signatures(struct importer *importer, struct chain *chain, const int64_t *indexes,
                            int64_t first_closed);

#endif
