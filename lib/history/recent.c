#include "history/recent.h"

#include "base/pages.h"
#include "history/records.h"
#include "plan/rendering.h"

#include <assert.h>
#include <stdlib.h>

/* docs/history.md states these. Base64 and escapes make a request larger than its records. */
enum { MOST_CONVERSATIONS = 256, MOST_RECORD_BYTES = 32 << 20, RENDERING_GROWTH = 2 };

struct recent {
    atomic_size_t holders;
    struct recent *older; /* The next on the list. */
    int64_t conversation_id;
    struct chain chain;
    int64_t last_checksum;
    struct rendering_shelf shelf;
};

void
recent_release(struct recent *recent)
{
    if (!recent || atomic_fetch_sub(&recent->holders, 1) > 1)
        return;
    rendering_shelf_fini(&recent->shelf);
    chain_fini(&recent->chain);
    free(recent);
}

struct rendering_shelf *
recent_shelf(struct recent *recent)
{
    return recent ? &recent->shelf : NULL;
}

/* Takes a conversation off the list, whose hold on it passes to the caller. */
static struct recent *
unlist(settle_history *history, int64_t conversation_id)
{
    struct recent **link = store_recents(history), *found;

    while (*link && (*link)->conversation_id != conversation_id)
        link = &(*link)->older;
    found = *link;
    if (found)
        *link = found->older;
    return found;
}

static void
forget_from(struct recent **link)
{
    while (*link) {
        struct recent *recent = *link;

        *link = recent->older;
        recent_release(recent);
    }
}

void
recent_forget(settle_history *history, int64_t conversation_id)
{
    recent_release(unlist(history, conversation_id));
}

void
recent_forget_all(settle_history *history)
{
    forget_from(store_recents(history));
}

/* Of the room that a pool has left, the system has backed at most one huge page. */
static size_t
weigh(const struct recent *recent)
{
    const struct arena *pool = &recent->chain.pool;

    return pool->held + MIN(pool->room, (size_t)HUGE_PAGE_BYTES);
}

/* Puts it first on the list, and forgets the oldest for which there is then no room. */
static void
list(settle_history *history, struct recent *recent)
{
    struct recent **link = &recent->older;
    size_t bytes = weigh(recent);

    assert(bytes <= MOST_RECORD_BYTES);
    atomic_fetch_add(&recent->holders, 1);
    rendering_shelf_allow(&recent->shelf, RENDERING_GROWTH * bytes);
    recent->older = *store_recents(history);
    *store_recents(history) = recent;
    for (size_t count = 1; *link && count < MOST_CONVERSATIONS; count++) {
        bytes += weigh(*link);
        if (bytes > MOST_RECORD_BYTES)
            break;
        link = &(*link)->older;
    }
    forget_from(link);
}

static struct recent *
load_afresh(settle_history *history, const struct conversation *conversation)
{
    struct recent *recent = malloc(sizeof *recent);

    if (!recent) {
        store_check(history, SETTLE_ERR_NOMEM);
        return NULL;
    }
    *recent = (struct recent){.holders = 1, .conversation_id = conversation->id};
    recent->last_checksum =
        records_load(history, &conversation->path, conversation->path.needed_from, &recent->chain);
    return recent;
}

static bool
catch_up(settle_history *history, const struct path *path, struct recent *recent)
{
    return recent->chain.records[0]->depth == MAX(path->needed_from, 1) &&
           records_extend(history, path, &recent->chain, &recent->last_checksum);
}

struct recent *
recent_load(settle_history *history, const struct conversation *conversation, struct chain *chain)
{
    struct recent *recent = unlist(history, conversation->id);

    if (!recent || !catch_up(history, &conversation->path, recent)) {
        recent_release(recent);
        recent = load_afresh(history, conversation);
    }
    if (recent)
        store_check(history, chain_borrow(chain, &recent->chain));
    if (!recent || !store_is_sound(history)) {
        chain_fini(chain);
        recent_release(recent);
        return NULL;
    }
    /* Format 1 uses an id again once its record has been deleted. */
    if (chain->count > 0 && weigh(recent) <= MOST_RECORD_BYTES && !store_is_format1(history))
        list(history, recent);
    return recent;
}
