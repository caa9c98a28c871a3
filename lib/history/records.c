#include "history/records.h"

#include "history/checksum.h"
#include "history/damage.h"
#include "history/format1.h"
#include "history/media.h"

#include <assert.h>

static int64_t
checksum_of(int64_t id, int64_t parent, settle_str body, settle_str text)
{
    return CHECKSUM_OF(id, parent, checksum_of_bytes(body), checksum_of_bytes(text));
}

/* Each column costs time for each record, so a load reads no more than these. */
#define LOAD_RECORDS "SELECT id, parent, checksum, body, text" PATH_IN_RUN " ORDER BY id"

/* Runs are loaded from the last, but each oldest first, as requests read its memory. */
struct load {
    settle_history *history;
    const char *conversation;
    struct chain *chain;
    struct buf wanted_media;
    struct place top;   /* That of the last record of the run that is being loaded. */
    struct place above; /* That of the parent of the run's first record that has been loaded. */
    int64_t latest_id;  /* That of the run's latest record that has been loaded, or 0. */
    int64_t head_id;
    int64_t *head_checksum;
};

static enum verdict
decode(struct load *load, const struct value *row, settle_message **out)
{
    struct arena *pool = &load->chain->pool;
    settle_str body = row[3].bytes, text = row[4].bytes;
    enum verdict verdict;

    if (!store_is_format1(load->history)) {
        if (row[2].number != checksum_of(row[0].number, row[1].number, body, text))
            return VERDICT_DAMAGED;
        return record_decode(body, text, pool, &load->wanted_media, out);
    }
    verdict = format1_decode_record(body, pool, out);
    if (verdict == VERDICT_SOUND)
        (*out)->turn = row[2].number;
    return verdict;
}

static settle_status
report(const struct load *load, enum verdict verdict, int64_t id)
{
    const struct chain *chain = load->chain;
    bool follows_loaded = load->latest_id != 0;

    return damage_report_record(load->history, load->conversation, verdict,
                                id - place_run(load->top), id,
                                follows_loaded ? chain->records[chain->count - 1]->turn : 0);
}

static settle_status
take_record(const struct value *row, void *context)
{
    struct load *load = context;
    int64_t id = row[0].number, parent = row[1].number, depth = id - place_run(load->top);
    bool is_first = load->latest_id == 0;
    enum verdict verdict = VERDICT_DAMAGED;
    settle_message *record;

    if (!is_first && id != load->latest_id + 1)
        return report(load, VERDICT_DAMAGED, load->latest_id + 1);
    if (is_first)
        load->above = (struct place){parent, depth - 1};
    if (is_first ? place_is_possible(load->above) : parent == load->latest_id)
        verdict = decode(load, row, &record);
    if (verdict != VERDICT_SOUND)
        return report(load, verdict, id);
    if (id == load->head_id)
        *load->head_checksum = row[2].number;
    record->id = load->latest_id = id;
    record->depth = depth;
    return chain_add(load->chain, record);
}

static void
reverse(struct chain *chain, size_t start)
{
    for (size_t end = chain->count; start + 1 < end; start++, end--) {
        settle_message *record = chain->records[start];

        chain->records[start] = chain->records[end - 1];
        chain->records[end - 1] = record;
    }
}

static void
load_run(struct load *load, int64_t from_depth)
{
    settle_history *history = load->history;
    int64_t run = place_run(load->top);

    load->latest_id = 0;
    store_query(history, store_is_format1(history) ? FORMAT1_LOAD_RECORDS : LOAD_RECORDS,
                VALUES(NUMBER(run), NUMBER(run + from_depth), NUMBER(load->top.id)), take_record,
                load);
    if (store_wait(history) && load->latest_id != load->top.id)
        report(load, VERDICT_DAMAGED, load->latest_id != 0 ? load->latest_id + 1 : load->top.id);
}

/* Adds the records of a path from a depth on, and gives the place of the one before them. */
static struct place
load_from(settle_history *history, const struct path *path, int64_t from_depth, struct chain *chain,
          int64_t *checksum)
{
    struct load load = {.history = history,
                        .conversation = path->conversation,
                        .chain = chain,
                        .head_id = path->last.id};
    size_t first = chain->count;

    load.head_checksum = checksum;
    chain->pool.is_bulk = true;
    for (load.top = path->last; store_is_sound(history) && load.top.depth >= from_depth;
         load.top = load.above) {
        size_t start = chain->count;

        load_run(&load, from_depth);
        reverse(chain, start);
    }
    reverse(chain, first);
    media_load(history, path->conversation, &load.wanted_media, &chain->pool);
    buf_fini(&load.wanted_media);
    return load.top;
}

int64_t
records_load(settle_history *history, const struct path *path, int64_t from_depth,
             struct chain *chain)
{
    int64_t checksum = 0;

    load_from(history, path, MAX(from_depth, 1), chain, &checksum);
    return checksum;
}

bool
records_extend(settle_history *history, const struct path *path, struct chain *chain,
               int64_t *checksum)
{
    const settle_message *last = chain->records[chain->count - 1];
    int64_t known = *checksum, stored = ~known;
    struct place above;

    /* A store that has been restored from a backup gives the ids that it lost to other records. */
    store_query(history, "SELECT checksum FROM settle_records WHERE id = $1",
                VALUES(NUMBER(last->id)), store_take_number, &stored);
    above = load_from(history, path, last->depth + 1, chain, checksum);
    return store_wait(history) && above.id == last->id && stored == known;
}

struct media_user {
    settle_history *history;
    int64_t record_id;
};

static int64_t
store_media(settle_str payload, void *context)
{
    const struct media_user *user = context;

    return media_store(user->history, payload, user->record_id);
}

void
records_insert(settle_history *history, struct field_writer *writer, const struct link *link,
               int64_t token, const settle_message *record)
{
    int64_t id = link->path.last.id;
    settle_str body;

    assert(record->turn == link->turn);
    record_encode(writer, record, store_media, &(struct media_user){history, id});
    store_check(history, field_writer_status(writer));
    body = buf_str(&writer->body);
    store_run(history,
              "INSERT INTO settle_records (" LINK_COLUMNS ", token, checksum, body, text, time_ms,"
              " role, model, stop, input_tokens, output_tokens, metadata)"
              " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17,"
              " $18, $19, $20)",
              VALUES(LINK_VALUES(*link), number_or_null(token),
                     NUMBER(checksum_of(id, link->parent, body, writer->text)), BYTES(body),
                     BYTES(writer->text), number_or_null(record->time_ms),
                     TEXT(str_of(settle_role_name(record->role))),
                     label_or_null(record->origin.model),
                     text_or_null(str_of(settle_stop_name(record->stop))),
                     count_or_null(record->usage.input), count_or_null(record->usage.output),
                     text_or_null(record->metadata)));
}

void
records_insert_damaged(settle_history *history, const struct link *link, int64_t token,
                       settle_str body)
{
    store_run(history,
              "INSERT INTO settle_records (" LINK_COLUMNS ", token, body)"
              " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
              VALUES(LINK_VALUES(*link), number_or_null(token), BYTES(body)));
}
