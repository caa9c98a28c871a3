/* Commits that the history's thread does as one batch. Nothing here needs Criterion. */
#ifndef HISTORY_TOGETHER_H
#define HISTORY_TOGETHER_H

#include "history/script.h"
#include "support/jobs.h"

struct member {
    struct history_write write;
    const char *script;
    settle_status status; /* This and the error are set when the batch has ended. */
    const char *error;
};

#define MEMBER(name, records) ((struct member){.write.conversation = (name), .script = (records)})

/* Tries each once. */
void commit_together(settle_history *history, struct member *members, size_t count);

#endif
