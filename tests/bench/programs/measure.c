#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { LEAST_SAMPLES = 3 };

void
fail(const char *why)
{
    errx(EXIT_FAILURE, "%s", why);
}

void
must(settle_status status)
{
    if (status != SETTLE_OK)
        fail(settle_status_text(status));
}

void *
must_have(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

size_t
parse_count(const char *text)
{
    char *end;
    size_t count = strtoul(text, &end, 10);

    if (end == text || *end != '\0')
        errx(EXIT_FAILURE, "%s is not a count", text);
    return count;
}

settle_dialect
parse_dialect(const char *name)
{
    settle_dialect dialect;

    must(settle_dialect_from_name(name, &dialect));
    return dialect;
}

struct file
load_file(const char *path)
{
    FILE *input = fopen(path, "rb");
    struct stat status;
    struct file file;

    if (!input || fstat(fileno(input), &status) != 0)
        err(EXIT_FAILURE, "%s", path);
    file.size = (size_t)status.st_size;
    file.data = must_have(calloc(file.size + 1, 1));
    if (fread(file.data, 1, file.size, input) != file.size || fclose(input) != 0)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

static double
read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double
cpu_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double
wall_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double
best_seconds(sample_fn *sample, void *context, size_t budget_ms)
{
    double deadline = cpu_seconds() + (double)budget_ms / 1e3;
    double best = sample(context);

    for (int taken = 1; taken < LEAST_SAMPLES || cpu_seconds() < deadline; taken++) {
        double seconds = sample(context);

        best = seconds < best ? seconds : best;
    }
    return best;
}
