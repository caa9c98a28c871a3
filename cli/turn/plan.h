/* A turn as the flags describe it, with all that it borrows. Each call reports its own failure. */
#ifndef TURN_PLAN_H
#define TURN_PLAN_H

#include "shell/store.h"

extern const struct flag_group prompt_flags, recovery_flags, wording_flags;

/* Zeroed, it can be released. */
struct plan {
    settle_config *config;
    struct store store;
    settle_turn *turn;
};

enum plan_keys { WITHOUT_KEYS, WITH_KEYS_FROM_ENVIRONMENT };

bool plan_configure(struct plan *plan, const struct arguments *arguments, enum plan_keys keys);

/* After that, opens the history and makes the turn. */
bool plan_open(struct plan *plan, const struct arguments *arguments, settle_history_mode mode);

/* Whether the settings agree with the parameters and the tools. It writes and sends nothing. */
bool plan_check_settings(const struct plan *plan, const struct arguments *arguments);

/*
 * Adds the notes, the images and the text. `operand` is the text, "-" for standard input, or NULL.
 */
bool plan_add_prompt(struct plan *plan, const struct arguments *arguments, const char *operand);

bool plan_add_metadata(struct plan *plan, const struct arguments *arguments);

void plan_release(struct plan *plan);

#endif
