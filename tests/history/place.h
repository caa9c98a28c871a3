/* Where a test's store is. place_sqlite.c or place_postgres.c is linked in to say. */
#ifndef HISTORY_PLACE_H
#define HISTORY_PLACE_H

#include "support/scratch.h"

/* The location of this test's own store, which at first does not exist. */
const char *place_location(void);

/* Runs SQL there behind the library's back, and gives the first value that comes of it, or 0. */
int64_t place_sql(const char *sql);

#endif
