/* The stored form of a journal's entry. */
#ifndef HISTORY_ATTEMPT_CODEC_H
#define HISTORY_ATTEMPT_CODEC_H

#include "history/fields.h"

#include <settle/fault.h>

/* An attempt with what it points to, so it must not be moved. */
struct stored_attempt {
    settle_attempt view;
    settle_fault fault;
    settle_decision decision;
};

/* Replaces what the writer holds. The number, the time, `is_kept` and the prompt are left out. */
void attempt_encode(struct field_writer *writer, const settle_attempt *attempt);

enum verdict attempt_decode(settle_str body, struct arena *arena, struct stored_attempt *out);

#endif
