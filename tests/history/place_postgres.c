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

int64_t
place_sql(const char *sql)
{
    PGconn *session = PQconnectdb(place_location());
    PGresult *result = PQexec(session, sql);
    ExecStatusType status = PQresultStatus(result);
    int64_t number = PQntuples(result) > 0 ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;

    cr_assert(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK, "%s",
              PQerrorMessage(session));
    PQclear(result);
    PQfinish(session);
    return number;
}
