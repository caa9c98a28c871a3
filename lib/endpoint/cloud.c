#include "base/str.h"

#include <settle/config.h>

const char *
settle_cloud_name(settle_cloud cloud)
{
    static const char *const names[] = {SETTLE_CLOUDS(NAME_ROW)};

    return NAME_IN(names, cloud);
}
