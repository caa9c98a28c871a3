/*
 * Runs so many turns at once on one thread, against a server, on a history in memory.
 *
 * usage: bench-streams cpu|memory URL DIALECT COUNT
 *   cpu     times a second wave of turns, on the connections of the first
 *   memory  watches the heap for as long as every stream of one wave is open
 */
#include "offline.h"

#include <curl/curl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct wave {
    size_t count, begun, ended, committed, most_open;
    size_t deltas, content_bytes;
    bool watches_heap;
    size_t heap_before, most_own_bytes, most_curl_bytes;
};

static size_t curl_bytes;

/* What an allocation takes of the heap, as mallinfo2() counts it. */
static size_t
footprint(void *memory)
{
    return memory ? malloc_usable_size(memory) + sizeof(size_t) : 0;
}

static void *
counted(void *memory)
{
    curl_bytes += footprint(memory);
    return memory;
}

static void *
counted_malloc(size_t size)
{
    return counted(malloc(size));
}

static void *
counted_calloc(size_t count, size_t size)
{
    return counted(calloc(count, size));
}

static char *
counted_strdup(const char *text)
{
    return counted(strdup(text));
}

static void *
counted_realloc(void *memory, size_t size)
{
    curl_bytes -= footprint(memory);
    return counted(realloc(memory, size));
}

static void
counted_free(void *memory)
{
    curl_bytes -= footprint(memory);
    free(memory);
}

static size_t
heap_without_curl(void)
{
    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd - curl_bytes;
}

static void
keep_most(size_t *most, size_t value)
{
    *most = value > *most ? value : *most;
}

static void
on_delta(struct wave *wave, settle_str text)
{
    wave->deltas++;
    wave->content_bytes += text.size;
    if (wave->watches_heap && wave->ended == 0 && wave->deltas % wave->count == 0) {
        keep_most(&wave->most_own_bytes,
                  heap_without_curl() - wave->heap_before - wave->content_bytes);
        keep_most(&wave->most_curl_bytes, curl_bytes);
    }
}

/* Each trace has one block, so blocks count streams. */
static void
on_event(const settle_event *event, void *user)
{
    struct wave *wave = user;

    if (event->kind == SETTLE_EVENT_DELTA)
        on_delta(wave, event->text);
    else if (event->kind == SETTLE_EVENT_BLOCK_START)
        keep_most(&wave->most_open, ++wave->begun - wave->ended);
    else if (event->kind == SETTLE_EVENT_BLOCK_END)
        wave->ended++;
}

static void
on_done(settle_turn *turn, void *user)
{
    struct wave *wave = user;

    wave->committed += settle_turn_status(turn) == SETTLE_OK;
    settle_turn_free(turn);
}

static double
run_wave(struct wave *wave, settle_client *client, const settle_config *config)
{
    settle_history *history = open_history(NULL);
    double start, seconds;

    wave->heap_before = heap_without_curl();
    start = cpu_seconds();
    for (size_t i = 0; i < wave->count; i++) {
        settle_turn *turn;
        char name[32];

        snprintf(name, sizeof name, "stream-%zu", i);
        turn = new_turn(config, history, name);
        settle_turn_on_event(turn, on_event, wave);
        must(settle_client_start(client, turn, on_done, wave));
    }
    must(settle_client_wait(client));
    seconds = cpu_seconds() - start;
    settle_history_close(history);
    return seconds;
}

static void
raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int
main(int argc, char **argv)
{
    struct wave wave;
    settle_client *client;
    settle_config *config;
    double seconds;

    if (argc != 5)
        fail("usage: cpu|memory URL DIALECT COUNT");
    wave = (struct wave){.count = parse_count(argv[4]),
                         .watches_heap = strcmp(argv[1], "memory") == 0};
    raise_descriptor_limit();
    if (wave.watches_heap &&
        curl_global_init_mem(CURL_GLOBAL_DEFAULT, counted_malloc, counted_free, counted_realloc,
                             counted_strdup, counted_calloc) != CURLE_OK)
        fail("libcurl does not start");
    config = new_config(parse_dialect(argv[3]), argv[2]);
    must(settle_config_set_option(config, SETTLE_OPTION_REQUESTS, 1));
    must(settle_client_new(&client));
    if (!wave.watches_heap)
        run_wave(&(struct wave){.count = wave.count}, client, config);
    seconds = run_wave(&wave, client, config);
    printf("{\"seconds\": %g, \"committed\": %zu, \"most_open\": %zu, \"content_bytes\": %zu,"
           " \"own_bytes\": %zu, \"curl_bytes\": %zu}\n",
           seconds, wave.committed, wave.most_open, wave.content_bytes, wave.most_own_bytes,
           wave.most_curl_bytes);
    settle_client_free(client);
    settle_config_free(config);
    return EXIT_SUCCESS;
}
