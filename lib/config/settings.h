/* A caller's settings, checked and copied. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "base/arena.h"
#include "plan/asking.h"

/* Zeroed, it says nothing. */
struct settings {
    struct asking asking;
    settle_checking checking;
    struct arena arena;
};

/* Replaces them, or fails with its cause in `error` and changes nothing. */
settle_status settings_set(struct settings *settings, const settle_settings *given,
                           struct buf *error);
void settings_fini(struct settings *settings);

/* What is asked where a turn's own settings overrule its config's. It borrows from both. */
struct asking settings_asking(const struct settings *own, const struct settings *shared);
bool settings_want_checks(const struct settings *own, const struct settings *shared);

#endif
