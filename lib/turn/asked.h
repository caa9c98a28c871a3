/* The model that a turn is asking, and what the turn has learned of it: a key, a window, limits. */
#ifndef TURN_ASKED_H
#define TURN_ASKED_H

#include "recovery/fault.h"
#include "turn/roster.h"

struct asked;

/* It starts on the first model of a roster, which is drawn up and borrowed. NULL without memory. */
struct asked *asked_new(struct roster *roster);
void asked_free(struct asked *asked);

const struct model *asked_model(const struct asked *asked);
const struct target *asked_target(const struct asked *asked);

bool asked_has_fallback(const struct asked *asked);
bool asked_is_fallback(const struct asked *asked);

/* Puts the first model on probation if a fallback gave `answer` a moment ago. It may be NULL. */
void asked_note_last_answer(struct asked *asked, const settle_message *answer, int64_t unix_ms);
bool asked_is_on_probation(const struct asked *asked);

/* Moves on to the next model, and forgets all that was learned. */
void asked_fall_back(struct asked *asked);

/* Has later requests to this model make these concessions too. */
void asked_concede(struct asked *asked, unsigned concessions);

/* Empty unless a hook has given one. */
settle_str asked_fresh_key(const struct asked *asked);
settle_status asked_set_fresh_key(struct asked *asked, settle_str key);

/* The window that an error of this turn has named, or 0. Noting 0 changes nothing. */
int64_t asked_named_window(const struct asked *asked);
void asked_note_window(struct asked *asked, int64_t window);

/* A request for a summary has a token limit of its own. */
enum limit_use { LIMIT_OF_ANSWER, LIMIT_OF_SUMMARY };

/* The token limit to send, or 0 for none. */
int64_t asked_limit(const struct asked *asked, enum limit_use use);

bool asked_limit_is_highest(const struct asked *asked, enum limit_use use);

/* Raises a limit after it cut an answer of `output` tokens. */
void asked_raise_limit(struct asked *asked, enum limit_use use, int64_t output);

/* Whether it has been lowered to what a window leaves beside the prompt. */
bool asked_limit_is_squeezed(const struct asked *asked, enum limit_use use);

/* Whether `limit` is above any that has cut an answer, and below the one that was sent. */
bool asked_limit_is_untried(const struct asked *asked, enum limit_use use, int64_t limit);

/* Takes the highest limit that a fault names. Returns why that is no use, or else NULL. */
const char *asked_lower_limit(struct asked *asked, enum limit_use use, const struct fault *fault);

/* Undoes all squeezing, once the prompt has been made smaller. */
void asked_restore_limits(struct asked *asked);

#endif
