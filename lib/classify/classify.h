/* What servers' errors say, in tables. */
#ifndef CLASSIFY_CLASSIFY_H
#define CLASSIFY_CLASSIFY_H

#include "recovery/fault.h"

/* What an error has to go by. The strings are in lower case. */
struct error_evidence {
    settle_str words; /* all of its strings: code, type, message and details */
    settle_str type;
    int status; /* 0 for an error inside a stream that names none */
};

/* Sets a fault's kind, and the numbers that the wording names. */
void classify_error(const struct error_evidence *evidence, struct fault *fault);

/* The wait that the words ask for, or SETTLE_UNREPORTED. */
int64_t wait_in_words(settle_str words);

/* Reads "1.5", in `unit_ms`, or "7m12s", "28ms", "35 seconds". SETTLE_UNREPORTED unless positive.
 */
int64_t read_duration(settle_str text, int64_t unit_ms);

#endif
