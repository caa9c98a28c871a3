#include "history/metadata.h"

#include "history/checksum.h"
#include "history/conversation.h"
#include "history/damage.h"
#include "history/transaction.h"
#include "message/metadata.h"

void
metadata_store(settle_history *history, const char *name, settle_str json)
{
    store_run(
        history,
        "UPDATE settle_conversations"
        " SET metadata_checksum = $2, metadata = $3 WHERE name = $1",
        VALUES(TEXT(str_of(name)), number_or_null(checksum_of_bytes(json)), text_or_null(json)));
}

#define SOURCE " FROM settle_conversations WHERE family = $2 AND id = $3"

void
metadata_copy(settle_history *history, const char *name, int64_t source_family, int64_t source_id)
{
    store_run(history,
              "UPDATE settle_conversations SET (metadata_checksum, metadata) ="
              " (SELECT metadata_checksum, metadata" SOURCE ") WHERE name = $1"
              " AND EXISTS (SELECT 1" SOURCE " AND metadata IS NOT NULL)",
              VALUES(TEXT(str_of(name)), NUMBER(source_family), NUMBER(source_id)));
}

settle_status
metadata_accept(settle_history *history, settle_str json, struct arena *arena, settle_str *out)
{
    struct buf cause = {0};
    settle_status status = metadata_read("the metadata", json, arena, out, &cause);

    if (status != SETTLE_OK)
        history_fail(history, status, "%s", buf_text(&cause));
    buf_fini(&cause);
    return status;
}

struct setting {
    const char *name;
    settle_str json;
};

static void
set_metadata(settle_history *history, void *context)
{
    const struct setting *setting = context;
    struct conversation conversation;

    conversation_lock(history, setting->name);
    if (conversation_find(history, setting->name, &conversation) &&
        conversation_must_exist(history, &conversation)) {
        conversation_save(history, &conversation);
        metadata_store(history, setting->name, setting->json);
    }
}

settle_status
settle_history_set_metadata(settle_history *history, const char *conversation, const char *json,
                            size_t size)
{
    struct setting setting = {.name = conversation};
    struct arena arena = {0};
    settle_status status =
        metadata_accept(history, (settle_str){json, size}, &arena, &setting.json);

    if (status == SETTLE_OK)
        status = transaction_run(history, STORE_WRITE, set_metadata, &setting);
    arena_fini(&arena);
    return status;
}

struct reading {
    const char *name;
    struct buf json;
    int64_t checksum;
};

static settle_status
take_metadata(const struct value *row, void *context)
{
    struct reading *reading = context;

    reading->checksum = row[0].number;
    buf_clear(&reading->json);
    buf_add(&reading->json, row[1].bytes);
    return buf_status(&reading->json);
}

static void
read_metadata(settle_history *history, void *context)
{
    struct reading *reading = context;
    struct conversation conversation;

    if (!conversation_find(history, reading->name, &conversation) ||
        !conversation_must_exist(history, &conversation) || store_is_format1(history))
        return;
    store_query(history,
                "SELECT metadata_checksum, metadata FROM settle_conversations WHERE name = $1",
                VALUES(TEXT(str_of(reading->name))), take_metadata, reading);
    if (store_wait(history) && reading->checksum != checksum_of_bytes(buf_str(&reading->json)))
        damage_report(history, reading->name, VERDICT_DAMAGED, "the metadata");
}

settle_status
settle_history_metadata(settle_history *history, const char *conversation, char **json,
                        size_t *size)
{
    struct reading reading = {.name = conversation};

    *json = NULL;
    *size = 0;
    if (transaction_run(history, STORE_READ, read_metadata, &reading) == SETTLE_OK)
        store_check(history, buf_release(&reading.json, json, size));
    buf_fini(&reading.json);
    return store_status(history);
}
