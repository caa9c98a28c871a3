/* Call ids and tool names, in the forms that a target takes. */
#ifndef PLAN_NAMES_H
#define PLAN_NAMES_H

#include "plan/plan.h"

/* Whether an id can go back to where it came from. A gateway may give one that it rejects. */
bool takes_own_id(const struct dialect_writer *writer, const struct origin *origin, settle_str id);

/* Makes the aliases that a target needs for a setup's tools, as aliases_new() does. */
settle_status target_aliases(struct aliases **out, const struct target *target,
                             const struct setup *setup);

/* The name that a declared tool has in a request. Any other name stays as it is. */
settle_str tool_wire_name(const struct plan *plan, settle_str name);

/* A call as the target takes it. The result depends on nothing but the call, the target and the
 * tools. */
struct call fit_names(struct plan *plan, struct call call, const struct origin *origin);

#endif
