#include "history/prune.h"

#include "history/calls.h"
#include "history/media.h"

/*
 * The last record of a run, up to `top`, that is another's parent or on the way to a head; or 0. It
 * is one statement, so that a commit which turns a head into a parent is seen as one of the two.
 */
static int64_t
last_reached(settle_history *history, int64_t family, struct place top)
{
    int64_t reached = 0;

    store_query(history,
                "SELECT max(reached) FROM ("
                " SELECT parent AS reached FROM settle_records WHERE id = $2 + 1 AND parent = $2"
                " UNION ALL SELECT parent FROM settle_records"
                "  WHERE parent > $1 AND parent <= $2 AND parent <> id - 1 AND id - depth <> $1"
                " UNION ALL SELECT head FROM settle_conversations"
                "  WHERE family = $3 AND head - depth = $1) AS reaches",
                VALUES(NUMBER(place_run(top)), NUMBER(top.id), NUMBER(family)), store_take_number,
                &reached);
    store_wait(history);
    return MIN(reached, top.id);
}

static void
delete_records(settle_history *history, int64_t family, int64_t first_id, int64_t last_id)
{
    calls_release(history, family, first_id, last_id);
    store_run(history, "DELETE FROM settle_records WHERE id BETWEEN $1 AND $2",
              VALUES(NUMBER(first_id), NUMBER(last_id)));
    media_release(history, first_id, last_id);
}

/* A damaged parent could lead into another conversation's records, so the two must agree. */
static bool
leads_to_parent(settle_history *history, const struct path *path, struct run run)
{
    struct link parent;

    return run.parent.id != 0 &&
           link_find(history, path->conversation, run.parent.id, &parent) != LINK_MISSING &&
           parent.path.last.depth == run.parent.depth && parent.path.family == path->family;
}

void
prune(settle_history *history, const struct path *path)
{
    for (struct place top = path->last; top.id != 0;) {
        struct run run = run_find(history, top);
        int64_t reached = last_reached(history, path->family, top);

        if (run.first_id == 0 || reached == top.id)
            return;
        delete_records(history, path->family, MAX(reached + 1, run.first_id), top.id);
        if (reached != 0 || !leads_to_parent(history, path, run))
            return;
        top = run.parent;
    }
}
