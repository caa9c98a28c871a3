/* The container in which Claude has run code. Tools that are bound to it need it back. */
#include "base/date.h"
#include "plan/internal.h"
#include "json/write.h"

/* Whether a time such as 2027-01-02T03:04:05Z is known to lie before a Unix time. */
static bool
has_passed(settle_str time, int64_t unix_ms)
{
    int fields[6];

    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        int64_t number;

        time = str_after(time, i > 0);
        number = str_take_number(&time);
        if (number < 0 || number > 9999)
            return false;
        fields[i] = (int)number;
    }
    return (str_ends(time, "Z") || str_ends(time, "+00:00")) &&
           date_to_seconds((struct date){fields[0], fields[1], fields[2], fields[3], fields[4],
                                         fields[5]}) < unix_ms / 1000;
}

/* A plan has no clock, but it is no earlier than the newest stored record. */
static int64_t
latest_time(const struct chain *chain)
{
    for (size_t i = chain->count; i-- > 0;)
        if (chain->records[i]->time_ms > 0)
            return chain->records[i]->time_ms;
    return 0;
}

bool
plan_container(struct plan *plan, const struct chain *chain, const settle_message *answer,
               const struct shaping *shaping)
{
    struct json_tape tape = {.max_depth = JSON_MAX_REQUEST_DEPTH};
    struct buf members = {0};
    struct json *root = NULL, *id = NULL;
    bool names_one;

    if (!str_has(answer->members, "\"container\"") || !target_is_at(plan->target, &answer->origin))
        return false;
    JSON_WRITE(&members, "{%m}", answer->members);
    if (!members.failed && json_parse(&tape, buf_str(&members), &root) == SETTLE_OK)
        id = json_find(root, "/container/id");
    else
        plan->arena.failed = true;
    names_one = json_has_text(id);
    if (names_one &&
        !shaping_covers(shaping, REPAIR_CONTAINER, (struct position){answer->depth, 0}) &&
        !has_passed(json_body(json_find(root, "/container/expires_at")), latest_time(chain)))
        plan->container = json_copy_decoded(&plan->arena, id);
    json_tape_fini(&tape);
    buf_fini(&members);
    return names_one;
}
