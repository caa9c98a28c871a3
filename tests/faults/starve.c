#include "starve.h"

#include "oracle/require.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <sqlite3.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
char *__real_realpath(const char *path, char *resolved);
void __real_free(void *memory);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
char *__wrap_realpath(const char *path, char *resolved);
void __wrap_free(void *memory);

/* The exposed allocations from `first` to `last` fail. */
static struct famine {
    size_t first, last, asked;
} famine;

static long live;

static bool
is_refused(void)
{
    bool refuses = is_exposed && ++famine.asked >= famine.first && famine.asked <= famine.last;

    has_been_starved |= refuses;
    return refuses;
}

static void *
counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

void *
__wrap_malloc(size_t size)
{
    return is_refused() ? NULL : counted(__real_malloc(size));
}

void *
__wrap_calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : counted(__real_calloc(count, size));
}

void *
__wrap_realloc(void *memory, size_t size)
{
    if (is_refused())
        return NULL;
    return memory ? __real_realloc(memory, size) : counted(__real_realloc(NULL, size));
}

char *
__wrap_realpath(const char *path, char *resolved)
{
    if (is_refused()) {
        errno = ENOMEM;
        return NULL;
    }
    return resolved ? __real_realpath(path, resolved) : counted(__real_realpath(path, NULL));
}

void
__wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool
survived(settle_status status, const char *call)
{
    REQUIRE(status == SETTLE_OK || (status == SETTLE_ERR_NOMEM && has_been_starved), "%s: %s", call,
            settle_status_text(status));
    return status == SETTLE_OK;
}

static void
play(scene_fn *scene, const void *context, struct famine plan, struct buf *outcome)
{
    famine = plan;
    has_been_starved = has_run_out = false;
    scene(context, outcome);
}

static void
play_starved(scene_fn *scene, const void *context, struct famine plan, settle_str wanted)
{
    long live_before = live;
    sqlite3_int64 sqlite_before = sqlite3_memory_used();
    struct buf outcome = {0};

    play(scene, context, plan, &outcome);
    REQUIRE(has_been_starved, "the scene did not repeat itself");
    if (!has_run_out)
        require_same("with no error, the outcome and the right one", buf_str(&outcome), wanted);
    buf_fini(&outcome);
    REQUIRE(live == live_before, "%ld allocations are left", live - live_before);
    REQUIRE(sqlite3_memory_used() == sqlite_before, "a handle of SQLite's is left");
}

void
starve(const char *name, scene_fn *scene, const void *context)
{
    struct buf wanted = {0};
    size_t count;

    name_case("%s", name);
    play(scene, context, (struct famine){0}, &wanted);
    count = famine.asked;
    cr_assert(count > 0 && wanted.size > 0 && !has_run_out, "%s has nothing to starve", name);
    for (size_t i = 1; i <= count; i++) {
        name_case("%s, with allocation %zu of %zu failing", name, i, count);
        play_starved(scene, context, (struct famine){i, i, 0}, buf_str(&wanted));
        name_case("%s, with allocations failing from %zu of %zu", name, i, count);
        play_starved(scene, context, (struct famine){i, SIZE_MAX, 0}, buf_str(&wanted));
    }
    cr_log_info("%s: %zu allocations", name, count);
    famine = (struct famine){0};
    has_been_starved = false;
    buf_fini(&wanted);
}
