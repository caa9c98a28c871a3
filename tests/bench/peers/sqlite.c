/*
 * Times SQLite alone handing over every record of a store. It neither copies nor decodes them.
 *
 * usage: bench-rows BUDGET_MS STORE
 */
#include "../programs/measure.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

struct rows {
    sqlite3_stmt *select;
    size_t count, bytes;
};

static double
read_rows(void *context)
{
    struct rows *rows = context;
    double start = cpu_seconds();

    rows->count = rows->bytes = 0;
    while (sqlite3_step(rows->select) == SQLITE_ROW && sqlite3_column_blob(rows->select, 0)) {
        rows->count++;
        rows->bytes += (size_t)sqlite3_column_bytes(rows->select, 0);
        if (sqlite3_column_blob(rows->select, 1))
            rows->bytes += (size_t)sqlite3_column_bytes(rows->select, 1);
    }
    if (sqlite3_reset(rows->select) != SQLITE_OK)
        fail(sqlite3_errmsg(sqlite3_db_handle(rows->select)));
    return cpu_seconds() - start;
}

int
main(int argc, char **argv)
{
    static const char select[] = "SELECT body, text FROM settle_records ORDER BY id";
    struct rows rows = {0};
    sqlite3 *db;
    double seconds;

    if (argc != 3)
        fail("usage: BUDGET_MS STORE");
    if (sqlite3_open_v2(argv[2], &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
            SQLITE_OK ||
        sqlite3_prepare_v2(db, select, -1, &rows.select, NULL) != SQLITE_OK)
        fail(sqlite3_errmsg(db));
    seconds = best_seconds(read_rows, &rows, parse_count(argv[1]));
    printf("{\"seconds\": %g, \"rows\": %zu, \"bytes\": %zu}\n", seconds, rows.count, rows.bytes);
    sqlite3_finalize(rows.select);
    sqlite3_close(db);
    return EXIT_SUCCESS;
}
