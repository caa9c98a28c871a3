#include "history/place.h"

#include <sqlite3.h>
#include <stdio.h>

const char *
place_location(void)
{
    return scratch_path("history.db");
}

static int
take_row(void *rows, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buf_printf(rows, "%s%s", i == 0 ? " " : "|", values[i] ? values[i] : "");
    return 0;
}

/* It gives the error, or NULL. */
static const char *
run(const char *sql, struct buf *rows)
{
    const char *error = NULL;
    sqlite3 *db;

    cr_assert_eq(sqlite3_open(place_location(), &db), SQLITE_OK);
    if (sqlite3_exec(db, sql, rows ? take_row : NULL, rows, NULL) != SQLITE_OK)
        error = text_of("%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return error;
}

const char *
place_rows(const char *sql)
{
    struct buf rows = {0};
    const char *error = run(sql, &rows), *text = keep(str_after(buf_str(&rows), 1));

    cr_assert_null(error, "%s", error);
    buf_fini(&rows);
    return text;
}

bool
place_accepts(const char *sql)
{
    return !run(sql, NULL);
}

const char *
place_bytes(settle_str bytes)
{
    return text_of("x'%s'", hex_of(bytes));
}

void
place_create_format1(void)
{
    place_sql("PRAGMA application_id = 0x5345544c; PRAGMA user_version = 1");
    place_sql(FORMAT1_TABLES("INTEGER", "BLOB", " WITHOUT ROWID"));
    place_sql("PRAGMA journal_mode = WAL");
}

void
place_clear(void)
{
    cr_assert_eq(remove(place_location()), 0);
}
