#include "history/place.h"

#include <stdlib.h>

int64_t
place_sql(const char *sql)
{
    return strtoll(place_rows(sql), NULL, 10);
}

const char *
hex_of(settle_str bytes)
{
    struct buf hex = {0};
    const char *kept;

    for (size_t i = 0; i < bytes.size; i++)
        buf_printf(&hex, "%02x", (unsigned char)bytes.data[i]);
    kept = keep(buf_str(&hex));
    buf_fini(&hex);
    return kept;
}
