#include "history/place.h"

#include <sqlite3.h>
#include <stdlib.h>

const char *
place_location(void)
{
    return scratch_path("history.db");
}

static int
take_first(void *number, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(int64_t *)number = values[0] ? strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t
place_sql(const char *sql)
{
    int64_t number = 0;
    sqlite3 *db;

    cr_assert_eq(sqlite3_open(place_location(), &db), SQLITE_OK);
    cr_assert_eq(sqlite3_exec(db, sql, take_first, &number, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(db));
    sqlite3_close(db);
    return number;
}
