/* The tables of a store. docs/history.md says what each column holds. */
#ifndef HISTORY_SCHEMA_H
#define HISTORY_SCHEMA_H

/* Any change to the tables or to codec.c needs a new version, and a way to read this one. */
#define FORMAT_VERSION 1

#define QUOTED(text) #text
#define SQL_NUMBER(macro) QUOTED(macro)

/* A back end names its 64-bit integer, its byte string, and how to keep rows in their key's order.
 */
/* clang-format off */
#define SCHEMA(INT, BLOB, CLUSTERED)                                                             \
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
