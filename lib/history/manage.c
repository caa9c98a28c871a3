/*
 * Forking, rewinding, renaming and deleting conversations.
 *
 * A commit may land unheard, and its work is then tried again. So each remembers a number by which
 * it knows that it is done.
 */
#include "history/damage.h"
#include "history/journal.h"
#include "history/metadata.h"
#include "history/prune.h"
#include "history/recent.h"
#include "history/transaction.h"

#include <inttypes.h>

/* The part of a path that a fork or a rewind keeps. */
static struct path
first_turns(settle_history *history, const struct path *path, int64_t turns,
            enum on_damage on_damage)
{
    struct path kept;

    if (turns == SETTLE_ALL_TURNS)
        return *path;
    if (turns < 0)
        history_fail(history, SETTLE_ERR_USAGE, "%" PRId64 " turns cannot be kept", turns);
    else if (turns > path->answers)
        history_fail(history, SETTLE_ERR_NOT_FOUND,
                     "conversation \"%s\" has no turn %" PRId64 "; it has %" PRId64,
                     path->conversation, turns, path->answers);
    kept = path_through_turn(history, path, turns, on_damage);
    if (kept.answers != turns)
        damage_report(history, path->conversation, VERDICT_DAMAGED, "turn %" PRId64,
                      kept.answers + 1);
    return kept;
}

struct fork {
    const char *source;
    int64_t turns;
    const char *name;
    int64_t id;
};

static void
make_fork(settle_history *history, void *context)
{
    struct fork *fork = context;
    struct conversation source, branch;
    struct path kept;

    if (fork->id == 0)
        fork->id = store_random(history);
    conversation_lock(history, fork->name);
    conversation_lock_forks(history);
    if (!conversation_find(history, fork->name, &branch) || branch.id == fork->id ||
        !conversation_find(history, fork->source, &source) ||
        !conversation_must_exist(history, &source) || !conversation_must_be_new(history, &branch))
        return;
    kept = first_turns(history, &source.path, fork->turns, DAMAGE_FAILS);
    conversation_start(&branch, fork->id);
    conversation_move(&branch, &kept);
    conversation_save(history, &branch);
    metadata_copy(history, fork->name, source.path.family, source.id);
}

settle_status
settle_history_fork(settle_history *history, const char *conversation, int64_t turns,
                    const char *name)
{
    return transaction_run(history, STORE_WRITE, make_fork,
                           &(struct fork){conversation, turns, name, 0});
}

/*
 * Locks and reads a conversation that is about to lose records. If its row is damaged, it takes the
 * path from the head's own link, and with none gives up its records rather than risk another's.
 */
static bool
find_for_pruning(settle_history *history, const char *name, struct conversation *out)
{
    struct link head;

    conversation_lock(history, name);
    conversation_lock_forks(history);
    if (conversation_inspect(history, name, out) && out->state == CONVERSATION_DAMAGED)
        out->path = link_find(history, name, out->path.last.id, &head) == LINK_SOUND
                        ? head.path
                        : (struct path){.conversation = name};
    return store_is_sound(history);
}

/* What was deleted must not stay behind in the log. */
static settle_status
run_and_scrub(settle_history *history, work_fn *work, void *context)
{
    if (transaction_run(history, STORE_WRITE, work, context) == SETTLE_OK)
        store_scrub(history);
    return store_status(history);
}

struct rewind {
    const char *name;
    int64_t turns;
    int64_t run; /* A new one, so that no id is used again. */
};

static void
make_rewind(settle_history *history, void *context)
{
    struct rewind *rewind = context;
    struct conversation conversation;
    struct path whole, kept;

    if (rewind->run == 0)
        rewind->run = store_random(history);
    if (!find_for_pruning(history, rewind->name, &conversation) ||
        conversation.run == rewind->run || !conversation_must_exist(history, &conversation))
        return;
    whole = conversation.path;
    if (whole.last.id == 0 && rewind->turns != 0 &&
        !conversation_must_be_sound(history, &conversation))
        return;
    kept = first_turns(history, &whole, rewind->turns, DAMAGE_IS_PASSED);
    if (conversation.state == CONVERSATION_STORED && kept.last.id == whole.last.id)
        return;
    conversation.run = rewind->run;
    conversation_move(&conversation, &kept);
    conversation_replace(history, rewind->name, &conversation);
    prune(history, &whole);
    recent_forget(history, conversation.id);
}

settle_status
settle_history_rewind(settle_history *history, const char *conversation, int64_t turns)
{
    return run_and_scrub(history, make_rewind, &(struct rewind){conversation, turns, 0});
}

struct renaming {
    const char *old_name;
    const char *new_name;
    int64_t id;
};

static void
make_renaming(settle_history *history, void *context)
{
    struct renaming *renaming = context;
    const char *names[] = {renaming->old_name, renaming->new_name};
    size_t first = strcmp(names[0], names[1]) > 0;
    struct conversation conversation, holder;

    /* All take their two names in one order, so no two renamings wait for each other. */
    conversation_lock(history, names[first]);
    conversation_lock(history, names[1 - first]);
    conversation_lock_forks(history);
    if (!conversation_find(history, renaming->new_name, &holder) ||
        (renaming->id != 0 && holder.id == renaming->id) ||
        !conversation_find(history, renaming->old_name, &conversation) ||
        !conversation_must_exist(history, &conversation) ||
        !conversation_must_be_new(history, &holder))
        return;
    renaming->id = conversation.id;
    conversation.name = renaming->new_name;
    conversation_replace(history, renaming->old_name, &conversation);
}

settle_status
settle_history_rename(settle_history *history, const char *conversation, const char *name)
{
    return transaction_run(history, STORE_WRITE, make_renaming,
                           &(struct renaming){conversation, name, 0});
}

struct deletion {
    const char *name;
    int64_t id;
};

static void
make_deletion(settle_history *history, void *context)
{
    struct deletion *deletion = context;
    struct conversation conversation;

    if (!find_for_pruning(history, deletion->name, &conversation) ||
        (deletion->id != 0 && deletion->id != conversation.id) ||
        !conversation_must_exist(history, &conversation))
        return;
    deletion->id = conversation.id;
    store_run(history, "DELETE FROM settle_conversations WHERE name = $1",
              VALUES(TEXT(str_of(deletion->name))));
    journal_delete(history, &conversation);
    prune(history, &conversation.path);
    recent_forget(history, conversation.id);
}

settle_status
settle_history_delete(settle_history *history, const char *conversation)
{
    return run_and_scrub(history, make_deletion, &(struct deletion){conversation, 0});
}
