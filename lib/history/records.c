#include "history/records.h"

#include "history/calls.h"
#include "history/codec.h"

/* The records that conversation $1 wrote, up to id $2. */
#define IN_RUN "id > $1 AND id <= $2 AND id - depth = $1"

/* A record on the way to the root. Past the root, both are 0. */
struct place {
    int64_t id;
    int64_t depth;
};

static int64_t
writer_of(struct place place)
{
    return place.id - place.depth;
}

static bool
is_sound(struct place place)
{
    if (place.id == 0)
        return place.depth == 0;
    return place.depth > 0 && place.depth < place.id && place.id < INT64_MAX - NUMBER_MAX;
}

static settle_status
move_to_parent(struct place *place, int64_t parent, int64_t child_depth)
{
    if (child_depth < 1 || child_depth > place->depth)
        return SETTLE_ERR_STORE;
    *place = (struct place){parent, child_depth - 1};
    return is_sound(*place) ? SETTLE_OK : SETTLE_ERR_STORE;
}

/* Waits for a query that has to move `place` up from `depth`. */
static bool
has_moved(settle_history *history, const struct place *place, int64_t depth)
{
    if (store_wait(history) && place->depth == depth)
        store_check(history, SETTLE_ERR_STORE);
    return store_is_sound(history);
}

settle_status
tip_from_row(const struct value *row, void *context)
{
    struct tip *tip = context;

    *tip = (struct tip){row[0].number, row[1].number, row[2].number,
                        row[3].number, row[4].number, row[5].number};
    if (!is_sound((struct place){tip->id, tip->depth}) || tip->answers < 0 ||
        MAX(tip->answers, MAX(tip->needed_from, tip->tail_from)) > tip->depth)
        return SETTLE_ERR_STORE;
    return SETTLE_OK;
}

struct tip
records_find(settle_history *history, int64_t id)
{
    struct tip tip = {0};

    store_query(history, "SELECT family, id, " TIP_COLUMNS " FROM settle_records WHERE id = $1",
                VALUES(NUMBER(id)), tip_from_row, &tip);
    store_wait(history);
    return tip;
}

struct search {
    struct place place;
    int64_t turns;
    int64_t found;
};

static settle_status
take_candidate(const struct value *row, void *context)
{
    struct search *search = context;

    if (row[3].number <= search->turns)
        search->found = row[0].number;
    return move_to_parent(&search->place, row[1].number, row[2].number);
}

struct tip
records_find_turn(settle_history *history, const struct tip *tip, int64_t turns)
{
    struct search search = {{tip->id, tip->depth}, turns, 0};

    while (search.found == 0 && search.place.id != 0) {
        struct place from = search.place;

        /* The newest record of a run that is early enough, or else its first. */
        store_query(history,
                    "SELECT id, parent, depth, turn FROM settle_records WHERE " IN_RUN
                    " AND (turn <= $3 OR parent <> id - 1) ORDER BY id DESC LIMIT 1",
                    VALUES(NUMBER(writer_of(from)), NUMBER(from.id), NUMBER(turns)), take_candidate,
                    &search);
        if (!has_moved(history, &search.place, from.depth))
            break;
    }
    return records_find(history, search.found);
}

struct load {
    struct place place;
    struct chain *chain;
};

static settle_status
take_record(const struct value *row, void *context)
{
    struct load *load = context;
    settle_message *record;
    settle_status status;

    if (row[0].number != load->place.id)
        return SETTLE_OK; /* not on this path; a gap shows when the place fails to move */
    status = codec_decode_message(row[3].bytes, &load->chain->pool, &record);
    if (status != SETTLE_OK)
        return status;
    record->depth = load->place.depth;
    record->turn = row[2].number;
    status = chain_add(load->chain, record);
    if (status != SETTLE_OK)
        return status;
    return move_to_parent(&load->place, row[1].number, load->place.depth);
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
records_load(settle_history *history, const struct tip *tip, enum history_extent extent,
             struct chain *chain)
{
    const int64_t starts[] = {
        [HISTORY_ALL] = 1, [HISTORY_NEEDED] = tip->needed_from, [HISTORY_TAIL] = tip->tail_from};
    int64_t start = MAX(starts[extent], 1);
    struct load load = {{tip->id, tip->depth}, chain};

    chain->pool.is_bulk = true;
    while (store_is_sound(history) && load.place.depth >= start) {
        struct place from = load.place;

        store_query(history,
                    "SELECT id, parent, turn, body FROM settle_records"
                    " WHERE id BETWEEN $1 AND $2 ORDER BY id DESC",
                    VALUES(NUMBER(writer_of(from) + start), NUMBER(from.id)), take_record, &load);
        has_moved(history, &load.place, from.depth);
    }
    reverse(chain);
}

/* A result that was handed in belongs to the turn of its call. */
static int64_t
turn_of(const settle_message *record, const struct tip *parent)
{
    bool is_result = record->role == SETTLE_ROLE_TOOL && !(record->flags & MESSAGE_SYNTHETIC);

    return parent->answers + !is_result;
}

static struct tip
extend(struct tip tip, int64_t writer, const settle_message *record)
{
    tip.depth++;
    tip.id = writer + tip.depth;
    if (record->role == SETTLE_ROLE_ASSISTANT && !(record->flags & MESSAGE_HELD))
        tip.answers++;
    if (record->role == SETTLE_ROLE_ASSISTANT || record->role == SETTLE_ROLE_USER)
        tip.tail_from = tip.depth;
    if (record->role == SETTLE_ROLE_COMPACTION && record->compaction->kept_from > 0)
        tip.needed_from = MIN(record->compaction->kept_from, tip.depth);
    return tip;
}

void
records_append(settle_history *history, struct tip *tip, int64_t writer,
               const struct history_write *write)
{
    struct buf body = {0};

    calls_claim(history, tip->family, writer + tip->depth + 1, write->records, write->record_count);
    for (size_t i = 0; store_is_sound(history) && i < write->record_count; i++) {
        const settle_message *record = write->records[i];
        struct tip next = extend(*tip, writer, record);
        int64_t token = i + 1 == write->record_count ? write->token : 0;

        codec_encode_message(&body, record);
        store_check(history, buf_status(&body));
        store_run(history,
                  "INSERT INTO settle_records (id, parent, family, turn, " TIP_COLUMNS
                  ", token, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, NULLIF($9, 0), $10)",
                  VALUES(NUMBER(next.id), NUMBER(tip->id), NUMBER(next.family),
                         NUMBER(turn_of(record, tip)), NUMBER(next.depth), NUMBER(next.answers),
                         NUMBER(next.needed_from), NUMBER(next.tail_from), NUMBER(token),
                         BYTES(buf_str(&body))));
        *tip = next;
    }
    buf_fini(&body);
}

/*
 * The last record of a run, up to `top`, that is another's parent or a conversation's head; or 0.
 * It is one statement, so that a commit which turns a head into a parent is seen as one of the two.
 */
static int64_t
last_reached(settle_history *history, int64_t family, struct place top)
{
    int64_t reached = 0;

    store_query(history,
                "SELECT max(reached) FROM ("
                " SELECT parent AS reached FROM settle_records WHERE id = $2 + 1 AND parent = $2"
                " UNION ALL SELECT parent FROM settle_records"
                "  WHERE parent > $1 AND parent <= $2 AND parent <> id - 1"
                " UNION ALL SELECT head FROM settle_conversations"
                "  WHERE family = $3 AND head > $1 AND head <= $2) AS reaches",
                VALUES(NUMBER(writer_of(top)), NUMBER(top.id), NUMBER(family)), store_take_number,
                &reached);
    store_wait(history);
    return reached;
}

static settle_status
take_parent(const struct value *row, void *place)
{
    return move_to_parent(place, row[0].number, row[1].number);
}

void
records_prune(settle_history *history, const struct tip *tip)
{
    struct place place = {tip->id, tip->depth};
    int64_t reached = 0;

    while (store_is_sound(history) && reached == 0 && place.id != 0) {
        struct place top = place;

        store_query(history,
                    "SELECT parent, depth FROM settle_records WHERE " IN_RUN " ORDER BY id LIMIT 1",
                    VALUES(NUMBER(writer_of(top)), NUMBER(top.id)), take_parent, &place);
        reached = last_reached(history, tip->family, top);
        calls_release(history, tip->family, MAX(reached, writer_of(top)) + 1, top.id);
        store_run(history, "DELETE FROM settle_records WHERE " IN_RUN " AND id > $3",
                  VALUES(NUMBER(writer_of(top)), NUMBER(top.id), NUMBER(reached)));
        has_moved(history, &place, top.depth);
    }
}
