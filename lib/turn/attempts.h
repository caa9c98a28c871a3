/* The log of a turn's attempts, as the host reads it and the journal gets it. */
#ifndef TURN_ATTEMPTS_H
#define TURN_ATTEMPTS_H

#include "history/history.h"

struct attempts;

/* NULL if memory runs out. */
struct attempts *attempts_new(void);
void attempts_free(struct attempts *attempts);

/* Logs a request. The model's name is borrowed. */
settle_status attempts_begin(struct attempts *attempts, settle_dialect dialect, const char *model,
                             bool is_summary);

size_t attempts_count(const struct attempts *attempts);

/* These last as long as the log. They give NULL if there is no such attempt. */
const settle_attempt *attempts_at(const struct attempts *attempts, size_t index);
const settle_attempt *attempts_last(const struct attempts *attempts);

/* A mended copy that lasts as long as the log. If memory runs out it is empty, and that sticks. */
const char *attempts_keep_text(struct attempts *attempts, const char *text);
bool attempts_lack_memory(const struct attempts *attempts);

struct timing {
    int64_t duration_ms, first_content_ms;
};

/* The next three are about the last attempt. The strings of a fault or a decision are borrowed. */
void attempts_note_response(struct attempts *attempts, settle_usage usage, const char *request_id,
                            struct timing timing);
void attempts_note_decision(struct attempts *attempts, const settle_fault *fault,
                            settle_decision decision);
void attempts_note_useful(struct attempts *attempts);

/* Notes the last attempt's headers, and counts its output, which is estimated if need be. */
void attempts_note_stream(struct attempts *attempts, const settle_stream *stream);

/* The tokens of output in all of them. */
int64_t attempts_output_tokens(const struct attempts *attempts);

/* The summaries among the attempts from this index on have come to nothing. */
void attempts_waste_summaries(struct attempts *attempts, size_t first);

/*
 * Gives the last attempt, if there is one, the losses that would commit with it. They are borrowed.
 */
void attempts_note_losses(struct attempts *attempts, const settle_loss *losses, size_t count);

/* The pieces of the answer have been dropped, so their tokens are wasted whatever follows. */
void attempts_waste_answers(struct attempts *attempts);

/* Shows that the last attempt's answer lost a race; or with NULL, shows it as it was before. */
void attempts_show_conflict(struct attempts *attempts, const settle_fault *conflict);

/* Puts those that have their decision in a write. */
void attempts_list(const struct attempts *attempts, struct history_write *write);

#endif
