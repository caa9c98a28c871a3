#include "history/place.h"

#include <libpq-fe.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

const char *
place_location(void)
{
    static const char *location;
    const char *server = getenv("SETTLE_TEST_POSTGRESQL");

    if (!server)
        cr_skip_test("run it under scripts/with-postgres");
    if (!location) {
        const char *schema = text_of("test_%d_%lld", getpid(), (long long)time(NULL));

        location = text_of("%s%coptions=-csearch_path%%3D%s", server,
                           strchr(server, '?') ? '&' : '?', schema);
        place_sql(text_of("CREATE SCHEMA %s", schema));
    }
    return location;
}

/* The caller clears the result. */
static PGresult *
run(const char *sql)
{
    PGconn *session = PQconnectdb(place_location());
    PGresult *result;

    cr_assert_eq(PQstatus(session), CONNECTION_OK, "%s", PQerrorMessage(session));
    result = PQexec(session, sql);
    PQfinish(session);
    return result;
}

static bool
has_succeeded(const PGresult *result)
{
    return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
}

const char *
place_rows(const char *sql)
{
    PGresult *result = run(sql);
    struct buf rows = {0};
    const char *text;

    cr_assert(has_succeeded(result), "%s", PQresultErrorMessage(result));
    for (int row = 0; row < PQntuples(result); row++)
        for (int i = 0; i < PQnfields(result); i++)
            buf_printf(&rows, "%s%s", i == 0 ? " " : "|", PQgetvalue(result, row, i));
    text = keep(str_after(buf_str(&rows), 1));
    buf_fini(&rows);
    PQclear(result);
    return text;
}

bool
place_accepts(const char *sql)
{
    PGresult *result = run(sql);
    bool is_accepted = has_succeeded(result);

    PQclear(result);
    return is_accepted;
}

const char *
place_bytes(settle_str bytes)
{
    return text_of("decode('%s', 'hex')", hex_of(bytes));
}

void
place_create_format1(void)
{
    place_sql("CREATE TABLE settle_format (version BIGINT NOT NULL);"
              "INSERT INTO settle_format VALUES (1)");
    place_sql(FORMAT1_TABLES("BIGINT", "BYTEA", ""));
}

void
place_clear(void)
{
    const char *schema = place_rows("SELECT current_schema()");

    place_sql(text_of("SET client_min_messages = warning; DROP SCHEMA %s CASCADE; CREATE SCHEMA %s",
                      schema, schema));
}
