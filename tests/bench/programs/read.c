/*
 * Times a stream reading each trace from memory, with every event delivered.
 *
 * usage: bench-read [-c] [-p] [-r BYTES] BUDGET_MS DIALECT TRACE...
 *   -c  cold: each run gets its memory from the kernel, as a large one would anyway
 *   -p  ask for a preview at each delta of a call
 *   -r  the size of a read, or 0 for one event a read
 */
#include "measure.h"

#include <settle/settle.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_READ_BYTES = 16 << 10, FIRST_MMAP_THRESHOLD = 128 << 10 };

struct reading {
    settle_dialect dialect;
    size_t read_size;
    bool is_cold, wants_preview;
    struct file trace;
    size_t *event_sizes; /* with a `read_size` of 0 */
    size_t content_bytes;
};

static void
on_event(const settle_event *event, void *user)
{
    struct reading *reading = user;
    const settle_preview *preview;

    if (event->kind != SETTLE_EVENT_DELTA)
        return;
    reading->content_bytes += event->text.size;
    if (reading->wants_preview && event->block_kind == SETTLE_BLOCK_CALL)
        must(settle_event_preview(event, &preview));
}

static size_t *
find_event_sizes(struct file trace)
{
    const char *blank_line = strstr(trace.data, "\r\n\r\n") ? "\r\n\r\n" : "\n\n";
    size_t *sizes = must_have(calloc(trace.size / strlen(blank_line) + 1, sizeof *sizes));
    const char *at = trace.data;

    for (size_t i = 0; *at; at += sizes[i++]) {
        const char *end = strstr(at, blank_line);

        sizes[i] = end ? (size_t)(end - at) + strlen(blank_line) : strlen(at);
    }
    return sizes;
}

static void
feed(settle_stream *stream, const struct reading *reading)
{
    const char *at = reading->trace.data;

    for (size_t i = 0, left = reading->trace.size; left > 0; i++) {
        size_t size = reading->event_sizes ? reading->event_sizes[i] : reading->read_size;

        size = size < left ? size : left;
        if (settle_stream_feed(stream, at, size) != SETTLE_OK)
            return;
        at += size;
        left -= size;
    }
}

static double
read_once(void *context)
{
    struct reading *reading = context;
    settle_stream *stream;
    double start;

    if (reading->is_cold)
        malloc_trim(0);
    reading->content_bytes = 0;
    start = wall_seconds();
    must(settle_stream_new(&stream, reading->dialect));
    settle_stream_on_event(stream, on_event, reading);
    feed(stream, reading);
    if (settle_stream_finish(stream) != SETTLE_OK)
        fail(settle_stream_fault(stream)->message);
    settle_stream_free(stream);
    return wall_seconds() - start;
}

static long
status_bytes(const char *field)
{
    FILE *status = must_have(fopen("/proc/self/status", "r"));
    char line[256];
    long kib = 0;

    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kib = strtol(line + strlen(field), NULL, 10);
    fclose(status);
    return kib * 1024;
}

/* The peak is the process's, less its code and the trace; so it holds for the first trace only. */
static void
measure(struct reading *reading, const char *path, size_t budget_ms)
{
    long before;
    double seconds;

    reading->trace = load_file(path);
    reading->event_sizes = reading->read_size == 0 ? find_event_sizes(reading->trace) : NULL;
    before = status_bytes("RssAnon:");
    seconds = best_seconds(read_once, reading, budget_ms);
    printf("{\"seconds\": %g, \"content_bytes\": %zu, \"peak_bytes\": %ld}\n", seconds,
           reading->content_bytes, status_bytes("VmHWM:") - status_bytes("RssFile:") - before);
    free(reading->event_sizes);
    free(reading->trace.data);
}

int
main(int argc, char **argv)
{
    struct reading reading = {.read_size = USUAL_READ_BYTES};
    int option;

    while ((option = getopt(argc, argv, "cpr:")) != -1 && option != '?') {
        reading.is_cold |= option == 'c';
        reading.wants_preview |= option == 'p';
        if (option == 'r')
            reading.read_size = parse_count(optarg);
    }
    if (option == '?' || argc - optind < 3)
        fail("usage: [-c] [-p] [-r BYTES] BUDGET_MS DIALECT TRACE...");
    if (reading.is_cold)
        mallopt(M_MMAP_THRESHOLD, FIRST_MMAP_THRESHOLD);
    reading.dialect = parse_dialect(argv[optind + 1]);
    for (int i = optind + 2; i < argc; i++)
        measure(&reading, argv[i], parse_count(argv[optind]));
    return EXIT_SUCCESS;
}
