/* Call ids and tool names, in the forms that a target takes. */
#ifndef DIALECT_NAMES_H
#define DIALECT_NAMES_H

#include "dialect/plan.h"

bool is_plain_id(settle_str id);

/* Mends a planned call. The result depends on nothing but the call, the target and the tools. */
void fit_names(struct plan *plan, settle_block *call, bool is_native);

#endif
