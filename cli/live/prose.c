#include "live/prose.h"

#include <assert.h>
#include <stdlib.h>

/* Deltas of one block that came in a row. */
struct passage {
    uint64_t block;
    enum shade shade;
    bool is_commentary;
    size_t start, end; /* in what was written */
    struct place place;
};

static struct passage *
last_passage(const struct prose *prose)
{
    return prose->count > 0 ? &prose->passages[prose->count - 1] : NULL;
}

/* The array must have room for it. */
static void
begin_passage(struct prose *prose, struct screen *screen, struct passage passage)
{
    const struct passage *last = last_passage(prose);

    assert(prose->passages);
    if (last && last->shade != passage.shade)
        screen_end_line(screen);
    passage.place = screen_place(screen);
    if (last && last->block != passage.block &&
        (last->is_commentary || (passage.is_commentary && last->shade == passage.shade))) {
        screen_end_line(screen);
        screen_write(screen, (settle_str){"\n", 1}, SHADE_PLAIN);
    }
    prose->passages[prose->count++] = passage;
}

void
prose_add(struct prose *prose, struct screen *screen, const settle_event *event)
{
    enum shade shade = event->block_kind == SETTLE_BLOCK_THINKING ? SHADE_DIM : SHADE_PLAIN;
    FILE *written = prose->written.file ? prose->written.file : text_open(&prose->written);
    size_t start = text_str(&prose->written).size;
    const struct passage *last = last_passage(prose);

    if (!last || last->block != event->block || last->end != start) {
        prose->passages = array_grow(prose->passages, prose->count, sizeof *prose->passages);
        begin_passage(prose, screen,
                      (struct passage){.block = event->block,
                                       .shade = shade,
                                       .is_commentary = event->is_commentary,
                                       .start = start});
    }
    fwrite(event->text.data, 1, event->text.size, written);
    prose->passages[prose->count - 1].end = start + event->text.size;
    screen_write(screen, event->text, shade);
}

/* A screen can only erase to its end, so the passages that still stand are drawn again. */
bool
prose_erase(struct prose *prose, struct screen *screen, uint64_t block)
{
    size_t first = 0, count = prose->count;

    while (first < count && prose->passages[first].block != block)
        first++;
    if (first < count && !screen_erase_from(screen, prose->passages[first].place))
        return false;
    prose->count = first;
    for (size_t i = first; i < count; i++) {
        struct passage passage = prose->passages[i];

        if (passage.block != block) {
            begin_passage(prose, screen, passage);
            screen_write(screen, str_slice(text_str(&prose->written), passage.start, passage.end),
                         passage.shade);
        }
    }
    return true;
}

void
prose_release(struct prose *prose)
{
    text_close(&prose->written);
    free(prose->passages);
}
