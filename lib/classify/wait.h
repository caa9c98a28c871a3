/* How long a server asks to be left alone. */
#ifndef CLASSIFY_WAIT_H
#define CLASSIFY_WAIT_H

#include "base/str.h"

#include <settle/message.h>

/* The wait that an error's words, in lower case, ask for; or SETTLE_UNREPORTED. */
int64_t wait_in_words(settle_str words);

/* Reads "7m12s", "35 seconds", or "1.5" in `unit_ms`. It is SETTLE_UNREPORTED unless positive. */
int64_t read_duration(settle_str text, int64_t unit_ms);

#endif
