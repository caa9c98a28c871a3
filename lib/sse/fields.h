/* The fields of one unit. */
#ifndef SSE_FIELDS_H
#define SSE_FIELDS_H

#include "base/buf.h"
#include "base/scan.h"

struct sse_unit {
    settle_str bytes;
    uint64_t offset;
    size_t head_size; /* of its first line, without the end; or 0 if that is not known */
    size_t tail_size; /* of its last line that is not blank, with the line ends after it; or 0 */
};

/* A string whose field did not occur has no data. Each points into the unit, but for `data`. */
struct sse_fields {
    settle_str type;
    settle_str data;
    settle_str id;
    int64_t retry_ms; /* or -1 */
    bool is_joined;   /* `data` had several lines, and lies in the scratch buffer */
    bool has_strays;
};

/* The size of the first line, without its end. A blank one, as after each frame, needs no scan. */
static inline size_t
sse_line_size(const struct scans *scans, settle_str bytes)
{
    return bytes.size == 0 || bytes.data[0] == '\n' ? 0 : scans->line(bytes);
}

bool sse_starts_with_field(settle_str bytes);

/* Fails only through `scratch`. */
void sse_read_fields(const struct scans *scans, struct sse_unit unit, struct buf *scratch,
                     struct sse_fields *fields);

/* Takes lines off `unit` up to the next that is no field and no comment. */
bool sse_next_stray(const struct scans *scans, settle_str *unit, settle_str *line);

#endif
