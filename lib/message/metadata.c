#include "message/metadata.h"

#include "json/write.h"

settle_status
metadata_read(const char *name, settle_str json, struct arena *arena, settle_str *out,
              struct buf *error)
{
    struct json_tape tape = {0};
    struct buf compact = {0}, cause = {0};
    settle_status status = SETTLE_ERR_LIMIT;
    struct json *root;

    *out = STR("");
    if (json.size == 0)
        return SETTLE_OK;
    if (json.size > METADATA_MAX_BYTES)
        buf_printf(&cause, "it is past the limit of %d MiB", METADATA_MAX_BYTES >> 20);
    else
        status = json_parse_file(&tape, json, &root, &cause);
    if (status == SETTLE_OK) {
        json_write_compact(&compact, root);
        *out = arena_adopt(arena, &compact);
        status = out->size > 0 ? SETTLE_OK : SETTLE_ERR_NOMEM;
    }
    if (status != SETTLE_OK)
        buf_printf(error, "%s cannot be read: %s", name,
                   cause.size > 0 ? buf_text(&cause) : settle_status_text(status));
    json_tape_fini(&tape);
    buf_fini(&cause);
    return status;
}
