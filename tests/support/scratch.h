/* What every test may need: a folder of its own, files, and checks in settle's terms. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

#include "base/arena.h"

#include <criterion/criterion.h>
#include <settle/settle.h>

#define ASSERT_STATUS(call, wanted)                                                         \
    do {                                                                                    \
        settle_status got_status = (call);                                                  \
        cr_assert(got_status == (wanted), "%s: %s", #call, settle_status_text(got_status)); \
    } while (0)
#define ASSERT_OK(call) ASSERT_STATUS(call, SETTLE_OK)

void assert_str(settle_str got, const char *wanted);
void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

/* Each test runs in a process of its own. What these return lasts until it exits. */
const char *text_of(const char *format, ...) PRINTF_LIKE(1, 2);
const char *keep(settle_str text);
const char *repeated(const char *text, size_t count);

/* JSON that is written with ' for " and with ` for \", so that it can be read. */
const char *json_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* A path in a folder that is removed at exit. */
const char *scratch_path(const char *name);

/* Writes a scratch file, and returns its path. */
const char *scratch_file(const char *name, settle_str contents);
settle_str read_file(const char *path);

/* A seeded random number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
