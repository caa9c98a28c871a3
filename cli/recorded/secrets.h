/* What a request sent in its headers and its URL, to be masked wherever a response echoes it. */
#ifndef RECORDED_SECRETS_H
#define RECORDED_SECRETS_H

#include "recorded/bytes.h"

/* Zeroed, it has none. */
struct secrets {
    struct bytes texts;
    struct secret *items;
    size_t count;
    bool is_too_large; /* There were more than 256 KiB or 1,000 of them, and the rest are lost. */
};

void secrets_add_header(struct secrets *secrets, settle_str name, settle_str value);
void secrets_add_url(struct secrets *secrets, settle_str url);

/* Overwrites each echo, byte for byte, so that offsets and lengths still hold. */
void secrets_mask(const struct secrets *secrets, char *text, size_t size, bool is_answer);

void secrets_release(struct secrets *secrets);

#endif
