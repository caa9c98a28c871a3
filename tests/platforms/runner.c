/* Runs each test in a process of its own, as Criterion does. */
#include "criterion/criterion.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct test_entry *entries;
static int exit_code = EXIT_SUCCESS;

void
test_add(struct test_entry *entry)
{
    entry->next = entries;
    entries = entry;
}

void
test_fail(bool is_fatal, const char *file, int line, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s:%d: ", file, line);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit_code = EXIT_FAILURE;
    if (is_fatal)
        exit(exit_code);
}

static void
call(void (*step)(void))
{
    if (step)
        step();
}

static _Noreturn void
run(const struct test_entry *test)
{
    struct test_entry suite = {0};

    for (const struct test_entry *entry = entries; entry; entry = entry->next)
        if (!entry->run && strcmp(entry->suite, test->suite) == 0)
            suite = *entry;
    call(suite.init);
    call(test->init);
    test->run();
    call(test->fini);
    call(suite.fini);
    exit(exit_code);
}

static bool
passes(const struct test_entry *test)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        run(test);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int
main(void)
{
    int passed = 0, failed = 0;

    for (const struct test_entry *test = entries; test; test = test->next) {
        if (!test->run)
            continue;
        if (passes(test)) {
            passed++;
        } else {
            fprintf(stderr, "%s::%s failed\n", test->suite, test->name);
            failed++;
        }
    }
    printf("%d unit tests passed, %d failed\n", passed, failed);
    return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
