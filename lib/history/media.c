#include "history/media.h"

#include "history/checksum.h"
#include "history/damage.h"
#include "message/media.h"

#include <stdlib.h>

/* There are enough that writers seldom meet, and few enough that a deletion can take them all. */
enum { LOCK_COUNT = 16, ALL_LOCKS = (1 << LOCK_COUNT) - 1 };

static void
take_locks(settle_history *history, unsigned locks)
{
    char name[] = "\nmedia ?"; /* No conversation has such a name. */

    for (unsigned i = 0; i < LOCK_COUNT; i++) {
        name[sizeof name - 2] = (char)('a' + i);
        if (locks & 1U << i)
            store_lock(history, str_of(name));
    }
}

static unsigned
lock_of(const struct block *block)
{
    if (block->kind != BLOCK_MEDIA || !media_is_inline(block->media))
        return 0;
    return 1U << mix_bits(block->media->payload.size) % LOCK_COUNT;
}

void
media_lock(settle_history *history, settle_message *const *records, size_t count)
{
    unsigned locks = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < records[i]->block_count; j++) {
            const struct block *block = &records[i]->blocks[j];

            locks |= lock_of(block);
            for (size_t k = 0; block->kind == BLOCK_RESULT && k < block->result.part_count; k++)
                locks |= lock_of(&block->result.parts[k]);
        }
    }
    take_locks(history, locks);
}

/* It is not 0 for no bytes, or a row that has lost its columns would pass. */
static int64_t
checksum_of(settle_str payload)
{
    return CHECKSUM_OF(checksum_of_bytes(payload));
}

struct match {
    settle_str payload;
    int64_t id;
};

static settle_status
take_candidate(const struct value *row, void *context)
{
    struct match *match = context;

    if (str_equal(row[1].bytes, match->payload))
        match->id = row[0].number;
    return SETTLE_OK;
}

int64_t
media_store(settle_history *history, settle_str payload, int64_t record_id)
{
    int64_t checksum = checksum_of(payload);
    struct match match = {payload, 0};

    store_query(history, "SELECT id, bytes FROM settle_media WHERE checksum = $1",
                VALUES(NUMBER(checksum)), take_candidate, &match);
    if (store_wait(history) && match.id == 0) {
        match.id = store_random(history);
        store_run(history, "INSERT INTO settle_media (id, checksum, bytes) VALUES ($1, $2, $3)",
                  VALUES(NUMBER(match.id), NUMBER(checksum), BYTES(payload)));
    }
    store_run(
        history,
        "INSERT INTO settle_media_uses (record, media) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        VALUES(NUMBER(record_id), NUMBER(match.id)));
    return match.id;
}

/* By their payloads, and for each the oldest user first, which is the one that an error names. */
static int
compare_wanted(const void *left, const void *right)
{
    const struct wanted_media *a = left, *b = right;

    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->record->depth > b->record->depth) - (a->record->depth < b->record->depth);
}

struct loading {
    struct wanted_media *first;
    struct wanted_media *end;
    struct arena *pool;
};

/* The rows come in the order in which they are wanted, so one that fails holds up all the rest. */
static settle_status
take_payload(const struct value *row, void *context)
{
    struct loading *loading = context;
    settle_str payload;

    if (row[0].number != loading->first->id || row[1].number != checksum_of(row[2].bytes))
        return SETTLE_OK;
    payload = arena_copy(loading->pool, row[2].bytes);
    for (; loading->first < loading->end && loading->first->id == row[0].number; loading->first++)
        loading->first->media->payload = payload;
    return loading->pool->failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

void
media_load(settle_history *history, const char *conversation, struct buf *wanted,
           struct arena *pool)
{
    struct wanted_media *all = BUF_ITEMS(wanted, struct wanted_media);
    size_t count = BUF_COUNT(wanted, struct wanted_media);
    struct loading loading;

    if (count == 0 || !store_is_sound(history))
        return;
    loading = (struct loading){all, all + count, pool};
    qsort(all, count, sizeof *all, compare_wanted);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || all[i].id != all[i - 1].id)
            store_query(history, "SELECT id, checksum, bytes FROM settle_media WHERE id = $1",
                        VALUES(NUMBER(all[i].id)), take_payload, &loading);
    if (store_wait(history) && loading.first < loading.end) {
        const settle_message *record = loading.first->record;

        damage_report_record(history, conversation, VERDICT_DAMAGED, record->depth, record->id,
                             record->turn);
    }
}

static settle_status
take_id(const struct value *row, void *ids)
{
    BUF_APPEND(ids, int64_t, row[0].number);
    return buf_status(ids);
}

void
media_release(settle_history *history, int64_t first_id, int64_t last_id)
{
    struct buf ids = {0};

    store_query(history,
                "DELETE FROM settle_media_uses WHERE record BETWEEN $1 AND $2 RETURNING media",
                VALUES(NUMBER(first_id), NUMBER(last_id)), take_id, &ids);
    if (store_wait(history) && ids.size > 0)
        take_locks(history, ALL_LOCKS);
    for (size_t i = 0; i < BUF_COUNT(&ids, int64_t); i++)
        store_run(history,
                  "DELETE FROM settle_media WHERE id = $1"
                  " AND NOT EXISTS (SELECT 1 FROM settle_media_uses WHERE media = $1)",
                  VALUES(NUMBER(BUF_ITEMS(&ids, int64_t)[i])));
    buf_fini(&ids);
}
