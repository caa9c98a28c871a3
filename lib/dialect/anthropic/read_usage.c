/* The tokens of an answer, and of each of the model's runs that went into it. */
#include "dialect/anthropic/anthropic.h"

static const char *const pointers[COUNTER_COUNT] = {
    [COUNTER_INPUT] = "/input_tokens",
    [COUNTER_OUTPUT] = "/output_tokens",
    [COUNTER_CACHE_READ] = "/cache_read_input_tokens",
    [COUNTER_CACHE_WRITE] = "/cache_creation_input_tokens",
    [COUNTER_THINKING] = "/output_tokens_details/thinking_tokens",
};

settle_usage
anthropic_usage(const int64_t counters[COUNTER_COUNT])
{
    int64_t cached = count_sum(counters[COUNTER_CACHE_READ], counters[COUNTER_CACHE_WRITE]);

    return (settle_usage){count_sum(counters[COUNTER_INPUT], cached), counters[COUNTER_OUTPUT],
                          counters[COUNTER_CACHE_READ], counters[COUNTER_CACHE_WRITE],
                          counters[COUNTER_THINKING]};
}

static settle_usage
usage_of_iteration(struct json *iteration)
{
    int64_t counters[COUNTER_COUNT];

    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        counters[counter] =
            json_count(pointers[counter] ? json_find(iteration, pointers[counter]) : NULL);
    return anthropic_usage(counters);
}

/* Like the other counts, a later list stands for all that came before it. */
static void
read_iterations(struct draft *draft, struct json *iterations)
{
    draft_touch(draft);
    draft->iterations = USAGE_UNREPORTED;
    JSON_EACH (iteration, iterations) {
        struct json *type = json_get(iteration, "type"), *next = json_next(iterations, iteration);
        settle_usage run = usage_of_iteration(iteration);

        /* A model that declined before it wrote anything, so that another took over, is free. */
        if (run.output <= 0 && json_is(json_get(next, "type"), "fallback_message"))
            continue;
        usage_add(&draft->iterations, &run);
        /* A summary takes the place of its input, and an advisor has a window of its own. */
        if (json_is(type, "compaction"))
            draft->context_tokens = run.output;
        else if (!json_is(type, "advisor_message"))
            draft->context_tokens = count_sum(run.input, run.output);
    }
}

void
anthropic_read_usage(struct draft *draft, struct json *usage)
{
    struct json *iterations = json_get(usage, "iterations");

    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (pointers[counter] && counter != COUNTER_OUTPUT)
            draft_count(draft, counter, json_find(usage, pointers[counter]));
    if (json_first(iterations, JSON_ARRAY))
        read_iterations(draft, iterations);
}
