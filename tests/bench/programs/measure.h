/* What the benchmark's programs share. Each prints lines of JSON, and exits at the first error. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <settle/base.h>

#ifdef __cplusplus
extern "C" {
#endif

void fail(const char *why) __attribute__((noreturn));
void must(settle_status status);
void *must_have(void *memory);

size_t parse_count(const char *text);
settle_dialect parse_dialect(const char *name);

/* The caller frees `data`, which ends with a NUL. */
struct file {
    char *data;
    size_t size;
};

struct file load_file(const char *path);

/* Of this process, in the kernel and out of it. */
double cpu_seconds(void);

/* This is for samples of microseconds, of which a virtual machine's CPU clock may lose some. */
double wall_seconds(void);

/* Does the work once, and returns the seconds that its timed part took. */
typedef double sample_fn(void *context);

/* The least of the samples that fit in `budget_ms` of CPU time, and of three at least. */
double best_seconds(sample_fn *sample, void *context, size_t budget_ms);

#ifdef __cplusplus
}
#endif

#endif
