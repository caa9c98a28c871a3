#include "support/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct arena kept;
static char folder[] = "/tmp/settle-test-XXXXXX";
static pid_t folder_owner;

void
assert_str(settle_str got, const char *wanted)
{
    cr_assert(str_is(got, wanted), "got \"%.*s\", not \"%.2000s\"", STR_ARG(got, 2000), wanted);
}

void
assert_has(const char *text, const char *part)
{
    cr_assert(strstr(text, part) != NULL, "\"%.500s\" is not in: %.4000s", part, text);
}

void
assert_lacks(const char *text, const char *part)
{
    cr_assert(strstr(text, part) == NULL, "\"%.500s\" is in: %.4000s", part, text);
}

const char *
keep(settle_str text)
{
    return arena_copy(&kept, text).data;
}

const char *
text_of(const char *format, ...)
{
    struct buf text = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    return arena_adopt(&kept, &text).data;
}

const char *
repeated(const char *text, size_t count)
{
    struct buf all = {0};
    settle_str piece = str_of(text);

    while (count-- > 0)
        buf_add(&all, piece);
    return arena_adopt(&kept, &all).data;
}

const char *
json_of(const char *format, ...)
{
    struct buf written = {0}, json = {0};
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&written, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < written.size; i++) {
        char c = written.data[i];

        buf_add(&json, c == '\'' ? STR("\"") : c == '`' ? STR("\\\"") : (settle_str){&c, 1});
    }
    buf_fini(&written);
    return arena_adopt(&kept, &json).data;
}

static int
remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void
remove_folder(void)
{
    if (getpid() == folder_owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *
scratch_path(const char *name)
{
    if (folder_owner == 0) {
        cr_assert_not_null(mkdtemp(folder));
        folder_owner = getpid();
        cr_assert_eq(atexit(remove_folder), 0);
    }
    return text_of("%s/%s", folder, name);
}

const char *
scratch_file(const char *name, settle_str contents)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");

    cr_assert_not_null(file, "cannot write %s", path);
    cr_assert_eq(fwrite(contents.data, 1, contents.size, file), contents.size);
    cr_assert_eq(fclose(file), 0);
    return path;
}

settle_str
read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct buf contents = {0};
    char piece[4096];
    size_t size;

    cr_assert_not_null(file, "cannot read %s", path);
    while ((size = fread(piece, 1, sizeof piece, file)) > 0)
        buf_add(&contents, (settle_str){piece, size});
    cr_assert_eq(fclose(file), 0);
    return arena_adopt(&kept, &contents);
}

uint64_t
random_below(uint64_t *state, uint64_t bound)
{
    *state = mix_bits(*state);
    return *state % bound;
}
