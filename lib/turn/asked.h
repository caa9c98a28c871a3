/* The model that a turn is asking, and what the turn has learned of it: a fresh key, and limits. */
#ifndef TURN_ASKED_H
#define TURN_ASKED_H

#include "config/config.h"

struct asked;

/* It starts on the config's first model. NULL if memory runs out. */
struct asked *asked_new(const settle_config *config);
void asked_free(struct asked *asked);

const struct model *asked_model(const struct asked *asked);
const struct target *asked_target(const struct asked *asked);

bool asked_has_fallback(const struct asked *asked);

/* Moves on to the next model, and forgets all that was learned. */
void asked_fall_back(struct asked *asked);

/* Empty unless a hook has given one. */
settle_str asked_fresh_key(const struct asked *asked);
settle_status asked_set_fresh_key(struct asked *asked, settle_str key);

/* A request for a summary has a token limit of its own. */
enum limit_use { LIMIT_OF_ANSWER, LIMIT_OF_SUMMARY };

/* The token limit to send, or 0 for none. */
int64_t asked_limit(const struct asked *asked, enum limit_use use);

bool asked_limit_is_highest(const struct asked *asked, enum limit_use use);

/* Raises a limit after it cut an answer of `output` tokens. */
void asked_raise_limit(struct asked *asked, enum limit_use use, int64_t output);

/* Takes the highest limit that the server names. False if the one that was sent is within that. */
bool asked_lower_limit(struct asked *asked, enum limit_use use, int64_t highest);

#endif
