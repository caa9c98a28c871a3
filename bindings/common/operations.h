/* The work on a history that blocks, and so runs as a job. binding_store_queue() lists it. */
#ifndef BINDING_OPERATIONS_H
#define BINDING_OPERATIONS_H

#include "reader.h"

/* `members` are the request's, of which "op" has not been checked. It finishes the reader. */
struct binding_reply operate(struct reader *reader, struct value *members, settle_history *history,
                             const struct binding_config *config);

#endif
