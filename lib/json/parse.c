/*
 * Our scan checks the strings, and yajl the grammar of what is left, with "" in place of each.
 *
 * yajl crashes if an allocation fails, so it gets memory from the stack. That is enough because it
 * sees no escapes and no token that touches the end of its input, and so its buffers never grow.
 */
#include "base/utf8.h"
#include "json/json.h"
#include "json/scan.h"

#include <stdalign.h>
#include <yajl_parse.h>

/* A handle, its lexer, and its two buffers of 2 KiB. */
enum { HANDLE_BYTES = 6144, STACK_BYTES = 2 * JSON_MAX_DEPTH, NO_VALUE = INT32_MAX };

struct builder {
    struct json_tape *tape;
    yajl_handle yajl;
    const char *text; /* moved on by what was blanked, so that the skeleton's offsets apply */
    const struct json_span *next_string;
    uint32_t open; /* the innermost open container; until it closes, its span is the next one out */
    size_t depth_left;
    settle_status status;
    size_t handle_used;
    alignas(max_align_t) char handle[HANDLE_BYTES];
    char stack[STACK_BYTES];
};

static void *
allocate(void *context, size_t size)
{
    struct builder *builder = context;
    void *memory = builder->handle + builder->handle_used;

    builder->handle_used += (size | (alignof(max_align_t) - 1)) + 1;
    return builder->handle_used <= HANDLE_BYTES ? memory : NULL;
}

/* Only yajl's stack of states grows, by a byte a level. */
static void *
reallocate(void *context, void *memory, size_t size)
{
    struct builder *builder = context;

    return (!memory || memory == builder->stack) && size <= STACK_BYTES ? builder->stack : NULL;
}

static void
release(void *context, void *memory)
{
    (void)context, (void)memory;
}

static size_t
depth_limit(const struct json_tape *tape)
{
    return tape->max_depth > 0 ? tape->max_depth : JSON_DEFAULT_DEPTH;
}

static const char *
token_end(const struct builder *builder)
{
    return builder->text + yajl_get_bytes_consumed(builder->yajl);
}

/* Written member by member: a copy from the stack would wait for each of the narrow stores. */
static inline int
add(struct builder *builder, enum json_type type, settle_str text, uint32_t span, bool has_escapes)
{
    struct buf *values = &builder->tape->values;
    struct json *value;

    if (!buf_reserve(values, sizeof *value)) {
        builder->status = SETTLE_ERR_NOMEM;
        return 0;
    }
    value = (void *)(values->data + values->size);
    values->size += sizeof *value;
    value->at = text.data;
    value->size = (uint32_t)text.size;
    value->span = span;
    value->type = (uint8_t)type;
    value->seen = 0;
    value->has_escapes = has_escapes;
    return 1;
}

static int
add_scalar(struct builder *builder, enum json_type type, size_t size)
{
    return add(builder, type, (settle_str){token_end(builder) - size, size}, 1, false);
}

static int
on_null(void *builder)
{
    return add_scalar(builder, JSON_NULL, strlen("null"));
}

static int
on_boolean(void *builder, int value)
{
    return add_scalar(builder, value ? JSON_TRUE : JSON_FALSE,
                      value ? strlen("true") : strlen("false"));
}

static int
on_number(void *builder, const char *digits, size_t size)
{
    (void)digits;
    return add_scalar(builder, JSON_NUMBER, size);
}

static int
on_string(void *context, const unsigned char *blank, size_t blank_size)
{
    struct builder *builder = context;
    const struct json_span *span = builder->next_string++;

    (void)blank, (void)blank_size;
    builder->text += span->size - 2;
    return add(builder, JSON_STRING, (settle_str){span->at, span->size}, 1, span->has_escapes);
}

static int
open_container(struct builder *builder, enum json_type type)
{
    uint32_t outer = builder->open;

    if (builder->depth_left-- == 0) {
        builder->status = SETTLE_ERR_LIMIT;
        return 0;
    }
    builder->open = (uint32_t)BUF_COUNT(&builder->tape->values, struct json);
    return add(builder, type, (settle_str){token_end(builder) - 1, 1}, outer, false);
}

static int
on_object(void *builder)
{
    return open_container(builder, JSON_OBJECT);
}

static int
on_array(void *builder)
{
    return open_container(builder, JSON_ARRAY);
}

static int
on_close(void *context)
{
    struct builder *builder = context;
    struct buf *values = &builder->tape->values;
    struct json *container = BUF_ITEMS(values, struct json) + builder->open;
    uint32_t span = (uint32_t)BUF_COUNT(values, struct json) - builder->open;

    builder->open = container->span;
    builder->depth_left++;
    container->span = span;
    container->size = (uint32_t)(token_end(builder) - container->at);
    return 1;
}

static settle_status
check_grammar(struct json_tape *tape, settle_str text)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_string,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct builder builder; /* its memory for yajl needs no zeroing */
    yajl_alloc_funcs memory = {allocate, reallocate, release, &builder};
    yajl_status status;

    builder.tape = tape;
    builder.text = text.data;
    builder.next_string = BUF_ITEMS(&tape->strings, struct json_span);
    builder.open = NO_VALUE;
    builder.depth_left = depth_limit(tape);
    builder.status = SETTLE_ERR_INPUT;
    builder.handle_used = 0;
    builder.yajl = yajl_alloc(&callbacks, &memory, &builder);
    status =
        yajl_parse(builder.yajl, (const unsigned char *)tape->skeleton.data, tape->skeleton.size);
    tape->error_offset =
        MIN((size_t)(builder.text - text.data) + yajl_get_bytes_consumed(builder.yajl), text.size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(builder.yajl);
    return status == yajl_status_ok ? SETTLE_OK : builder.status;
}

settle_status
json_parse(struct json_tape *tape, settle_str text, struct json **root)
{
    const struct json_scans *scans = tape->scans ? tape->scans : json_scans_best();
    settle_status status;

    *root = NULL;
    tape->error_offset = 0;
    if (text.size > JSON_MAX_BYTES)
        return SETTLE_ERR_LIMIT;
    tape->error_offset = scans->blank_strings(text, tape);
    buf_add_char(&tape->skeleton, ' ');
    buf_clear(&tape->values);
    if (tape->skeleton.failed || tape->strings.failed)
        status = SETTLE_ERR_NOMEM;
    else
        status = tape->error_offset < text.size ? SETTLE_ERR_INPUT : check_grammar(tape, text);
    buf_clear(&tape->skeleton);
    buf_clear(&tape->strings);
    if (status == SETTLE_OK)
        *root = BUF_ITEMS(&tape->values, struct json);
    return status;
}

settle_status
json_parse_file(struct json_tape *tape, settle_str text, struct json **root, struct buf *error)
{
    const char *encoding = utf8_other_encoding(text);
    settle_status status;
    size_t line = 1;

    text = str_without_prefix(text, UTF8_BOM);
    status = json_parse(tape, text, root);
    if (status == SETTLE_OK)
        return status;
    for (size_t i = 0; i + 1 < tape->error_offset; i++)
        line += text.data[i] == '\n';
    if (status == SETTLE_ERR_NOMEM)
        buf_add_text(error, settle_status_text(status));
    else if (status == SETTLE_ERR_LIMIT)
        buf_printf(error, "it is nested more than %zu deep", depth_limit(tape));
    else if (encoding)
        buf_printf(error, "it is %s", encoding);
    else if (str_trim(text).size == 0)
        buf_add_text(error, "it is empty");
    else
        buf_printf(error, "it stops being JSON on line %zu, near byte %zu", line,
                   tape->error_offset);
    return status;
}

void
json_tape_trim(struct json_tape *tape)
{
    buf_clear(&tape->values);
    buf_trim(&tape->values);
    buf_trim(&tape->strings);
    buf_trim(&tape->skeleton);
}

void
json_tape_fini(struct json_tape *tape)
{
    buf_fini(&tape->values);
    buf_fini(&tape->strings);
    buf_fini(&tape->skeleton);
}
