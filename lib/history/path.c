#include "history/path.h"

#include "history/checksum.h"
#include "history/damage.h"
#include "history/format1.h"

bool
place_is_possible(struct place place)
{
    if (place.id == 0)
        return place.depth == 0;
    return place.depth > 0 && place.depth <= NUMBER_MAX && place.depth < place.id &&
           place.id < INT64_MAX - NUMBER_MAX;
}

bool
path_from_row(const struct value *row, const char *conversation, struct path *out)
{
    *out = (struct path){.conversation = conversation,
                         .family = row[1].number,
                         .last = {row[0].number, row[2].number},
                         .answers = row[3].number,
                         .needed_from = row[4].number,
                         .tail_from = row[5].number};
    return place_is_possible(out->last) &&
           MIN(out->answers, MIN(out->needed_from, out->tail_from)) >= 0 &&
           MAX(out->answers, MAX(out->needed_from, out->tail_from)) <= out->last.depth;
}

static struct place
parent_of(const struct link *link)
{
    return (struct place){link->parent, link->path.last.depth - 1};
}

bool
link_from_row(const struct value *row, const char *conversation, struct link *out)
{
    out->parent = row[PATH_VALUE_COUNT].number;
    out->turn = row[PATH_VALUE_COUNT + 1].number;
    return path_from_row(row, conversation, &out->path) && place_is_possible(parent_of(out));
}

int64_t
link_checksum(const struct link *link)
{
    return CHECKSUM_OF(PATH_NUMBERS(link->path), link->parent, link->turn);
}

struct link
link_after(const struct path *path, int64_t run, const settle_message *record)
{
    /* A result that was handed in belongs to the turn of its call. */
    bool is_result = record->role == SETTLE_ROLE_TOOL && !(record->flags & MESSAGE_SYNTHETIC);
    struct link link = {*path, path->last.id, path->answers + !is_result};
    int64_t depth = path->last.depth + 1;

    link.path.last = (struct place){run + depth, depth};
    if (record->role == SETTLE_ROLE_ASSISTANT &&
        !(record->flags & (MESSAGE_HELD | MESSAGE_CORRECTED)))
        link.path.answers++;
    if (record->role == SETTLE_ROLE_ASSISTANT || record->role == SETTLE_ROLE_USER)
        link.path.tail_from = depth;
    if (record->role == SETTLE_ROLE_COMPACTION && record->compaction->kept_from > 0 &&
        !record->compaction->binds_origin)
        link.path.needed_from = MIN(record->compaction->kept_from, depth);
    return link;
}

struct finding {
    const char *conversation;
    bool has_checksum;
    struct link *link;
    enum link_state state;
};

static settle_status
take_link(const struct value *row, void *context)
{
    struct finding *finding = context;
    bool is_sound = link_from_row(row, finding->conversation, finding->link) &&
                    (!finding->has_checksum ||
                     row[LINK_VALUE_COUNT - 1].number == link_checksum(finding->link));

    finding->state = is_sound ? LINK_SOUND : LINK_DAMAGED;
    return SETTLE_OK;
}

enum link_state
link_find(settle_history *history, const char *conversation, int64_t id, struct link *out)
{
    struct finding finding = {conversation, !store_is_format1(history), out, LINK_MISSING};

    store_query(history,
                store_is_format1(history) ? FORMAT1_FIND_LINK
                                          : "SELECT " LINK_COLUMNS
                                            " FROM settle_records WHERE id = $1",
                VALUES(NUMBER(id)), take_link, &finding);
    return store_wait(history) ? finding.state : LINK_MISSING;
}

static settle_status
take_run(const struct value *row, void *run)
{
    *(struct run *)run = (struct run){row[0].number, {row[1].number, row[2].number - 1}};
    return SETTLE_OK;
}

struct run
run_find(settle_history *history, struct place last)
{
    struct run run = {0};

    store_query(history, "SELECT id, parent, depth" PATH_IN_RUN " ORDER BY id LIMIT 1",
                VALUES(NUMBER(place_run(last)), NUMBER(place_run(last) + 1), NUMBER(last.id)),
                take_run, &run);
    store_wait(history);
    return run;
}

static void
report_damage(settle_history *history, const struct path *path, struct place place)
{
    damage_report_record(history, path->conversation, VERDICT_DAMAGED, place.depth, place.id, 0);
}

/* As run_find(), but it fails the transaction unless the run leads somewhere. */
static struct run
require_run(settle_history *history, const struct path *path, struct place last)
{
    struct run run = run_find(history, last);

    if (run.first_id == 0)
        report_damage(history, path, last);
    else if (!place_is_possible(run.parent))
        report_damage(history, path, (struct place){run.first_id, run.parent.depth + 1});
    return run;
}

bool
path_has(settle_history *history, const struct path *path, struct place place)
{
    struct place top = path->last;

    while (store_is_sound(history) && top.depth > place.depth && place_run(top) != place_run(place))
        top = require_run(history, path, top).parent;
    return store_is_sound(history) && top.depth >= place.depth &&
           place_run(top) == place_run(place);
}

struct search {
    settle_history *history;
    const struct path *path;
    int64_t most_answers;
    enum on_damage on_damage;
};

/* Finds the last sound link of a run that lies after `floor_id`, and no later than `place`. */
static bool
find_sound(const struct search *search, struct place place, int64_t floor_id, struct link *out)
{
    for (; store_is_sound(search->history) && place.id > floor_id; place.id--, place.depth--) {
        if (link_find(search->history, search->path->conversation, place.id, out) == LINK_SOUND &&
            out->path.last.depth == place.depth)
            return true;
        if (search->on_damage == DAMAGE_FAILS)
            report_damage(search->history, search->path, place);
    }
    return false;
}

/* Halves the ids from `first_id` to `last`, and says whether any has few enough answers. */
static bool
bisect(const struct search *search, int64_t first_id, struct place last, struct link *out)
{
    int64_t low = first_id - 1, high = last.id;
    bool has_found = false;

    while (low < high && store_is_sound(search->history)) {
        int64_t middle = high - (high - low) / 2;
        struct link link;

        if (!find_sound(search, (struct place){middle, middle - place_run(last)}, low, &link)) {
            low = middle;
        } else if (link.path.answers > search->most_answers) {
            high = link.path.last.id - 1;
        } else {
            *out = link;
            has_found = true;
            low = middle;
        }
    }
    return has_found;
}

/* The last link at or above `top` that has few enough answers, or else an empty one. */
static struct link
search_from(const struct search *search, struct place top)
{
    struct link link;

    while (store_is_sound(search->history) && top.id != 0) {
        struct run run;
        bool is_too_far =
            top.id == search->path->last.id && search->path->answers > search->most_answers;

        if (!is_too_far && find_sound(search, top, top.id - 1, &link) &&
            link.path.answers <= search->most_answers)
            return link;
        run = require_run(search->history, search->path, top);
        if (bisect(search, run.first_id, (struct place){top.id - 1, top.depth - 1}, &link))
            return link;
        top = run.parent;
    }
    return (struct link){
        .path = {.conversation = search->path->conversation, .family = search->path->family}};
}

struct path
path_through_answers(settle_history *history, const struct path *path, int64_t answers)
{
    return search_from(&(struct search){history, path, answers, DAMAGE_FAILS}, path->last).path;
}

struct path
path_through_turn(settle_history *history, const struct path *path, int64_t turns,
                  enum on_damage on_damage)
{
    struct search search = {history, path, turns, on_damage};
    struct link link = search_from(&search, turns > 0 ? path->last : (struct place){0});

    /* What follows the last answer may belong to the next turn. */
    while (link.path.last.id != 0 && link.turn > turns)
        link = search_from(&search, parent_of(&link));
    return link.path;
}
