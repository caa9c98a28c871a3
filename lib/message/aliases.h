/*
 * The names that stand for tools at a server that would reject their own.
 *
 * Invariants:
 * 1. A name that the server takes is never changed.
 * 2. No two tools of a setup have one name on the wire.
 * 3. An alias depends only on its tool's name, unless another tool has taken it. So it stays the
 *    same while other tools come and go.
 */
#ifndef MESSAGE_ALIASES_H
#define MESSAGE_ALIASES_H

#include "message/message.h"

/* What a server takes as a tool's name. Zeroed, it takes any. */
struct name_rule {
    size_t most_bytes;
    const char *marks;    /* What it takes besides ASCII letters and digits. */
    bool bans_odd_starts; /* A name must start with a letter or _. */
};

bool name_rule_takes(const struct name_rule *rule, settle_str name);

/* An alias that every server takes, for a name that no setup has. */
settle_str alias_of(struct arena *arena, settle_str name);

/* Those of one setup. NULL stands for none, and is what most setups get. */
struct aliases;

/* They borrow nothing. */
settle_status aliases_new(struct aliases **out, const struct setup *setup,
                          const struct name_rule *rule);
void aliases_free(struct aliases *aliases);

/* These give their argument back if it has no counterpart. */
settle_str aliases_wire_name(const struct aliases *aliases, settle_str name);
settle_str aliases_own_name(const struct aliases *aliases, settle_str wire_name);

#endif
