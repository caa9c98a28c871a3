/*
 * Our scan lays out the tokens and checks the strings, and yajl judges the grammar (see outline.h).
 *
 * yajl crashes if an allocation fails, so it gets memory from the stack. That is enough because it
 * decodes nothing and sees no long token at the end of its input, and so its buffers never grow.
 */
#include "base/utf8.h"
#include "json/json.h"
#include "json/scan.h"

#include <assert.h>
#include <limits.h>
#include <stdalign.h>
#include <yajl_parse.h>

/* A handle, its lexer, and its two buffers of 2 KiB. */
enum { HANDLE_BYTES = 6144, STACK_BYTES = 2 * JSON_MAX_DEPTH };

enum {
    MOST_LAST_TOKEN_BYTES = 8,
    BYTES_PER_VALUE = 8,
    FEWEST_FIRST_VALUES = 40,
    MOST_FIRST_VALUES = 1024
};

struct yajl_memory {
    size_t handle_used;
    alignas(max_align_t) char handle[HANDLE_BYTES];
    char stack[STACK_BYTES];
};

static void *
allocate(void *context, size_t size)
{
    struct yajl_memory *from = context;
    void *memory = from->handle + from->handle_used;

    from->handle_used += (size | (alignof(max_align_t) - 1)) + 1;
    return from->handle_used <= HANDLE_BYTES ? memory : NULL;
}

/* Only yajl's stack of states grows, by a byte a level. */
static void *
reallocate(void *context, void *memory, size_t size)
{
    struct yajl_memory *from = context;

    return (!memory || memory == from->stack) && size <= STACK_BYTES ? from->stack : NULL;
}

static void
release(void *context, void *memory)
{
    (void)context, (void)memory;
}

enum verdict { VERDICT_WRONG, VERDICT_UNFINISHED, VERDICT_WHOLE };

/* `read` gets the size of what yajl has read, which is all unless something is wrong. */
static enum verdict
ask_yajl(settle_str text, size_t *read)
{
    struct yajl_memory memory; /* It needs no zeroing. */
    yajl_alloc_funcs functions = {allocate, reallocate, release, &memory};
    yajl_handle yajl;
    yajl_status status;

    memory.handle_used = 0;
    yajl = yajl_alloc(NULL, &functions, NULL);
    yajl_config(yajl, yajl_dont_validate_strings, 1);
    status = yajl_parse(yajl, (const unsigned char *)text.data, text.size);
    *read = yajl_get_bytes_consumed(yajl);
    if (status != yajl_status_ok)
        return VERDICT_WRONG;
    return yajl_complete_parse(yajl) == yajl_status_ok ? VERDICT_WHOLE : VERDICT_UNFINISHED;
}

static bool
was_approved(const struct json_tape *tape, settle_str outline)
{
    for (size_t at = 0, size; at < tape->approved_size; at += size) {
        size = (unsigned char)tape->approved[at++];
        if (str_equal((settle_str){tape->approved + at, size}, outline))
            return true;
    }
    return false;
}

static void
approve(struct json_tape *tape, settle_str outline)
{
    static_assert(sizeof tape->approved <= UCHAR_MAX + 1, "a size must fit in a byte");

    if (outline.size >= sizeof tape->approved)
        return;
    if (outline.size >= sizeof tape->approved - tape->approved_size)
        tape->approved_size = 0;
    tape->approved[tape->approved_size++] = (char)outline.size;
    memcpy(tape->approved + tape->approved_size, outline.data, outline.size);
    tape->approved_size += outline.size;
}

/* The frames of a stream have few outlines among them, so yajl is asked about each once. */
static enum verdict
judge_outline(struct json_tape *tape)
{
    settle_str outline = buf_str(&tape->outline);
    enum verdict verdict;
    size_t read;

    if (was_approved(tape, outline))
        return VERDICT_WHOLE;
    verdict = ask_yajl(outline, &read);
    if (verdict == VERDICT_WHOLE)
        approve(tape, outline);
    return verdict;
}

/* An outline has lost the offsets, so yajl reads the text itself, as far as the scan passed it. */
static size_t
find_error(settle_str passed)
{
    size_t last = passed.size, read;

    while (last > 0 && json_is_bare(passed.data[last - 1]))
        last--;
    return ask_yajl(str_prefix(passed, last + MOST_LAST_TOKEN_BYTES), &read) == VERDICT_WRONG
               ? read
               : passed.size;
}

settle_status
json_parse(struct json_tape *tape, settle_str text, struct json **root)
{
    const struct json_scans *scans = tape->scans ? tape->scans : json_scans_best();
    size_t foreseen =
        MIN(FEWEST_FIRST_VALUES + text.size / BYTES_PER_VALUE, (size_t)MOST_FIRST_VALUES);
    enum verdict verdict;

    *root = NULL;
    tape->error_offset = 0;
    if (text.size > JSON_MAX_BYTES)
        return SETTLE_ERR_LIMIT;
    buf_clear(&tape->values);
    buf_clear(&tape->outline);
    if (!tape->values.data)
        buf_reserve(&tape->values, foreseen * sizeof(struct json));
    tape->error_offset = scans->lay_out(text, tape);
    if (tape->values.failed || tape->outline.failed)
        return SETTLE_ERR_NOMEM;
    verdict = judge_outline(tape);
    if (verdict == VERDICT_WHOLE && tape->error_offset == text.size) {
        *root = BUF_ITEMS(&tape->values, struct json);
        return SETTLE_OK;
    }
    /* The scan stops at a bracket only if that would go too deep. */
    if (verdict == VERDICT_UNFINISHED && tape->error_offset < text.size &&
        (text.data[tape->error_offset] == '{' || text.data[tape->error_offset] == '['))
        return SETTLE_ERR_LIMIT;
    tape->error_offset = find_error(str_prefix(text, tape->error_offset));
    return SETTLE_ERR_INPUT;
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
        buf_printf(error, "it is nested more than %zu deep", json_depth_limit(tape));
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
    buf_clear(&tape->outline);
    buf_trim(&tape->values);
    buf_trim(&tape->outline);
}

void
json_tape_fini(struct json_tape *tape)
{
    buf_fini(&tape->values);
    buf_fini(&tape->outline);
}
