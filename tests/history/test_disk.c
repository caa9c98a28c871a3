/* A disk that counts, fails and fills up, through a shim over SQLite's own file layer. */
#include "history/old_store.h"
#include "history/together.h"

#include <sqlite3.h>
#include <unistd.h>

static struct disk {
    int steps; /* writes and syncs so far */
    int syncs;
    int fails_at; /* from 1; 0 for never */
    bool stays_bad;
    bool is_full; /* only writes fail, and they say why */
} disk;

static sqlite3_vfs *real_vfs;
static sqlite3_io_methods real_methods;

static bool
step_fails(void)
{
    disk.steps++;
    return disk.fails_at > 0 &&
           (disk.stays_bad ? disk.steps >= disk.fails_at : disk.steps == disk.fails_at);
}

static int
write_or_fail(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    if (step_fails())
        return disk.is_full ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    return real_methods.xWrite(file, bytes, size, offset);
}

/* No test here loses power, so a sync need only be counted. */
static int
sync_or_fail(sqlite3_file *file, int flags)
{
    (void)file, (void)flags;
    disk.syncs++;
    return !disk.is_full && step_fails() ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int
open_with_shim(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *out_flags)
{
    static sqlite3_io_methods shims[2]; /* a database's own file has other locks than its logs */
    sqlite3_io_methods *shim = &shims[(flags & SQLITE_OPEN_MAIN_DB) != 0];
    int code = real_vfs->xOpen(real_vfs, name, file, flags, out_flags);

    (void)vfs;
    if (code == SQLITE_OK) {
        *shim = real_methods = *file->pMethods;
        shim->xWrite = write_or_fail;
        shim->xSync = sync_or_fail;
        file->pMethods = shim;
    }
    return code;
}

static void
install_shim(void)
{
    static sqlite3_vfs shim;

    real_vfs = sqlite3_vfs_find(NULL);
    shim = *real_vfs;
    shim.zName = "shim";
    shim.xOpen = open_with_shim;
    cr_assert_eq(sqlite3_vfs_register(&shim, true), SQLITE_OK);
}

TestSuite(disk, .init = install_shim);

Test(disk, is_synced_once_a_write_and_never_for_a_read)
{
    settle_history *history = open_store();
    struct history_attempt attempt = attempt_of(1, NULL), *attempts = &attempt;
    struct history_write write = {.conversation = "b", .attempts = &attempts, .attempt_count = 1};

    say(history, "a", "u:the_log_is_made a:1");
    disk.syncs = 0;
    ASSERT_OK(commit_script(history, &write, "s:rules u:one h:1 g:on a:1+x+y"));
    cr_assert_eq(disk.syncs, 1);
    ASSERT_OK(add_result(history, "b", "x", "ok"));
    cr_assert_eq(disk.syncs, 2);
    ASSERT_OK(settle_history_fork(history, "b", 1, "c"));
    ASSERT_TEXT(loaded(history, "c", HISTORY_TAIL), "a:1+x+y r:x=ok");
    cr_assert_eq(disk.syncs, 3);
    settle_history_close(history);
}

Test(disk, is_synced_once_for_a_batch_with_conflicts_in_it)
{
    settle_history *history = open_store();
    struct member members[40];

    say(history, "a", "u:the_log_is_made a:1");
    for (size_t i = 0; i < COUNT_OF(members); i++)
        members[i] = MEMBER(i % 3 == 1 ? "a" : text_of("%zu", i), "u:one a:1");
    disk.syncs = 0;
    commit_together(history, members, COUNT_OF(members));
    cr_assert_eq(disk.syncs, 1);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        ASSERT_STATUS(members[i].status, i % 3 == 1 ? SETTLE_ERR_CONFLICT : SETTLE_OK);
    settle_history_close(history);
}

/* Has a batch meet a bad disk, and says whether it did. What failed is then committed again. */
static bool
batch_survives(struct disk plan)
{
    struct member members[] = {MEMBER("a", "u:one a:1"),
                               MEMBER("b", text_of("u:two a:%s+x", repeated("long", 2000))),
                               MEMBER("c", "i:three a:3")};
    settle_history *history = open_store();
    bool has_failed;

    disk = plan;
    commit_together(history, members, COUNT_OF(members));
    has_failed = disk.steps >= plan.fails_at;
    settle_history_close(history);
    disk = (struct disk){0};
    history = open_store();
    for (struct member *member = members; member < members + COUNT_OF(members); member++) {
        cr_assert(member->status == SETTLE_OK || plan.stays_bad, "%s", member->error);
        if (member->status != SETTLE_OK) {
            assert_has(member->error, plan.is_full ? "full" : "I/O error");
            ASSERT_OK(commit_script(history, &member->write, member->script));
        }
        ASSERT_HOLDS(history, member->write.conversation, member->script);
    }
    settle_history_close(history);
    cr_assert_eq(unlink(place_location()), 0);
    return has_failed;
}

Test(disk, may_fail_or_fill_up_at_any_step_of_a_batch)
{
    static const struct disk plans[] = {
        {.stays_bad = false}, {.stays_bad = true}, {.stays_bad = true, .is_full = true}};

    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        struct disk plan = plans[i];

        for (plan.fails_at = 1; batch_survives(plan);)
            plan.fails_at++;
        cr_assert_gt(plan.fails_at, 20);
    }
}

/* Makes a store, commits twice and closes it. Then, on a sound disk, the turns that failed redo. */
static bool
survives(struct disk plan)
{
    const char *turns[] = {"u:one a:1", text_of("u:two a:%s+x", repeated("long", 2000))};
    const char *after[] = {"", turns[0], text_of("%s %s", turns[0], turns[1])};
    struct history_write writes[] = {{.conversation = "a"}, {.conversation = "a"}};
    settle_history *history;
    settle_status status;
    const char *stored;
    size_t done = 0;
    bool has_failed;

    disk = plan;
    status = settle_history_open(&history, place_location(), SETTLE_HISTORY_CREATE);
    while (status == SETTLE_OK && done < COUNT_OF(turns)) {
        writes[done].base.head = head_of(history, "a");
        status = commit_script(history, &writes[done], turns[done]);
        done += status == SETTLE_OK;
    }
    if (status != SETTLE_OK)
        ASSERT_REFUSED(history, status, SETTLE_ERR_STORE, plan.is_full ? "full" : "I/O error");
    settle_history_close(history);
    has_failed = disk.steps >= plan.fails_at;

    disk = (struct disk){0};
    history = open_store();
    stored = loaded(history, "a", HISTORY_ALL);
    /* A commit whose sync failed may have reached the disk all the same. */
    cr_assert(strcmp(stored, after[done]) == 0 ||
                  (done < COUNT_OF(turns) && strcmp(stored, after[done + 1]) == 0),
              "step %d left \"%.100s\"", plan.fails_at, stored);
    for (; done < COUNT_OF(turns); done++) {
        writes[done].base.head = head_of(history, "a");
        ASSERT_OK(commit_script(history, &writes[done], turns[done]));
    }
    ASSERT_HOLDS(history, "a", after[done]);
    settle_history_close(history);
    cr_assert_eq(place_sql("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    cr_assert_eq(unlink(place_location()), 0);
    return has_failed;
}

static void
fail_each_step(struct disk plan)
{
    for (plan.fails_at = 1; survives(plan);)
        plan.fails_at++;
    cr_assert_gt(plan.fails_at, 30);
}

Test(disk, may_fail_once_at_any_step)
{
    fail_each_step((struct disk){0});
}

Test(disk, may_fail_for_good_at_any_step)
{
    fail_each_step((struct disk){.stays_bad = true});
}

Test(disk, may_fill_up_at_any_step)
{
    fail_each_step((struct disk){.stays_bad = true, .is_full = true});
}

Test(disk, that_has_room_again_takes_the_same_write)
{
    settle_history *history = open_store();
    struct history_write write = {.conversation = "a"};

    disk = (struct disk){.fails_at = 1, .stays_bad = true, .is_full = true};
    ASSERT_REFUSED(history, commit_script(history, &write, "u:one a:1+x"), SETTLE_ERR_STORE,
                   "full");
    ASSERT_HOLDS(history, "a", "");
    disk = (struct disk){0};
    ASSERT_OK(commit_script(history, &write, "u:one a:1+x"));
    ASSERT_HOLDS(history, "a", "u:one a:1+x");
    settle_history_close(history);
}

/* Has the first write to a store of format 1 meet a bad disk, and says whether it did. */
static bool
survives_migration(struct disk plan, settle_str old_file)
{
    settle_history *history = open_at(scratch_file("history.db", old_file));
    settle_status status;
    bool has_failed;

    disk = plan;
    status = try_say(history, "new", "u:one");
    has_failed = disk.steps >= plan.fails_at;
    if (status != SETTLE_OK)
        ASSERT_REFUSED(history, status, SETTLE_ERR_STORE, plan.is_full ? "full" : "I/O error");
    cr_assert(status != SETTLE_OK || place_is_migrated());
    assert_holds_old_store(history);

    disk = (struct disk){0};
    say(history, "newer", "u:two");
    assert_holds_old_store(history);
    settle_history_close(history);
    cr_assert_eq(place_sql("SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    return has_failed;
}

Test(disk, may_fill_up_or_fail_at_any_step_of_a_migration)
{
    settle_str old_file = (make_old_store(0), read_file(place_location()));

    for (int is_full = 0; is_full < 2; is_full++) {
        struct disk plan = {.fails_at = 1, .stays_bad = is_full, .is_full = is_full};

        while (survives_migration(plan, old_file))
            plan.fails_at++;
        cr_assert_gt(plan.fails_at, 30);
    }
}
