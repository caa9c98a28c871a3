#include "libpq.h"

#include "../programs/measure.h"

#include <endian.h>
#include <libpq-fe.h>
#include <stdlib.h>
#include <sys/random.h>

enum { BYTEA_OID = 17, INT8_OID = 20, BINARY = 1, PARAMETERS = 5 };

/* The rows of find_bodies. */
enum { PROMPT_BODY, ANSWER_BODY, ATTEMPT_BODY, BODY_COUNT };

/*
 * Each takes the conversation's id, a record's depth, the commit's token or 0, a body and a text.
 */
static const struct {
    const char *name, *sql;
} statements[] = {
    {"begin", "BEGIN"},
    {"record", "INSERT INTO settle_records (id, parent, turn, checksum, family, depth, answers,"
               " needed_from, tail_from, link_checksum, token, time_ms, role, body, text)"
               " VALUES ($1 + $2, $1 + $2 - 1, $2, $1, $1, $2, $2, 0, $2, $1, NULLIF($3, 0), $2,"
               " 'assistant', $4, $5)"},
    {"attempt", "INSERT INTO settle_attempts (conversation, token, number, journalled_us, is_kept,"
                " checksum, body, model, decision, input_tokens, output_tokens)"
                " VALUES ($1, $3, 1, $2, 1, $1, $4, 'bench', 'commit', $2, $2)"},
    {"head", "INSERT INTO settle_conversations (name, name_key, id, run, changed_us, head, family,"
             " depth, answers, needed_from, tail_from, checksum)"
             " VALUES (CAST($1 AS TEXT), $1, $1, $1, $2, $1 + $2, $1, $2, $2, 0, $2, $1)"
             " ON CONFLICT (name) DO UPDATE SET changed_us = $2, head = $1 + $2, depth = $2,"
             " answers = $2, tail_from = $2"},
    {"commit", "COMMIT"},
};

static const char find_bodies[] =
    "(SELECT body, text FROM settle_records WHERE depth = 1 LIMIT 1) UNION ALL"
    " (SELECT body, text FROM settle_records WHERE depth = 2 LIMIT 1) UNION ALL"
    " (SELECT body, NULL FROM settle_attempts LIMIT 1)";

struct bare {
    PGconn *session;
    PGresult *bodies;
    bool is_pipelined;
    uint64_t conversation, depth;
};

static uint64_t
random_id(void)
{
    uint64_t bits;

    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        fail("there is no randomness");
    return bits >> 2;
}

static void
expect(const struct bare *bare, PGresult *result, ExecStatusType status)
{
    if (PQresultStatus(result) != status)
        fail(PQerrorMessage(bare->session));
    PQclear(result);
}

static void
read_reply(const struct bare *bare)
{
    expect(bare, PQgetResult(bare->session), PGRES_COMMAND_OK);
    PQclear(PQgetResult(bare->session)); /* the NULL that ends each reply */
}

static void
execute(const struct bare *bare, const char *name, uint64_t token, int body)
{
    static const int formats[PARAMETERS] = {BINARY, BINARY, BINARY, BINARY, BINARY};
    const uint64_t numbers[] = {htobe64(bare->conversation), htobe64(bare->depth), htobe64(token)};
    const char *values[PARAMETERS] = {(const char *)&numbers[0], (const char *)&numbers[1],
                                      (const char *)&numbers[2], PQgetvalue(bare->bodies, body, 0),
                                      PQgetvalue(bare->bodies, body, 1)};
    const int sizes[PARAMETERS] = {sizeof *numbers, sizeof *numbers, sizeof *numbers,
                                   PQgetlength(bare->bodies, body, 0),
                                   PQgetlength(bare->bodies, body, 1)};

    if (!PQsendQueryPrepared(bare->session, name, PARAMETERS, values, sizes, formats, BINARY))
        fail(PQerrorMessage(bare->session));
    if (!bare->is_pipelined)
        read_reply(bare);
}

struct bare *
bare_connect(const char *url, bool is_pipelined)
{
    static const Oid types[PARAMETERS] = {INT8_OID, INT8_OID, INT8_OID, BYTEA_OID, BYTEA_OID};
    struct bare *bare = must_have(malloc(sizeof *bare));

    *bare = (struct bare){
        .session = PQconnectdb(url), .is_pipelined = is_pipelined, .conversation = random_id()};
    /* As settle does. */
    expect(bare, PQexec(bare->session, "SET synchronous_commit = on"), PGRES_COMMAND_OK);
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        expect(bare,
               PQprepare(bare->session, statements[i].name, statements[i].sql, PARAMETERS, types),
               PGRES_COMMAND_OK);
    bare->bodies = PQexecParams(bare->session, find_bodies, 0, NULL, NULL, NULL, NULL, BINARY);
    if (PQntuples(bare->bodies) != BODY_COUNT ||
        (is_pipelined && !PQenterPipelineMode(bare->session)))
        fail(PQerrorMessage(bare->session));
    return bare;
}

void
bare_commit(struct bare *bare)
{
    enum { SENT = 6 };
    uint64_t token = random_id();

    execute(bare, "begin", 0, PROMPT_BODY);
    bare->depth++;
    execute(bare, "record", 0, PROMPT_BODY);
    bare->depth++;
    execute(bare, "record", token, ANSWER_BODY);
    execute(bare, "attempt", token, ATTEMPT_BODY);
    execute(bare, "head", 0, PROMPT_BODY);
    execute(bare, "commit", 0, PROMPT_BODY);
    if (!bare->is_pipelined)
        return;
    PQpipelineSync(bare->session);
    for (int i = 0; i < SENT; i++)
        read_reply(bare);
    expect(bare, PQgetResult(bare->session), PGRES_PIPELINE_SYNC);
}

void
bare_close(struct bare *bare)
{
    PQclear(bare->bodies);
    PQfinish(bare->session);
    free(bare);
}
