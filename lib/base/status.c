#include "base/str.h"

#include <stdlib.h>

const char *
settle_version(void)
{
    return SETTLE_VERSION;
}

const char *
settle_status_text(settle_status status)
{
    static const char *const texts[] = {SETTLE_STATUSES(NAME_ROW)};
    const char *text = NAME_IN(texts, status);

    return text ? text : "unknown status";
}

void
settle_free(void *memory)
{
    free(memory);
}
