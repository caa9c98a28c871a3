/* UTF-8 and JSON, read straight from their standards: slow, and sharing no logic with lib/. */
#ifndef ORACLE_REFERENCE_H
#define ORACLE_REFERENCE_H

#include "base/buf.h"

bool reference_is_utf8(settle_str text);

/* Appends text, with U+FFFD for each maximal ill-formed subpart. */
void reference_mend(struct buf *out, settle_str text);

/* Appends what a JSON string's body stands for, mended, and says whether all of it was JSON. */
bool reference_decode(struct buf *out, settle_str body);

enum strictness {
    LENIENT_TEXT, /* bad UTF-8 and lone surrogates pass, as settle reads them */
    STRICT_TEXT   /* they do not, as a provider reads them */
};

/* Whether the text is exactly one value (RFC 8259), at most `depth` containers deep. */
bool reference_is_json(settle_str text, size_t depth, enum strictness strictness);

#endif
