/* Errors about what a store holds. Each fails a transaction that is still sound. */
#ifndef HISTORY_DAMAGE_H
#define HISTORY_DAMAGE_H

#include "history/store.h"
#include "history/wire.h"

/* Says that a part of a conversation, which `format` names, cannot be read. It gives the status. */
settle_status damage_report(settle_history *history, const char *conversation, enum verdict verdict,
                            const char *format, ...) PRINTF_LIKE(4, 5);

/* The same for a record. Unless `turn` is 0, it is that of the record or of the one before. */
settle_status damage_report_record(settle_history *history, const char *conversation,
                                   enum verdict verdict, int64_t depth, int64_t id, int64_t turn);

#endif
