/* Loading the records of a conversation. */
#ifndef HISTORY_READ_H
#define HISTORY_READ_H

#include "history/transaction.h"

struct reading {
    const char *name;
    enum history_extent extent;
    struct chain *chain;      /* It gets each record, with its depth and turn. */
    struct history_base base; /* The work sets this. */
};

/* Its context is a `struct reading`. An unknown conversation is empty. */
work_fn reading_work;

#endif
