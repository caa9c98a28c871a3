/*
 * PCRE2's match limit starts again at each place in the text, and does not count the characters
 * that a repeat runs over. So it is only a backstop here, and callouts count the steps.
 */
#include "schema/pattern.h"

#include "schema/ecma.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    BASE_STEPS = 100000,
    STEPS_PER_BYTE = 16,
    BYTES_PER_STEP = 8,
    MATCH_LIMIT = 10000000,
    HEAP_LIMIT_KIB = 16 << 10
};

#define ECMA_OPTIONS                                                               \
    (PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS | \
     PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C)

struct pattern {
    pcre2_code *code;
    bool is_native;
};

static void *
allocate(size_t size, void *context)
{
    (void)context;
    return malloc(size);
}

static void
release(void *memory, void *context)
{
    (void)context;
    free(memory);
}

/* PCRE2 allocates through this library, so that a test can make each allocation fail. */
static pcre2_general_context *
new_allocator(void)
{
    return pcre2_general_context_create(allocate, release, NULL);
}

static pcre2_code *
compile(struct patterns *patterns, settle_str source)
{
    struct buf text = {0};
    pcre2_general_context *allocator = NULL;
    pcre2_compile_context *context = NULL;
    pcre2_code *code = NULL;
    PCRE2_SIZE offset;
    int error = 0;

    if (!ecma_translate(&text, source) || text.failed)
        goto out;
    allocator = new_allocator();
    context = allocator ? pcre2_compile_context_create(allocator) : NULL;
    if (!context) {
        error = PCRE2_ERROR_HEAP_FAILED;
        goto out;
    }
    pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALT_BSUX);
    code = pcre2_compile((PCRE2_SPTR)buf_str(&text).data, text.size, ECMA_OPTIONS, &error, &offset,
                         context);
out:
    patterns->failed |= text.failed || error == PCRE2_ERROR_HEAP_FAILED;
    pcre2_compile_context_free(context);
    pcre2_general_context_free(allocator);
    buf_fini(&text);
    return code;
}

const struct pattern *
patterns_add(struct patterns *patterns, settle_str source)
{
    size_t index = map_get(&patterns->by_source, source);
    struct pattern *pattern;

    if (index != MAP_NONE)
        return BUF_ITEMS(&patterns->list, void *)[index];
    pattern = buf_reserve(&patterns->list, sizeof(void *)) ? malloc(sizeof *pattern) : NULL;
    if (!pattern) {
        patterns->failed = true;
        return NULL;
    }
    *pattern = (struct pattern){compile(patterns, source), false};
    if (!pattern->code) {
        free(pattern);
        return NULL;
    }
    map_set(&patterns->by_source, source, BUF_COUNT(&patterns->list, void *));
    BUF_APPEND(&patterns->list, void *, pattern);
    return pattern;
}

settle_status
patterns_status(const struct patterns *patterns)
{
    return patterns->failed || patterns->by_source.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

void
patterns_make_native(struct patterns *patterns)
{
    for (size_t i = 0; i < BUF_COUNT(&patterns->list, void *); i++) {
        struct pattern *pattern = BUF_ITEMS(&patterns->list, void *)[i];

        pattern->is_native = pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE) == 0;
    }
}

void
patterns_fini(struct patterns *patterns)
{
    for (size_t i = 0; i < BUF_COUNT(&patterns->list, void *); i++) {
        struct pattern *pattern = BUF_ITEMS(&patterns->list, void *)[i];

        pcre2_code_free(pattern->code);
        free(pattern);
    }
    buf_fini(&patterns->list);
    map_fini(&patterns->by_source);
}

static int
count_steps(pcre2_callout_block *callout, void *context)
{
    struct matcher *matcher = context;
    size_t from = matcher->position, to = callout->current_position;

    matcher->position = to;
    matcher->steps_left -= 1 + (int64_t)((MAX(from, to) - MIN(from, to)) / BYTES_PER_STEP);
    return matcher->steps_left < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

static bool
prepare(struct matcher *matcher)
{
    pcre2_general_context *allocator;

    if (matcher->data || matcher->failed)
        return !matcher->failed;
    allocator = new_allocator();
    if (allocator) {
        matcher->data = pcre2_match_data_create(1, allocator);
        matcher->context = pcre2_match_context_create(allocator);
        pcre2_general_context_free(allocator);
    }
    matcher->failed = !matcher->data || !matcher->context;
    if (matcher->failed)
        return false;
    pcre2_set_callout(matcher->context, count_steps, matcher);
    pcre2_set_match_limit(matcher->context, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->context, HEAP_LIMIT_KIB);
    return true;
}

enum verdict
matcher_search(struct matcher *matcher, const struct pattern *pattern, settle_str text,
               int64_t *work)
{
    int64_t steps = MIN(BASE_STEPS + STEPS_PER_BYTE * (int64_t)text.size, *work);
    PCRE2_SPTR subject = (PCRE2_SPTR)text.data;
    int result = PCRE2_ERROR_JIT_STACKLIMIT;

    if (!pattern || !prepare(matcher))
        return VERDICT_UNKNOWN;
    matcher->steps_left = steps;
    matcher->position = 0;
    if (pattern->is_native)
        result = pcre2_jit_match(pattern->code, subject, text.size, 0, 0, matcher->data,
                                 matcher->context);
    /* Machine code has 32 KiB of stack to backtrack with, and the interpreter has the heap. */
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(pattern->code, subject, text.size, 0,
                             PCRE2_NO_JIT | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
    *work -= steps - matcher->steps_left;
    matcher->failed = result == PCRE2_ERROR_NOMEMORY;
    return result >= PCRE2_ERROR_NOMATCH ? verdict_of(result >= 0) : VERDICT_UNKNOWN;
}

settle_status
matcher_fini(struct matcher *matcher)
{
    if (matcher->data || matcher->context) {
        pcre2_match_data_free(matcher->data);
        pcre2_match_context_free(matcher->context);
    }
    return matcher->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}
