#include "recorded/source.h"

#include <assert.h>
#include <errno.h>

enum { MOST_HELD_BYTES = 1 << 30, PACKED_READ_SIZE = 64 << 10, HOLDING_STEP = 4 << 20 };

/* Returns whether it got all that it asked for. */
static bool
read_file(struct source *source, struct bytes *into, size_t size)
{
    size_t got = fread(bytes_reserve(into, size), 1, size, source->file);

    if (ferror(source->file))
        source->error = errno;
    into->size += got;
    source->file_size += got;
    return got == size;
}

static bool
read_gzip(struct source *source, size_t size)
{
    size_t wanted = source->window.size + size;

    while (inflater_run(&source->inflater, &source->packed_rest, &source->window,
                        wanted - source->window.size, &source->problem)) {
        if (source->window.size == wanted)
            return true;
        source->packed.size = 0;
        read_file(source, &source->packed, PACKED_READ_SIZE);
        source->packed_rest = bytes_str(&source->packed);
        if (source->packed.size == 0)
            break;
    }
    if (!source->inflater.is_at_end)
        problem_note(&source->problem, GZIP_IS_CUT);
    return false;
}

static void
read_more(struct source *source, size_t size)
{
    if (source->is_at_end)
        return;
    if (source->start > 0) {
        source->window.size -= source->start;
        memmove(source->window.data, source->window.data + source->start, source->window.size);
        source->start = 0;
    }
    source->is_at_end =
        !(source->is_gzip ? read_gzip(source, size) : read_file(source, &source->window, size));
}

void
source_open(struct source *source, FILE *file, size_t read_size)
{
    *source = (struct source){.file = file, .read_size = read_size};
    source_widen(source);
    if (source->error || !str_begins(source_view(source), GZIP_START))
        return;
    source->is_gzip = true;
    source->is_at_end = false;
    inflater_start(&source->inflater);
    bytes_replace(&source->packed, &source->window);
    source->packed_rest = bytes_str(&source->packed);
    source_widen(source);
}

void
source_close(struct source *source)
{
    if (source->is_gzip)
        inflater_release(&source->inflater);
    bytes_release(&source->packed);
    bytes_release(&source->window);
}

settle_str
source_view(const struct source *source)
{
    return str_past(bytes_str(&source->window), source->start);
}

void
source_pass(struct source *source, size_t size)
{
    assert(size <= source_view(source).size);
    source->start += size;
}

void
source_widen(struct source *source)
{
    size_t held = source_view(source).size;

    read_more(source, held > source->read_size ? held : source->read_size);
}

bool
source_hold_all(struct source *source)
{
    while (!source->is_at_end && !source->problem.words) {
        read_more(source, HOLDING_STEP);
        if (source->is_gzip && source->window.size > unpack_allowance(source->file_size))
            problem_note_limit(&source->problem, GZIP_TOO_LARGE);
        if (source->window.size > MOST_HELD_BYTES)
            problem_note_limit(&source->problem, "it is past the limit of 1 GiB");
    }
    return !source->problem.words && !source->error;
}

void
source_replace(struct source *source, struct bytes *bytes)
{
    assert(source->is_at_end);
    bytes_replace(&source->window, bytes);
    source->start = 0;
}
