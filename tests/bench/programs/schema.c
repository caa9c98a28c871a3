/*
 * Times the check of a valid call, as text, against its schema. Prints that, and the compiling.
 *
 * usage: bench-schema BUDGET_MS SCHEMA CALL
 */
#include "measure.h"

#include <settle/schema.h>
#include <stdio.h>
#include <stdlib.h>

/* A small input is read many times a sample, since reading the clock costs as much. */
enum { BYTES_A_SAMPLE = 100000 };

struct work {
    struct file source, call;
    settle_schema *schema;
};

static double
time_checking(void *context)
{
    const struct work *work = context;
    size_t times = 1 + BYTES_A_SAMPLE / work->call.size;
    double start = cpu_seconds();

    for (size_t i = 0; i < times; i++)
        must(settle_schema_check(work->schema, work->call.data, work->call.size, NULL));
    return (cpu_seconds() - start) / (double)times;
}

static double
time_compiling(void *context)
{
    const struct work *work = context;
    size_t times = 1 + BYTES_A_SAMPLE / work->source.size;
    double start = cpu_seconds();

    for (size_t i = 0; i < times; i++) {
        settle_schema *schema;

        must(settle_schema_new(&schema, work->source.data, work->source.size, NULL));
        settle_schema_free(schema);
    }
    return (cpu_seconds() - start) / (double)times;
}

int
main(int argc, char **argv)
{
    struct work work;

    if (argc != 4)
        fail("usage: BUDGET_MS SCHEMA CALL");
    work = (struct work){.source = load_file(argv[2]), .call = load_file(argv[3])};
    must(settle_schema_new(&work.schema, work.source.data, work.source.size, NULL));
    printf("{\"seconds\": %g}\n", best_seconds(time_checking, &work, parse_count(argv[1])));
    printf("{\"seconds\": %g}\n", best_seconds(time_compiling, &work, parse_count(argv[1])));
    settle_schema_free(work.schema);
    free(work.source.data);
    free(work.call.data);
    return EXIT_SUCCESS;
}
