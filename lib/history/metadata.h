/* A conversation's metadata. */
#ifndef HISTORY_METADATA_H
#define HISTORY_METADATA_H

#include "history/store.h"

/* Does metadata_read(), and fails the history with its error. It needs no transaction. */
settle_status metadata_accept(settle_history *history, settle_str json, struct arena *arena,
                              settle_str *out);

/* These change the row of a conversation, which the transaction has locked. */
void metadata_store(settle_history *history, const char *name, settle_str json);
void metadata_copy(settle_history *history, const char *name, int64_t source_family,
                   int64_t source_id);

#endif
