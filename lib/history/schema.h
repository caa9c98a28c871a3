/* The tables and views of a store. docs/history.md says what each column holds. */
#ifndef HISTORY_SCHEMA_H
#define HISTORY_SCHEMA_H

/*
 * A new tag needs no new format, but a change to the tables does. A handle does not look at the
 * format again once it is the current one, so the next must rename what this one's statements read.
 * That is why no column here is called time_us, which format 1 reads first in each transaction.
 */
#define FORMAT_VERSION 2

#define QUOTED(text) #text
#define SQL_NUMBER(macro) QUOTED(macro)

/*
 * A back end names its 64-bit integer, its byte string, its text that sorts by bytes, and how to
 * keep rows in their key's order. SQLite reads a row from its start, so the columns that settle
 * reads most come first, and those that only people read come last.
 */
/* clang-format off */
#define SCHEMA_TABLES(INT, BLOB, NAME, CLUSTERED)                                                  \
    "CREATE TABLE settle_conversations ("                                                          \
    " name " NAME " PRIMARY KEY, name_key " INT ", id " INT ", run " INT ", changed_us " INT ","   \
    " head " INT ", family " INT ", depth " INT ", answers " INT ", needed_from " INT ","          \
    " tail_from " INT ", checksum " INT ", metadata_checksum " INT ", metadata TEXT)" CLUSTERED ";"\
    "CREATE INDEX settle_names ON settle_conversations (name_key);"                                \
    "CREATE INDEX settle_families ON settle_conversations (family, id);"                           \
                                                                                                   \
    "CREATE TABLE settle_records ("                                                                \
    " id " INT " PRIMARY KEY, parent " INT ", depth " INT ", checksum " INT ", turn " INT ","      \
    " family " INT ", answers " INT ", needed_from " INT ", tail_from " INT ","                    \
    " link_checksum " INT ", token " INT ", body " BLOB ", text " BLOB ", time_ms " INT ","        \
    " role TEXT, model TEXT, stop TEXT, input_tokens " INT ", output_tokens " INT ","              \
    " metadata TEXT);"                                                                             \
    "CREATE INDEX settle_branches ON settle_records (parent) WHERE parent <> id - 1;"              \
    "CREATE INDEX settle_writes ON settle_records (token) WHERE token IS NOT NULL;"                \
                                                                                                   \
    "CREATE TABLE settle_media (id " INT " PRIMARY KEY, checksum " INT ", bytes " BLOB ");"        \
    "CREATE INDEX settle_media_checksums ON settle_media (checksum);"                              \
    "CREATE TABLE settle_media_uses ("                                                             \
    " record " INT ", media " INT ", PRIMARY KEY (record, media))" CLUSTERED ";"                   \
    "CREATE INDEX settle_media_users ON settle_media_uses (media);"                                \
                                                                                                   \
    "CREATE TABLE settle_calls ("                                                                  \
    " family " INT ", hash " INT ", record " INT ", call_id " BLOB ","                             \
    " PRIMARY KEY (family, hash))" CLUSTERED ";"                                                   \
                                                                                                   \
    "CREATE TABLE settle_attempts ("                                                               \
    " conversation " INT ", journalled_us " INT ", token " INT ", number " INT ","                 \
    " is_kept " INT ", checksum " INT ", body " BLOB ", model TEXT, fault TEXT, decision TEXT,"    \
    " input_tokens " INT ", output_tokens " INT ", cache_read_tokens " INT ","                     \
    " cache_write_tokens " INT ", thinking_tokens " INT ", duration_ms " INT ","                   \
    " first_content_ms " INT ", PRIMARY KEY (conversation, journalled_us))" CLUSTERED ";"          \
    "CREATE UNIQUE INDEX settle_unkept ON settle_attempts (conversation, token, number)"           \
    " WHERE is_kept = 0;"                                                                          \
                                                                                                   \
    "CREATE TABLE settle_prompts ("                                                                \
    " conversation " INT ", token " INT ", checksum " INT ", prompt " BLOB ","                     \
    " PRIMARY KEY (conversation, token));"

/* The ids of the records of conversation c. */
#define SCHEMA_PATH                                                                                \
    "WITH RECURSIVE path (id) AS (SELECT c.head"                                                   \
    " UNION SELECT parent FROM path JOIN settle_records USING (id)) SELECT id FROM path"

/* A back end spells "is in SCHEMA_PATH", the bytes of r.text as text, and journalled_us as a day. */
#define SCHEMA_VIEWS(IN_PATH, TEXT, DAY)                                                           \
    "CREATE VIEW settle_messages AS SELECT c.name AS conversation, r.depth, turn, r.id, time_ms,"  \
    " role, model, stop, input_tokens, output_tokens, " TEXT " AS text, r.metadata"                \
    " FROM settle_conversations c JOIN settle_records r ON r.id " IN_PATH ";"                      \
                                                                                                   \
    "CREATE VIEW settle_tokens_by_model AS SELECT model, is_kept, count(*) AS attempts,"           \
    " sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,"                     \
    " sum(cache_read_tokens) AS cache_read_tokens, sum(cache_write_tokens) AS cache_write_tokens," \
    " sum(thinking_tokens) AS thinking_tokens FROM settle_attempts GROUP BY 1, 2;"                 \
                                                                                                   \
    "CREATE VIEW settle_faults_by_day AS SELECT " DAY " AS day, model, fault,"                     \
    " count(*) AS attempts FROM settle_attempts WHERE fault IS NOT NULL GROUP BY 1, 2, 3;"

/* The indexes of format 1 would keep their names, and its calls are entered afresh. */
#define SCHEMA_SET_ASIDE_FORMAT1                                                                   \
    "ALTER TABLE settle_conversations RENAME TO settle_old_conversations;"                         \
    "ALTER TABLE settle_records RENAME TO settle_old_records;"                                     \
    "ALTER TABLE settle_attempts RENAME TO settle_old_attempts;"                                   \
    "ALTER TABLE settle_prompts RENAME TO settle_old_prompts;"                                     \
    "DROP INDEX settle_families; DROP INDEX settle_branches; DROP INDEX settle_writes;"            \
    "DROP INDEX settle_journals; DROP TABLE settle_calls;"

#define SCHEMA_DROP_FORMAT1                                                                        \
    "DROP TABLE settle_old_conversations; DROP TABLE settle_old_records;"                          \
    "DROP TABLE settle_old_attempts; DROP TABLE settle_old_prompts;"
/* clang-format on */

#endif
