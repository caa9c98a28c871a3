#include "history/records.h"

#include "history/checksum.h"
#include "history/damage.h"
#include "history/format1.h"
#include "history/media.h"

/* All that a load reads of a record. */
struct content {
    int64_t id;
    int64_t parent;
    int64_t turn;
    settle_str metadata;
    settle_str body;
    settle_str text;
};

static int64_t
checksum_of(const struct content *content)
{
    int64_t sum = CHECKSUM_OF(content->id, content->parent, content->turn);

    return checksum_add(checksum_add(checksum_add(sum, content->metadata), content->body),
                        content->text);
}

struct load {
    settle_history *history;
    const char *conversation;
    struct place place; /* That of the next record, on the way to the root. */
    struct chain *chain;
    struct buf wanted_media;
};

static enum verdict
decode(struct load *load, const struct content *content, int64_t checksum, settle_message **out)
{
    struct arena *pool = &load->chain->pool;
    enum verdict verdict;

    if (!place_is_possible((struct place){content->parent, load->place.depth - 1}))
        return VERDICT_DAMAGED;
    if (store_is_format1(load->history))
        return format1_decode_record(content->body, pool, out);
    if (checksum != checksum_of(content))
        return VERDICT_DAMAGED;
    verdict = record_decode(content->body, content->text, pool, &load->wanted_media, out);
    if (verdict == VERDICT_SOUND && content->metadata.size > 0)
        (*out)->metadata = arena_copy(pool, content->metadata);
    return pool->failed ? VERDICT_NO_MEMORY : verdict;
}

static settle_status
take_record(const struct value *row, void *context)
{
    struct load *load = context;
    struct content content = {row[0].number, row[1].number, row[2].number,
                              row[4].bytes,  row[5].bytes,  row[6].bytes};
    settle_message *record;
    enum verdict verdict;

    if (content.id != load->place.id || load->place.depth == 0)
        return SETTLE_OK; /* It is not on this path. A gap shows when the place fails to move. */
    verdict = decode(load, &content, row[3].number, &record);
    if (verdict != VERDICT_SOUND)
        return damage_report_record(load->history, load->conversation, verdict, load->place.depth,
                                    content.id, content.turn);
    record->id = content.id;
    record->depth = load->place.depth;
    record->turn = content.turn;
    load->place = (struct place){content.parent, record->depth - 1};
    return chain_add(load->chain, record);
}

static void
reverse(struct chain *chain)
{
    for (size_t i = 0; i < chain->count / 2; i++) {
        settle_message *record = chain->records[i];

        chain->records[i] = chain->records[chain->count - 1 - i];
        chain->records[chain->count - 1 - i] = record;
    }
}

void
records_load(settle_history *history, const struct path *path, int64_t from_depth,
             struct chain *chain)
{
    struct load load = {history, path->conversation, path->last, chain, {0}};

    from_depth = MAX(from_depth, 1);
    chain->pool.is_bulk = true;
    while (store_is_sound(history) && load.place.depth >= from_depth) {
        struct place from = load.place;

        store_query(history,
                    store_is_format1(history)
                        ? FORMAT1_LOAD_RECORDS
                        : "SELECT id, parent, turn, checksum, metadata, body, text"
                          " FROM settle_records WHERE id BETWEEN $1 AND $2 ORDER BY id DESC",
                    VALUES(NUMBER(place_run(from) + from_depth), NUMBER(from.id)), take_record,
                    &load);
        if (store_wait(history) && load.place.depth == from.depth)
            damage_report_record(history, path->conversation, VERDICT_DAMAGED, from.depth, from.id,
                                 0);
    }
    reverse(chain);
    media_load(history, path->conversation, &load.wanted_media, &chain->pool);
    buf_fini(&load.wanted_media);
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
    struct content content = {.id = link->path.last.id,
                              .parent = link->parent,
                              .turn = link->turn,
                              .metadata = record->metadata};

    record_encode(writer, record, store_media, &(struct media_user){history, content.id});
    store_check(history, field_writer_status(writer));
    content.body = buf_str(&writer->body);
    content.text = writer->text;
    store_run(
        history,
        "INSERT INTO settle_records (" LINK_COLUMNS ", token, checksum, time_ms, role, model,"
        " stop, input_tokens, output_tokens, metadata, body, text)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULLIF($10, 0), $11, NULLIF($12, 0), $13,"
        " NULLIF($14, ''), NULLIF($15, ''), NULLIF($16, -1), NULLIF($17, -1),"
        " NULLIF($18, ''), $19, $20)",
        VALUES(LINK_VALUES(*link), NUMBER(token), NUMBER(checksum_of(&content)),
               NUMBER(record->time_ms), TEXT(str_of(settle_role_name(record->role))),
               store_label(record->origin.model), TEXT(str_of(settle_stop_name(record->stop))),
               NUMBER(record->usage.input), NUMBER(record->usage.output), TEXT(content.metadata),
               BYTES(content.body), BYTES(content.text)));
}

void
records_insert_damaged(settle_history *history, const struct link *link, int64_t token,
                       settle_str body)
{
    store_run(history,
              "INSERT INTO settle_records (" LINK_COLUMNS ", token, body)"
              " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULLIF($10, 0), $11)",
              VALUES(LINK_VALUES(*link), NUMBER(token), BYTES(body)));
}
