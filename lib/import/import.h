/* Reading another client's history, and mending it. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "message/chain.h"

#include <settle/history.h>

struct import_job {
    settle_str json;
    settle_dialect dialect;
    const char *model;
    void (*on_finding)(const settle_finding *finding, void *user);
    void *user;
};

/* Fills an empty chain with a conversation that can be sent. On failure `error` has the cause. */
settle_status import_conversation(const struct import_job *job, struct chain *chain,
                                  struct buf *error);

#endif
