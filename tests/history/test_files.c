/* A history's file: its privacy, its name, and the files that are refused. */
#include "history/old_store.h"
#include "history/workers.h"

#include <fcntl.h>
#include <glob.h>
#include <sqlite3.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static mode_t
mode_of(const char *path)
{
    struct stat file;

    cr_assert_eq(stat(path, &file), 0, "%s", path);
    return file.st_mode & 0777;
}

static size_t
count_files(void)
{
    glob_t found;
    size_t count = glob(scratch_path("*"), 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

static void
make_store(void)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1+x");
    settle_history_close(history);
}

static void
assert_refused(const char *location, settle_status status, const char *words)
{
    settle_history *history;

    ASSERT_REFUSED(history, settle_history_open(&history, location, SETTLE_HISTORY_CREATE), status,
                   words);
    assert_lacks(settle_history_error(history), "secret");
    settle_history_close(history);
}

static void
assert_refused_untouched(const char *words)
{
    const char *path = place_location(), *log = text_of("%s-wal", path);
    bool has_log = access(log, F_OK) == 0;
    settle_str before = read_file(path), log_before = has_log ? read_file(log) : STR("");
    size_t files = count_files();
    mode_t mode = mode_of(path);

    assert_refused(path, SETTLE_ERR_STORE, words);
    cr_assert(str_equal(read_file(path), before) && mode_of(path) == mode);
    cr_assert(!has_log || str_equal(read_file(log), log_before));
    cr_assert_eq(count_files(), files);
}

/* Leaves the effect in the log, as a crash would. */
static void
run_without_checkpoint(const char *sql)
{
    sqlite3 *db;

    cr_assert_eq(sqlite3_open(place_location(), &db), SQLITE_OK);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    cr_assert_eq(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

Test(files, are_private_and_marked)
{
    umask(0);
    for (int exists = 0; exists < 2; exists++) {
        settle_history *history;

        if (exists)
            cr_assert_eq(chmod(scratch_file("history.db", STR("")), 0666), 0);
        history = open_store();
        say(history, "a", "u:one a:1");
        cr_assert_eq(mode_of(place_location()), 0600);
        cr_assert_eq(mode_of(scratch_path("history.db-wal")), 0600);
        settle_history_close(history);
        cr_assert_eq(count_files(), 1);
        cr_assert_arr_eq(read_file(place_location()).data + 60, "\0\0\0\2\0\0\0\0SETL", 12);
    }
}

Test(files, have_plain_names)
{
    const char *names[] = {":memory:", "file:x?mode=memory", "a%20b#c",
                           "run=3",    "./host=h",           "caf\xc3\xa9 \xff"};

    cr_assert_eq(chdir(scratch_path("")), 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        settle_history *history = open_at(names[i]);

        say(history, "a", "u:one a:1");
        settle_history_close(history);
        cr_assert(str_starts(read_file(names[i]), "SQLite"));
    }
    cr_assert_eq(count_files(), COUNT_OF(names));
}

Test(files, are_not_needed)
{
    settle_history *first = open_at(NULL), *second = open_at(NULL);

    say(first, "a", "u:one a:1");
    ASSERT_HOLDS(first, "a", "u:one a:1");
    ASSERT_HOLDS(second, "a", "");
    ASSERT_OK(settle_history_delete(first, "a"));
    settle_history_close(first);
    settle_history_close(second);
}

Test(files, need_a_place)
{
    assert_refused("", SETTLE_ERR_USAGE, "empty");
    assert_refused(scratch_path(""), SETTLE_ERR_STORE, "not a regular file");
    assert_refused(scratch_path("no/such.db"), SETTLE_ERR_STORE, "No such file");
    assert_refused("postgresql+psycopg://u:secret@h/d", SETTLE_ERR_USAGE, "postgresql://");
    assert_refused("host=h password=secret", SETTLE_ERR_USAGE, "keywords");
    assert_refused(" keepalives = 1 password = 'secret/a'", SETTLE_ERR_USAGE, "keywords");
    assert_refused("Server=h;Password=secret", SETTLE_ERR_USAGE, "keywords");
#ifndef SETTLE_HAVE_POSTGRESQL
    assert_refused("postgres://u:secret@h/d", SETTLE_ERR_UNSUPPORTED, "PostgreSQL");
#endif
}

Test(files, that_are_foreign_are_left_alone)
{
    scratch_file("history.db", STR("x"));
    assert_refused_untouched("not a settle history");
    scratch_file("history.db", str_of(repeated("[{\"role\": \"user\"}]\n", 500)));
    assert_refused_untouched("not a settle history");
    scratch_file("history.db", STR(""));
    place_sql("CREATE TABLE notes (text)");
    assert_refused_untouched("another program's");
    run_without_checkpoint("PRAGMA journal_mode = WAL; INSERT INTO notes VALUES (1)");
    assert_refused_untouched("another program's");
}

Test(files, from_a_later_version_are_left_alone)
{
    make_store();
    run_without_checkpoint("PRAGMA user_version = 3");
    assert_refused_untouched("later version");
    place_sql("PRAGMA wal_checkpoint");
    cr_assert_eq(count_files(), 1);
    assert_refused_untouched("later version");
}

Test(files, that_are_truncated_are_left_alone)
{
    settle_str whole = (make_store(), read_file(place_location()));
    const size_t sizes[] = {1, 50, 100, 4096, whole.size / 2, whole.size - 4096, whole.size - 1};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        scratch_file("history.db", str_prefix(whole, sizes[i]));
        assert_refused_untouched("truncated");
    }
}

/* Permissions do not bind root. */
static void
give_up_root(void)
{
    if (getuid() == 0)
        cr_assert_eq(seteuid(NOBODY), 0);
}

/* The leak checker has to be able to trace the process. */
static void
take_back_root(void)
{
    cr_assert(seteuid(getuid()) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
}

static void
assert_only_readable(void)
{
    settle_str before = read_file(place_location());
    settle_history *history = open_store();

    ASSERT_HOLDS(history, "a", "u:one a:1+x");
    ASSERT_REFUSED(history, history_check_writable(history, "a"), SETTLE_ERR_STORE, "read-only");
    ASSERT_REFUSED(history, add_result(history, "a", "x", "ok"), SETTLE_ERR_STORE, "read-only");
    ASSERT_REFUSED(history, settle_history_delete(history, "a"), SETTLE_ERR_STORE, "read-only");
    settle_history_close(history);
    cr_assert(str_equal(read_file(place_location()), before) && count_files() == 1);
}

Test(files, of_format_1_can_be_read_if_read_only, .fini = take_back_root)
{
    settle_str before = (make_old_store(0), read_file(place_location()));

    /* The store is made first, as nobody but root may be able to reach the fixture. */
    if (getuid() == 0)
        cr_assert(chown(scratch_path(""), NOBODY, 0) == 0 &&
                  chown(place_location(), NOBODY, 0) == 0);
    give_up_root();
    for (int is_read_only = 0; is_read_only < 2; is_read_only++) {
        settle_history *history;

        cr_assert_eq(chmod(place_location(), is_read_only ? 0400 : 0600), 0);
        history = open_store();
        assert_holds_old_store(history);
        if (is_read_only)
            ASSERT_REFUSED(history, try_say(history, "a", "u:x"), SETTLE_ERR_STORE, "read-only");
        settle_history_close(history);
        cr_assert(str_equal(read_file(place_location()), before) && count_files() == 1);
    }
}

Test(files, that_are_read_only_can_be_read, .init = give_up_root, .fini = take_back_root)
{
    settle_history *reader, *writer;

    make_store();
    cr_assert_eq(chmod(scratch_path(""), 0500), 0);
    assert_only_readable();
    cr_assert_eq(chmod(place_location(), 0400), 0);
    assert_only_readable();
    cr_assert_eq(chmod(scratch_path(""), 0700), 0);
    assert_only_readable();

    reader = open_store();
    cr_assert_eq(chmod(place_location(), 0600), 0);
    writer = open_store();
    say(writer, "a", "r:x=ok");
    cr_assert_eq(chmod(place_location(), 0400), 0);
    ASSERT_HOLDS(reader, "a", "u:one a:1+x r:x=ok");
    settle_history_close(reader);
    settle_history_close(writer);

    cr_assert_eq(chmod(place_location(), 0), 0);
    assert_refused(place_location(), SETTLE_ERR_STORE, "Permission denied");
}

static int
find_lock(int index, void *unused)
{
    int file = open(place_location(), O_RDWR);

    (void)index, (void)unused;
    return file < 0 || lockf(file, F_TLOCK, 0) == 0;
}

Test(files, stay_locked_when_a_second_handle_comes_and_goes)
{
    settle_history *first = open_store();

    say(first, "a", "u:one a:1");
    settle_history_close(open_store());
    assert_succeeds(start_worker(find_lock, 0, NULL));
    settle_history_close(first);
}

/* The conversation as a request would get it, or NULL if that is an error. */
static const char *
load_or_fail(const char *path)
{
    struct chain chain = {0};
    struct history_base base;
    struct buf script = {0};
    settle_history *history;
    settle_status status = settle_history_open(&history, path, SETTLE_HISTORY_EXISTING);
    const char *kept;

    if (status == SETTLE_OK)
        status = try_load(history, "b", HISTORY_NEEDED, &chain, &base);
    for (size_t i = 0; i < chain.count; i++)
        script_write(&script, chain.records[i]);
    kept = status == SETTLE_OK ? keep(buf_str(&script)) : NULL;
    buf_fini(&script);
    chain_fini(&chain);
    settle_history_close(history);
    return kept;
}

/* The first page is SQLite's schema. In the others, it passes over the empty room. */
Test(files, with_one_bit_flipped_give_an_error_or_the_same_records)
{
    enum { PAGE_SIZE = 4096 };
    const char *path = place_location(), *wanted = "u:two a:2 c3:gist i:image a:3";
    settle_history *history = open_store();
    int file, errors = 0;
    settle_str whole;

    say(history, "a", "u:one a:1 u:two a:2 u:elsewhere a:3");
    ASSERT_OK(settle_history_fork(history, "a", 2, "b"));
    say(history, "b", "c3:gist i:image a:3");
    settle_history_close(history);
    whole = read_file(path);
    file = open(path, O_WRONLY);
    for (size_t at = PAGE_SIZE; at < whole.size; at++) {
        char flipped = (char)(whole.data[at] ^ 1 << mix_bits(at) % 8);
        const char *got;

        if (!whole.data[at] && !whole.data[at - 1] && !whole.data[at + 1])
            continue;
        cr_assert_eq(pwrite(file, &flipped, 1, (off_t)at), 1);
        got = load_or_fail(path);
        cr_assert(!got || strcmp(got, wanted) == 0, "byte %zu gives \"%s\"", at, got);
        errors += !got;
        cr_assert_eq(pwrite(file, &whole.data[at], 1, (off_t)at), 1);
    }
    close(file);
    cr_assert_gt(errors, 100);
}

Test(files, keep_no_deleted_text)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1");
    say(history, "b", text_of("u:secret a:%s", repeated("secret", 5000)));
    say(history, "a", "i:secret a:secret");
    ASSERT_OK(settle_history_delete(history, "b"));
    ASSERT_OK(settle_history_rewind(history, "a", 1));
    cr_assert(!str_has(read_file(scratch_path("history.db-wal")), "secret"));
    cr_assert(!str_has(read_file(place_location()), "secret"));
    settle_history_close(history);
}
