/*
 * Asking the host's hooks, which may answer later. Each question gives NULL until its answer has
 * come, and is then repeated; the hook runs only the first time. An answer lasts until the next
 * question. Without a hook, the answer is the one that changes nothing.
 *
 * Invariant: one question is open at a time.
 */
#ifndef TURN_HOOKS_H
#define TURN_HOOKS_H

#include <settle/turn.h>

struct hooks;

/* NULL if memory runs out. `given` is borrowed. */
struct hooks *hooks_new(const settle_hooks *given);
void hooks_free(struct hooks *hooks);

void hooks_set_user(struct hooks *hooks, void *user);

const settle_hook_answer *hooks_validate(struct hooks *hooks, const settle_message *answer);
const settle_hook_answer *hooks_decide(struct hooks *hooks, const settle_fault *fault,
                                       settle_decision own);
const settle_hook_answer *hooks_compact(struct hooks *hooks, settle_str transcript);
const settle_hook_answer *hooks_request(struct hooks *hooks, const settle_request *request);

/* These two are settle_turn_defer() and settle_turn_resume(). */
settle_status hooks_defer(struct hooks *hooks);
settle_status hooks_resume(struct hooks *hooks, const settle_hook_answer *answer);

/* Whether a question is open and its answer has not come. */
bool hooks_are_awaited(const struct hooks *hooks);

/* Whether an answer has come that has not been read. */
bool hooks_have_answered(const struct hooks *hooks);

#endif
