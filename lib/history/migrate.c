#include "history/migrate.h"

#include "history/calls.h"
#include "history/format1.h"
#include "history/journal.h"
#include "history/records.h"

#include <inttypes.h>

enum { BATCH_ROWS = 256, BATCH_BYTES = 4 << 20, MOST_KEYS = 3 };

/* Both statements take a count of rows, and then the key of the row after which they start. */
struct old_table {
    const char *measure;
    const char *select; /* Its columns start with the key's. */
    size_t key_count;
    size_t column_count;
};

#define IN_BATCH(table, key, marks) \
    " FROM " table " WHERE (" key ") > (" marks ") ORDER BY " key " LIMIT $1"
#define BATCH_STATEMENTS(table, key, marks, columns, largest)                 \
    "SELECT CAST(length(" largest ") AS BIGINT)" IN_BATCH(table, key, marks), \
        "SELECT " columns IN_BATCH(table, key, marks)

/* Rows are copied out of their statement, as no other can be run while it gives them. */
struct batch {
    size_t column_count;
    int64_t row_count;
    int64_t bytes;
    struct buf values;
    struct arena arena; /* For the rows' bytes, and for what is decoded from them. */
    struct field_writer writer;
};

typedef void copy_fn(settle_history *history, const struct value *row, struct batch *batch);

static settle_status
take_size(const struct value *row, void *context)
{
    struct batch *batch = context;

    if (batch->bytes < BATCH_BYTES) {
        batch->row_count++;
        batch->bytes += row[0].number;
    }
    return SETTLE_OK;
}

static settle_status
take_row(const struct value *row, void *context)
{
    struct batch *batch = context;

    for (size_t i = 0; i < batch->column_count; i++) {
        struct value copy = row[i];

        copy.bytes = arena_copy(&batch->arena, row[i].bytes);
        BUF_APPEND(&batch->values, struct value, copy);
    }
    return batch->arena.failed ? SETTLE_ERR_NOMEM : buf_status(&batch->values);
}

/* Reads the rows after a key, and says whether there are any. `parameters` has room for a count. */
static bool
read_batch(settle_history *history, const struct old_table *table, struct value *parameters,
           struct batch *batch)
{
    struct values values = {parameters, 1 + table->key_count};

    parameters[0] = NUMBER(BATCH_ROWS);
    store_query(history, table->measure, values, take_size, batch);
    store_wait(history);
    parameters[0] = NUMBER(batch->row_count);
    store_query(history, table->select, values, take_row, batch);
    return store_wait(history) && batch->values.size > 0;
}

static void
batch_fini(struct batch *batch)
{
    buf_fini(&batch->values);
    arena_fini(&batch->arena);
    field_writer_fini(&batch->writer);
}

/* `lowest` is below each value of the key's columns. */
static void
copy_table(settle_history *history, const struct old_table *table, struct value lowest,
           copy_fn *copy)
{
    struct value parameters[1 + MOST_KEYS] = {lowest, lowest, lowest, lowest};
    struct batch before = {0}, batch = {.column_count = table->column_count};

    while (read_batch(history, table, parameters, &batch)) {
        const struct value *rows = BUF_ITEMS(&batch.values, struct value);
        size_t end = BUF_COUNT(&batch.values, struct value);

        for (size_t at = 0; store_is_sound(history) && at < end; at += table->column_count)
            copy(history, rows + at, &batch);
        for (size_t i = 0; i < table->key_count; i++) {
            parameters[1 + i] = rows[end - table->column_count + i];
            parameters[1 + i].type = lowest.type;
        }
        batch_fini(&before);
        before = batch; /* The key borrows from it. */
        batch = (struct batch){.column_count = table->column_count};
    }
    batch_fini(&before);
    batch_fini(&batch);
}

static const struct old_table old_conversations = {
    BATCH_STATEMENTS(FORMAT1_CONVERSATIONS("settle_old_"), "name", "$2",
                     "name, " FORMAT1_CONVERSATION_COLUMNS, "name"),
    1, 1 + CONVERSATION_VALUE_COUNT};

static void
copy_conversation(settle_history *history, const struct value *row, struct batch *batch)
{
    struct conversation conversation = {.name = row[0].bytes.data};

    conversation_from_row(row + 1, false, &conversation);
    /* A name that is damaged may not be text, and nobody could ask for it. */
    if (!conversation_name_is_allowed(row[0].bytes))
        conversation.name = arena_printf(&batch->arena, "damaged-%" PRId64, conversation.id).data;
    store_check(history, batch->arena.failed ? SETTLE_ERR_NOMEM : SETTLE_OK);
    conversation_insert(history, &conversation);
}

static const struct old_table old_records = {BATCH_STATEMENTS("settle_old_records", "id", "$2",
                                                              FORMAT1_LINK_COLUMNS ", token, body",
                                                              "body"),
                                             1, LINK_VALUE_COUNT + 2};

static void
copy_record(settle_history *history, const struct value *row, struct batch *batch)
{
    int64_t token = row[LINK_VALUE_COUNT].number;
    settle_str body = row[LINK_VALUE_COUNT + 1].bytes;
    settle_message *record;
    enum verdict verdict = format1_decode_record(body, &batch->arena, &record);
    struct link link;

    link_from_row(row, NULL, &link);
    /* Deleting as it goes lets a file use its pages again, instead of growing to twice its size. */
    store_run(history, "DELETE FROM settle_old_records WHERE id = $1",
              VALUES(NUMBER(link.path.last.id)));
    if (verdict == VERDICT_NO_MEMORY) {
        store_check(history, SETTLE_ERR_NOMEM);
    } else if (verdict == VERDICT_SOUND) {
        record->turn = link.turn;
        records_insert(history, &batch->writer, &link, token, record);
        calls_enter(history, link.path.family, link.path.last.id, record);
    } else {
        records_insert_damaged(history, &link, token, body);
    }
}

static const struct old_table old_attempts = {
    BATCH_STATEMENTS("settle_old_attempts", "conversation, token, number", "$2, $3, $4",
                     "conversation, token, number, time_us, is_kept, body", "body"),
    3, 6};

static void
copy_attempt(settle_history *history, const struct value *row, struct batch *batch)
{
    struct journal_entry entry = {row[0].number, row[1].number, row[2].number, row[3].number,
                                  row[4].number != 0};
    struct stored_attempt attempt;
    enum verdict verdict = format1_decode_attempt(row[5].bytes, &batch->arena, &attempt);

    if (verdict == VERDICT_NO_MEMORY)
        store_check(history, SETTLE_ERR_NOMEM);
    else if (verdict == VERDICT_SOUND)
        journal_insert(history, &batch->writer, &entry, &attempt.view);
    else
        journal_insert_damaged(history, &entry, row[5].bytes);
}

static const struct old_table old_prompts = {
    BATCH_STATEMENTS("settle_old_prompts", "conversation, token", "$2, $3",
                     "conversation, token, prompt", "prompt"),
    2, 3};

static void
copy_prompt(settle_history *history, const struct value *row, struct batch *batch)
{
    (void)batch;
    journal_insert_prompt(history, row[0].number, row[1].number, row[2].bytes);
}

void
migrate(settle_history *history)
{
    store_migrate(history, MIGRATION_START);
    copy_table(history, &old_conversations, BYTES(STR("")), copy_conversation);
    copy_table(history, &old_records, NUMBER(INT64_MIN), copy_record);
    copy_table(history, &old_attempts, NUMBER(INT64_MIN), copy_attempt);
    copy_table(history, &old_prompts, NUMBER(INT64_MIN), copy_prompt);
    store_migrate(history, MIGRATION_END);
}
