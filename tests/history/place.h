/* Where a test's store is. place_sqlite.c or place_postgres.c is linked in to say. */
#ifndef HISTORY_PLACE_H
#define HISTORY_PLACE_H

#include "support/scratch.h"

/* The location of this test's own store, which at first does not exist. */
const char *place_location(void);

/* Runs SQL there behind the library's back, and gives the first value that comes of it, or 0. */
int64_t place_sql(const char *sql);

/* The same, but it gives all the rows, as "a|b c|d". */
const char *place_rows(const char *sql);

/* Whether SQL runs there without an error. */
bool place_accepts(const char *sql);

/* Bytes as a literal of its SQL. */
const char *place_bytes(settle_str bytes);

/* Makes the empty tables of format 1 there, as settle 0.1.0 did. */
void place_create_format1(void);

/* Removes the store, which nothing may have open. */
void place_clear(void);

/* What the places share. */
const char *hex_of(settle_str bytes);

/* clang-format off */
#define FORMAT1_TABLES(INT, BLOB, CLUSTERED)                                                     \
    "CREATE TABLE settle_conversations ("                                                        \
    "  name " BLOB " PRIMARY KEY, id " INT " NOT NULL, family " INT " NOT NULL,"                 \
    "  head " INT " NOT NULL, time_us " INT " NOT NULL)" CLUSTERED ";"                           \
    "CREATE INDEX settle_families ON settle_conversations (family);"                             \
                                                                                                 \
    "CREATE TABLE settle_records ("                                                              \
    "  id " INT " PRIMARY KEY, parent " INT " NOT NULL, family " INT " NOT NULL,"                \
    "  depth " INT " NOT NULL, turn " INT " NOT NULL, answers " INT " NOT NULL,"                 \
    "  needed_from " INT " NOT NULL, tail_from " INT " NOT NULL, token " INT ","                 \
    "  body " BLOB " NOT NULL);"                                                                 \
    "CREATE INDEX settle_branches ON settle_records (parent) WHERE parent <> id - 1;"            \
    "CREATE INDEX settle_writes ON settle_records (token) WHERE token IS NOT NULL;"              \
                                                                                                 \
    "CREATE TABLE settle_calls ("                                                                \
    "  family " INT ", hash " INT ", record " INT " NOT NULL,"                                   \
    "  PRIMARY KEY (family, hash))" CLUSTERED ";"                                                \
                                                                                                 \
    "CREATE TABLE settle_attempts ("                                                             \
    "  conversation " INT ", token " INT ", number " INT ", time_us " INT " NOT NULL,"           \
    "  is_kept " INT " NOT NULL, body " BLOB " NOT NULL,"                                        \
    "  PRIMARY KEY (conversation, token, number))" CLUSTERED ";"                                 \
    "CREATE INDEX settle_journals ON settle_attempts (conversation, time_us);"                   \
                                                                                                 \
    "CREATE TABLE settle_prompts ("                                                              \
    "  conversation " INT ", token " INT ", prompt " BLOB " NOT NULL,"                           \
    "  PRIMARY KEY (conversation, token));"
/* clang-format on */

#endif
