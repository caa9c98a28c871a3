#include "history/damage.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

settle_status
damage_report(settle_history *history, const char *conversation, enum verdict verdict,
              const char *format, ...)
{
    struct buf part = {0};
    va_list arguments;

    assert(verdict != VERDICT_SOUND);
    va_start(arguments, format);
    buf_vprintf(&part, format, arguments);
    va_end(arguments);
    if (verdict == VERDICT_NO_MEMORY || part.failed)
        store_check(history, SETTLE_ERR_NOMEM);
    if (store_is_sound(history))
        history_fail(history, SETTLE_ERR_STORE, "in conversation \"%s\", %s %s", conversation,
                     buf_text(&part),
                     verdict == VERDICT_LATER_VERSION ? "was written by a later version of settle"
                                                      : "is damaged or missing");
    buf_fini(&part);
    return store_status(history);
}

settle_status
damage_report_record(settle_history *history, const char *conversation, enum verdict verdict,
                     int64_t depth, int64_t id, int64_t turn)
{
    char where[32] = "";

    if (turn > 0)
        (void)snprintf(where, sizeof where, ", near turn %" PRId64, turn);
    return damage_report(history, conversation, verdict, "record %" PRId64 " (id %" PRId64 "%s)",
                         depth, id, where);
}
