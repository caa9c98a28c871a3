#include "oracle/require.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONTEXT_BYTES = 300 };

static char case_name[200];

void
broken(const char *file, int line, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s:%d: broken%s%s: ", file, line, case_name[0] ? " in " : "", case_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void
name_case(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(case_name, sizeof case_name, format, arguments);
    va_end(arguments);
}

void
require_same(const char *what, settle_str got, settle_str wanted)
{
    size_t at = 0;

    if (str_equal(got, wanted))
        return;
    while (at < MIN(got.size, wanted.size) && got.data[at] == wanted.data[at])
        at++;
    got = str_after(got, at - MIN(at, (size_t)CONTEXT_BYTES));
    wanted = str_after(wanted, at - MIN(at, (size_t)CONTEXT_BYTES));
    broken(__FILE__, __LINE__, "%s: they differ at byte %zu\n--- got\n%.*s\n--- wanted\n%.*s", what,
           at, STR_ARG(got, 2 * CONTEXT_BYTES), STR_ARG(wanted, 2 * CONTEXT_BYTES));
}

void
require_prefix(const char *what, settle_str text, settle_str prefix)
{
    require_same(what, str_prefix(text, prefix.size), prefix);
}
