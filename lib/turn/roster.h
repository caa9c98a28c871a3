/* The models that a turn may ask, in order, each with the turn's settings and parameters. */
#ifndef TURN_ROSTER_H
#define TURN_ROSTER_H

#include "config/config.h"

struct roster;

/* NULL if memory runs out. The config is borrowed. */
struct roster *roster_new(const settle_config *config);
void roster_free(struct roster *roster);

/* These give the errors of settle_turn_set_settings() and its like, with their cause in `error`. */
settle_status roster_set_settings(struct roster *roster, const settle_settings *settings,
                                  struct buf *error);
settle_status roster_set_first_model(struct roster *roster, const settle_model *model,
                                     struct buf *error);
settle_status roster_set_params(struct roster *roster, settle_str params, struct buf *error);

/* Makes the targets, once all is set. A failure, with its cause in `error`, is a contradiction. */
settle_status roster_draw_up(struct roster *roster, const char *conversation, struct buf *error);

/* Fails likewise if a model is hosted and has no key, or lacks its cloud's region or project. */
settle_status roster_check_keys(const struct roster *roster, struct buf *error);

/* Fails likewise if the tool choice asks for what the conversation does not declare. */
settle_status roster_check_choice(const struct roster *roster, const struct setup *setup,
                                  struct buf *error);

size_t roster_count(const struct roster *roster);
const struct model *roster_model(const struct roster *roster, size_t index);
const struct target *roster_target(const struct roster *roster, size_t index);

/* From now on, requests to this target make these concessions too. */
void roster_concede(struct roster *roster, size_t index, unsigned concessions);

bool roster_wants_checks(const struct roster *roster);

#endif
