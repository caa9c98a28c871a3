/* What a server's rejection says of the settings in a request. */
#ifndef PLAN_CONCEDE_H
#define PLAN_CONCEDE_H

#include "plan/target.h"
#include "recovery/fault.h"

/*
 * The concessions, beyond those that the target has, which a rejection calls for by naming a member
 * that one of its settings is spelt in; or 0. Each is given once, so asking again comes to an end.
 */
unsigned concessions_for(const struct target *target, const struct fault *fault);

#endif
