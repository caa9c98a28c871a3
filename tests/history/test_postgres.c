/* What only PostgreSQL has: URLs, a schema among others, and a server that goes away. */
#include "history/old_store.h"
#include "history/proxy.h"
#include "history/store.h"
#include "history/together.h"
#include "history/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void
assert_refused(const char *url, settle_status status, const char *words)
{
    settle_history *history;

    ASSERT_REFUSED(history, settle_history_open(&history, url, SETTLE_HISTORY_CREATE), status,
                   words);
    assert_lacks(settle_history_error(history), "sec");
    assert_lacks(settle_history_error(history), "ret");
    settle_history_close(history);
}

Test(postgres, errors_hold_no_password)
{
    const char *malformed[] = {
        "u:sec%zzret@/d?",      "u:sec@ret@/d?",        "u:sec/ret@/d?",
        "u:secret@[::1/d?",     "u:secret@[::1]x/d?",   "/d?password=sec%00ret&",
        "/d?password=sec&ret&", "/d?password=sec=ret&",
    };
    const char *query = strchr(place_location(), '?');

    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_refused(text_of("postgresql://%s%s", malformed[i], query + 1), SETTLE_ERR_USAGE,
                       "malformed");
    assert_refused(text_of("postgres://settle:sec%%40ret@/absent%s", query), SETTLE_ERR_STORE,
                   "\"absent\" does not exist");
    assert_refused(text_of("postgresql:///postgres%s&user=absent&password=sec@ret", query),
                   SETTLE_ERR_STORE, "\"absent\" does not exist");
    assert_refused(text_of("%s&password=secret&sslmode=odd", place_location()), SETTLE_ERR_STORE,
                   "sslmode");
}

Test(postgres, foreign_and_later_tables_are_refused)
{
    place_sql("CREATE TABLE settle_records (note text)");
    assert_refused(place_location(), SETTLE_ERR_STORE, "not a settle history");
    place_sql("DROP TABLE settle_records");
    settle_history_close(open_store());
    place_sql("UPDATE settle_format SET version = 3");
    assert_refused(place_location(), SETTLE_ERR_STORE, "later version");
}

Test(postgres, a_read_only_session_can_read)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1");
    settle_history_close(history);
    history = open_at(text_of("%s%%20-cdefault_transaction_read_only%%3Don", place_location()));
    ASSERT_REFUSED(history, history_check_writable(history, "a"), SETTLE_ERR_STORE, "read-only");
    for (int i = 0; i < 2; i++) {
        ASSERT_REFUSED(history, try_say(history, "a", "u:two a:2"), SETTLE_ERR_STORE, "read-only");
        ASSERT_HOLDS(history, "a", "u:one a:1");
    }
    settle_history_close(history);
}

Test(postgres, a_read_only_session_can_read_format_1)
{
    settle_history *history;

    make_old_store(0);
    history = open_at(text_of("%s%%20-cdefault_transaction_read_only%%3Don", place_location()));
    ASSERT_REFUSED(history, try_say(history, "a", "u:x"), SETTLE_ERR_STORE, "read-only");
    assert_holds_old_store(history);
    settle_history_close(history);
}

Test(postgres, a_migration_stays_in_the_schema_of_its_store)
{
    const char *own = place_rows("SELECT current_schema()");
    settle_history *history;

    make_old_store(0);
    place_sql(text_of("CREATE SCHEMA %s_first", own));
    history = open_at(text_of("%s%%20-csearch_path%%3D%s_first,%s", place_location(), own, own));
    say(history, "new", "u:one");
    cr_assert(place_is_migrated());
    assert_holds_old_store(history);
    settle_history_close(history);
}

Test(postgres, a_database_may_have_another_encoding)
{
    const char *name = text_of("%s_latin", place_rows("SELECT current_schema()"));
    settle_history *history;

    place_sql(text_of("CREATE DATABASE %s TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'", name));
    history = open_at(text_of("%s&dbname=%s&options=", place_location(), name));
    say(history, "\xe6\x97\xa5", "u:\xe6\x9c\xac");
    ASSERT_HOLDS(history, "\xe6\x97\xa5", "u:\xe6\x9c\xac");
    settle_history_close(history);
}

Test(postgres, commits_are_synchronous_whatever_the_default)
{
    settle_history *history =
        open_at(text_of("%s%%20-csynchronous_commit%%3Doff", place_location()));
    int64_t is_on = 0;

    store_begin(history, STORE_READ);
    store_query(history, "SELECT count(*) WHERE current_setting('synchronous_commit') = 'on'",
                (struct values){0}, store_take_number, &is_on);
    ASSERT_OK(store_end(history));
    cr_assert_eq(is_on, 1);
    settle_history_close(history);
}

static void
use_each_write(settle_history *history, const char *trunk)
{
    const char *branch = text_of("%s branch", trunk), *gone = text_of("%s gone", trunk);
    settle_stream *stream = stream_of(answer_json("1"));

    ASSERT_OK(settle_history_commit(history, trunk, 0, "one", 3, stream));
    ASSERT_OK(add_result(history, trunk, "call", "ok"));
    ASSERT_OK(settle_history_fork(history, trunk, 1, branch));
    ASSERT_OK(settle_history_fork(history, trunk, 1, gone));
    ASSERT_OK(settle_history_rewind(history, gone, 0));
    ASSERT_OK(settle_history_set_metadata(history, gone, "1", 1));
    ASSERT_OK(settle_history_rename(history, gone, "renamed"));
    ASSERT_OK(settle_history_delete(history, "renamed"));
    ASSERT_TEXT(listed(history, trunk), "u:one@1 a:1+call@1 r:call=ok@1");
    cr_assert_eq(head_of(history, branch), head_of(history, trunk));
    cr_assert_eq(head_of(history, gone), 0);
    ASSERT_TEXT(journal_of(history, trunk), "1:ok/commit*");
    settle_stream_free(stream);
}

/* Every round trip is cut in turn, and among them each that carries a COMMIT. */
static void
cut_each_round_trip(enum cut cut)
{
    const char *url = proxy_start(place_location());
    int trip = 0;

    do {
        settle_history *history = open_at(url);

        proxy_plan(cut, ++trip);
        use_each_write(history, text_of("%d", trip));
        settle_history_close(history);
    } while (proxy_has_cut());
    cr_assert_gt(trip, 10);
    cr_assert_eq(count_rows("records"), 3 * (int64_t)trip);
}

Test(postgres, a_request_may_be_lost)
{
    cut_each_round_trip(CUT_REQUEST);
}

Test(postgres, a_reply_may_be_lost)
{
    cut_each_round_trip(CUT_REPLY);
}

Test(postgres, a_request_may_arrive_after_its_sender_has_reconnected)
{
    cut_each_round_trip(CUT_AND_DELAY);
}

enum { NO_TRIP = 1 << 30 };

/* These would hang, until the suite's own time limit, if anything waited for ever. */
static void
assert_ends_in_silence(int trip, const char *script)
{
    const char *url = proxy_start(place_location());
    settle_history *history = open_at(url);
    struct history_write write = {.conversation = "a"};

    settle_history_set_timeout(history, 0);
    proxy_plan(CUT_SILENTLY, trip);
    ASSERT_REFUSED(history, commit_script(history, &write, script), SETTLE_ERR_BUSY,
                   "did not answer");
    proxy_plan(CUT_SILENTLY, NO_TRIP);
    settle_history_set_timeout(history, 30000);
    ASSERT_OK(commit_script(history, &write, script));
    ASSERT_HOLDS(history, "a", script);
    settle_history_close(history);
}

Test(postgres, a_server_may_be_silent_from_the_start_of_a_write)
{
    assert_ends_in_silence(1, "u:one a:1");
}

Test(postgres, a_server_may_go_silent_at_the_commit)
{
    assert_ends_in_silence(3, "u:one a:1");
}

Test(postgres, a_server_may_stop_reading_a_large_message)
{
    assert_ends_in_silence(4, text_of("u:one a:%s", repeated("long", 4 << 20)));
}

Test(postgres, a_server_may_be_silent_at_the_opening)
{
    const char *url = proxy_start(place_location());

    for (int trip = 1; trip <= 2; trip++) {
        settle_history *history;

        proxy_plan(CUT_SILENTLY, trip);
        ASSERT_STATUS(settle_history_open_within(&history, url, SETTLE_HISTORY_CREATE, 0),
                      SETTLE_ERR_BUSY);
        settle_history_close(history);
    }
    proxy_plan(CUT_SILENTLY, NO_TRIP);
}

Test(postgres, a_silent_server_ends_a_whole_batch)
{
    settle_history *history = open_at(proxy_start(place_location()));
    static struct member members[500];

    for (size_t i = 0; i < COUNT_OF(members); i++)
        members[i] = MEMBER(text_of("%zu", i), "u:one a:1");
    settle_history_set_timeout(history, 0);
    proxy_plan(CUT_SILENTLY, 5);
    commit_together(history, members, COUNT_OF(members));
    for (size_t i = 0; i < COUNT_OF(members); i++)
        ASSERT_STATUS(members[i].status, SETTLE_ERR_BUSY);
    proxy_plan(CUT_SILENTLY, NO_TRIP);
    settle_history_close(history);
}

Test(postgres, a_locked_conversation_holds_up_only_its_own_jobs)
{
    settle_history *history = open_store(), *other = open_store();
    struct member members[] = {MEMBER("a", "u:one a:1"), MEMBER("held", "u:two a:2"),
                               MEMBER("b", "u:three a:3"), MEMBER("held", "u:four a:4")};

    hold_lock(other, "held");
    commit_together(history, members, COUNT_OF(members));
    release_lock(other);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        ASSERT_STATUS(members[i].status, i % 2 ? SETTLE_ERR_BUSY : SETTLE_OK);
    cr_assert_eq(count_rows("records"), 4);
    settle_history_close(other);
    settle_history_close(history);
}

Test(postgres, too_many_connections_is_busy)
{
    const char *role = place_rows("SELECT current_schema()");
    settle_history *history;

    place_sql(text_of("CREATE ROLE %s LOGIN CONNECTION LIMIT 0", role));
    ASSERT_REFUSED(history,
                   settle_history_open_within(&history,
                                              text_of("%s&user=%s", place_location(), role),
                                              SETTLE_HISTORY_CREATE, 0),
                   SETTLE_ERR_BUSY, "too many connections");
    settle_history_close(history);
}

/* Statements vanish like this behind a pooler that does not give itself away. */
Test(postgres, prepared_statements_may_be_lost)
{
    settle_history *history = open_store();

    say(history, "a", "u:one a:1");
    store_begin(history, STORE_READ);
    store_run(history, "DEALLOCATE ALL", (struct values){0});
    store_end(history);
    say(history, "a", "u:two a:2");
    ASSERT_HOLDS(history, "a", "u:one a:1 u:two a:2");
    settle_history_close(history);
}

/* A server for this test alone. It stops when its standard input closes. */
static struct {
    FILE *script;
    const char *url;
    const char *ctl;
} server;

static const char *
read_setting(const char *name)
{
    const char *path = scratch_path(name);

    for (int waited_ms = 0; access(scratch_path("ready"), F_OK) != 0; waited_ms += 10) {
        cr_assert_lt(waited_ms, 120000, "the server did not start");
        usleep(10000);
    }
    return keep(str_trim(read_file(path)));
}

static void
start_server(void)
{
    const char *command =
        "'" SOURCE_ROOT "/scripts/with-postgres' sh -c '"
        "echo $SETTLE_TEST_POSTGRESQL >url; echo $SETTLE_TEST_POSTGRESQL_CTL >ctl;"
        ": >ready; cat'";

    place_location(); /* skips the test where there is no PostgreSQL */
    cr_assert_eq(chdir(scratch_path("")), 0);
    server.script = popen(command, "we"); /* NOLINT(cert-env33-c): a fixed command */
    cr_assert_not_null(server.script);
    server.url = read_setting("url");
    server.ctl = read_setting("ctl");
}

static void
control_server(const char *arguments)
{
    /* NOLINTNEXTLINE(cert-env33-c): the program is the script's own */
    cr_assert_eq(system(text_of("%s %s", server.ctl, arguments)), 0);
}

Test(postgres, an_answer_outlasts_a_server_that_stays_down)
{
    settle_history *history = (start_server(), open_at(text_of("%s&password=secret", server.url)));
    settle_stream *stream = stream_of(answer_json("1"));

    settle_history_set_timeout(history, 200);
    control_server("stop --mode=fast");
    ASSERT_REFUSED(history, settle_history_commit(history, "a", 0, "one", 3, stream),
                   SETTLE_ERR_BUSY, "PostgreSQL: connection to server");
    assert_lacks(settle_history_error(history), "secret");
    control_server("start");
    ASSERT_OK(settle_history_commit(history, "a", 0, "one", 3, stream));
    ASSERT_HOLDS(history, "a", "u:one a:1+call");
    settle_stream_free(stream);
    settle_history_close(history);
    cr_assert_eq(pclose(server.script), 0);
}

/* By turns a clean shutdown, and a crash from which it has to recover. */
static void
restart_server(void)
{
    static int count;

    control_server(count++ % 2 ? "restart --mode=fast" : "restart --mode=immediate");
}

Test(postgres, workers_race_while_the_server_restarts)
{
    start_server();
    race(server.url, 2000, restart_server, 6);
    cr_assert_eq(pclose(server.script), 0);
}

#define PGBOUNCER "/usr/sbin/pgbouncer"

/* Starts PgBouncer before the test's own server, with two sessions for all of its clients. */
static const char *
start_pooler(FILE **pooler)
{
    const char *folder = strstr(server.url, "?host=") + strlen("?host=");
    const char *settings =
        text_of("[databases]\npostgres = host=%s user=settle\n[pgbouncer]\nunix_socket_dir = %s\n"
                "auth_type = any\npool_mode = transaction\ndefault_pool_size = "
                "2\nserver_round_robin = 1\n%s",
                folder, folder, geteuid() == 0 ? "user = nobody\n" : "");
    const char *url = text_of("%s&port=6432", server.url);

    /* NOLINTNEXTLINE(cert-env33-c): a fixed command */
    *pooler = popen(text_of(PGBOUNCER " -q %s & cat; kill $! && wait",
                            scratch_file("pgbouncer.ini", str_of(settings))),
                    "we");
    cr_assert_not_null(*pooler);
    return url;
}

Test(postgres, workers_race_through_a_pooler_of_transactions)
{
    FILE *pooler;
    const char *url;
    settle_history *history;

    if (access(PGBOUNCER, X_OK) != 0)
        cr_skip_test("it needs Debian's pgbouncer, which .ci/install installs");
    start_server();
    url = start_pooler(&pooler);
    history = open_at(url);
    race(url, 400, NULL, 0);
    settle_history_set_timeout(history, 0); /* Nothing may need a second try. */
    use_each_write(history, "pooled");
    settle_history_close(history);
    cr_assert_eq(pclose(pooler), 0);
    cr_assert_eq(pclose(server.script), 0);
}
