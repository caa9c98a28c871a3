/* One of a call's arguments, by JSON Pointer. */
#include "json/json.h"
#include "json/text.h"

#include <stdlib.h>

static bool
is_pointer(const char *pointer)
{
    for (const char *at = pointer; (at = strchr(at, '~')) != NULL; at++)
        if (at[1] != '0' && at[1] != '1')
            return false;
    return *pointer == '\0' || *pointer == '/';
}

/* The value and its text share one allocation. */
static settle_status
copy_value(struct json *found, settle_value **out)
{
    struct buf bytes = {0};
    settle_value *value;
    char *memory;
    size_t size;

    BUF_PUSH(&bytes, settle_value);
    json_add_public_text(&bytes, found);
    if (buf_release(&bytes, &memory, &size) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    value = (void *)memory;
    value->type = json_public_type(found);
    value->text = str_between(memory + sizeof *value, memory + size);
    value->number = found->type == JSON_TRUE;
    JSON_EACH (item, found)
        value->count++;
    JSON_EACH_MEMBER (key, found)
        value->count++;
    if (found->type == JSON_NUMBER && !json_number_value(value->text, &value->number)) {
        free(value);
        return SETTLE_ERR_NOMEM;
    }
    *out = value;
    return SETTLE_OK;
}

settle_status
settle_block_argument(const settle_block *call, const char *pointer, settle_value **out)
{
    struct json_tape tape = {.max_depth = JSON_MAX_DEPTH};
    struct json *value;
    settle_status status;

    *out = NULL;
    if (settle_block_kind_of(call) != SETTLE_BLOCK_CALL || !is_pointer(pointer))
        return SETTLE_ERR_USAGE;
    status = json_parse(&tape, settle_block_text(call), &value);
    if (status == SETTLE_OK) {
        value = json_find(value, pointer);
        status = value ? copy_value(value, out) : SETTLE_ERR_NOT_FOUND;
    }
    json_tape_fini(&tape);
    return status;
}
