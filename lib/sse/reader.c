/* The public reader: units, as frames of valid UTF-8. */
#include <settle/sse.h>

#include "base/utf8.h"
#include "sse/fields.h"
#include "sse/split.h"

#include <stdlib.h>

struct settle_sse {
    struct sse_splitter splitter;
    settle_sse_fn *fn;
    void *user;
    settle_status status;
    int64_t retry_ms;
    struct buf id, joined, mended;
};

settle_status
settle_sse_new(settle_sse **out, size_t max_frame_bytes, settle_sse_fn *fn, void *user)
{
    settle_sse *sse = *out = malloc(sizeof *sse);

    if (!sse)
        return SETTLE_ERR_NOMEM;
    *sse = (settle_sse){.fn = fn, .user = user, .retry_ms = -1};
    sse->splitter.scans = scans_best();
    sse->splitter.max_bytes = max_frame_bytes > 0 ? max_frame_bytes : SSE_DEFAULT_MAX_BYTES;
    return SETTLE_OK;
}

static void
dispatch(settle_sse *sse, settle_sse_frame frame)
{
    if (frame.type.size == 0)
        frame.type = STR("message");
    frame.id = buf_str(&sse->id);
    frame.retry_ms = sse->retry_ms;
    sse->fn(&frame, sse->user);
}

static settle_status
read_unit(settle_sse *sse, struct sse_unit unit, settle_sse_kind kind)
{
    const struct scans *scans = sse->splitter.scans;
    struct sse_fields fields;
    settle_str line;

    if (!utf8_is_valid(unit.bytes)) {
        buf_clear(&sse->mended);
        utf8_add_mended(&sse->mended, unit.bytes);
        unit = (struct sse_unit){.bytes = buf_str(&sse->mended), .offset = unit.offset};
    }
    sse_read_fields(scans, unit, &sse->joined, &fields);
    if (fields.id.data) {
        buf_clear(&sse->id);
        buf_add(&sse->id, fields.id);
    }
    if (sse->mended.failed || sse->joined.failed || sse->id.failed)
        return SETTLE_ERR_NOMEM;
    if (fields.retry_ms >= 0)
        sse->retry_ms = fields.retry_ms;
    while (fields.has_strays && sse_next_stray(scans, &unit.bytes, &line))
        dispatch(sse,
                 (settle_sse_frame){.kind = SETTLE_SSE_STRAY, .data = line, .offset = unit.offset});
    if (fields.data.data)
        dispatch(sse, (settle_sse_frame){.kind = kind,
                                         .type = fields.type,
                                         .data = fields.data,
                                         .offset = unit.offset});
    return SETTLE_OK;
}

settle_status
settle_sse_feed(settle_sse *sse, const void *bytes, size_t size)
{
    settle_str input = {bytes, size};
    struct sse_unit unit;

    while (sse->status == SETTLE_OK && input.size > 0) {
        sse->status = sse_split(&sse->splitter, &input, &unit);
        if (unit.bytes.data)
            sse->status = read_unit(sse, unit, SETTLE_SSE_EVENT);
    }
    return sse->status;
}

settle_status
settle_sse_finish(settle_sse *sse)
{
    if (sse->status == SETTLE_OK)
        sse->status = read_unit(sse, sse_split_rest(&sse->splitter), SETTLE_SSE_UNTERMINATED);
    return sse->status;
}

void
settle_sse_free(settle_sse *sse)
{
    if (!sse)
        return;
    buf_fini(&sse->splitter.pending);
    buf_fini(&sse->id);
    buf_fini(&sse->joined);
    buf_fini(&sse->mended);
    free(sse);
}
