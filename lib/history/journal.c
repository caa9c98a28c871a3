#include "history/journal.h"

#include "history/checksum.h"
#include "history/damage.h"
#include "history/format1.h"
#include "history/transaction.h"

enum { PAGE_ROWS = 64 };

#define ENTRY_COLUMNS "conversation, token, number, journalled_us, is_kept"
#define ENTRY_VALUES(entry)                                                            \
    NUMBER((entry)->conversation_id), NUMBER((entry)->token), NUMBER((entry)->number), \
        NUMBER((entry)->time_us), NUMBER((entry)->is_kept)

static int64_t
entry_checksum(int64_t number, int64_t is_kept, settle_str body)
{
    return CHECKSUM_OF(number, is_kept, checksum_of_bytes(body));
}

void
journal_insert(settle_history *history, struct field_writer *writer,
               const struct journal_entry *entry, const settle_attempt *attempt)
{
    const char *fault = attempt->fault ? settle_fault_kind_name(attempt->fault->kind) : NULL;
    const char *decision =
        attempt->decision ? settle_decision_kind_name(attempt->decision->kind) : NULL;
    const settle_usage *usage = &attempt->usage;
    settle_str body;

    attempt_encode(writer, attempt);
    store_check(history, field_writer_status(writer));
    body = buf_str(&writer->body);
    store_run(
        history,
        "INSERT INTO settle_attempts (" ENTRY_COLUMNS ", checksum, body, model, fault, decision,"
        " input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,"
        " thinking_tokens, duration_ms, first_content_ms)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)"
        " ON CONFLICT (conversation, token, number) WHERE is_kept = 0 DO UPDATE"
        " SET checksum = excluded.checksum, body = excluded.body, fault = excluded.fault,"
        " decision = excluded.decision",
        VALUES(ENTRY_VALUES(entry), NUMBER(entry_checksum(entry->number, entry->is_kept, body)),
               BYTES(body), label_or_null(str_of(attempt->model)), text_or_null(str_of(fault)),
               text_or_null(str_of(decision)), count_or_null(usage->input),
               count_or_null(usage->output), count_or_null(usage->cache_read),
               count_or_null(usage->cache_write), count_or_null(usage->thinking),
               count_or_null(attempt->duration_ms), count_or_null(attempt->first_content_ms)));
}

void
journal_insert_damaged(settle_history *history, const struct journal_entry *entry, settle_str body)
{
    store_run(history,
              "INSERT INTO settle_attempts (" ENTRY_COLUMNS
              ", body) VALUES ($1, $2, $3, $4, $5, $6)",
              VALUES(ENTRY_VALUES(entry), BYTES(body)));
}

void
journal_insert_prompt(settle_history *history, int64_t conversation_id, int64_t token,
                      settle_str prompt)
{
    store_run(history,
              "INSERT INTO settle_prompts (conversation, token, checksum, prompt)"
              " VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
              VALUES(NUMBER(conversation_id), NUMBER(token), NUMBER(checksum_of_bytes(prompt)),
                     BYTES(prompt)));
}

/* The entry may be there from before its commit, and then it keeps its place in the journal. */
static void
insert_or_mark_kept(settle_history *history, struct field_writer *writer,
                    struct journal_entry entry, const settle_attempt *attempt)
{
    entry.is_kept = false;
    journal_insert(history, writer, &entry, attempt);
    store_run(history,
              "UPDATE settle_attempts SET is_kept = 1, checksum = $4"
              " WHERE conversation = $1 AND token = $2 AND number = $3 AND is_kept = 0",
              VALUES(NUMBER(entry.conversation_id), NUMBER(entry.token), NUMBER(entry.number),
                     NUMBER(entry_checksum(entry.number, true, buf_str(&writer->body)))));
}

void
journal_write(settle_history *history, struct conversation *conversation,
              const struct history_write *write, enum journal_occasion occasion)
{
    struct field_writer writer = {0};
    bool has_fault = false;

    for (size_t i = 0; i < write->attempt_count; i++) {
        struct history_attempt *attempt = write->attempts[i];
        struct journal_entry entry = {.conversation_id = conversation->id,
                                      .token = write->token,
                                      .number = attempt->view.number,
                                      .is_kept = occasion != JOURNAL_ALONE && attempt->is_useful};

        if (attempt->is_journalled && !entry.is_kept)
            continue;
        has_fault = has_fault || attempt->view.fault;
        entry.time_us = conversation_tick(conversation);
        attempt->written_ms = entry.time_us / 1000;
        if (entry.is_kept && occasion == JOURNAL_LATER_COMMIT)
            insert_or_mark_kept(history, &writer, entry, &attempt->view);
        else
            journal_insert(history, &writer, &entry, &attempt->view);
    }
    if (has_fault && write->prompt.size > 0)
        journal_insert_prompt(history, conversation->id, write->token, write->prompt);
    field_writer_fini(&writer);
}

void
journal_delete(settle_history *history, const struct conversation *conversation)
{
    store_run(history, "DELETE FROM settle_attempts WHERE conversation = $1",
              VALUES(NUMBER(conversation->id)));
    store_run(history, "DELETE FROM settle_prompts WHERE conversation = $1",
              VALUES(NUMBER(conversation->id)));
}

/* A journal is read a page at a time, so a callback holds no lock and a retry repeats nothing. */
struct page {
    settle_history *history;
    const char *name;
    bool wants_prompts;
    int64_t after_us;
    int64_t last_us;
    size_t entries_before;
    struct stored_attempt rows[PAGE_ROWS];
    size_t count;
    struct arena strings;
};

static enum verdict
decode_entry(struct page *page, const struct value *row, struct stored_attempt *out)
{
    settle_str body = row[4].bytes;

    if (row[0].number <= page->after_us)
        return VERDICT_DAMAGED;
    if (store_is_format1(page->history))
        return format1_decode_attempt(body, &page->strings, out);
    if (row[3].number != entry_checksum(row[1].number, row[2].number, body) ||
        (page->wants_prompts && row[5].number != checksum_of_bytes(row[6].bytes)))
        return VERDICT_DAMAGED;
    return attempt_decode(body, &page->strings, out);
}

static settle_status
take_attempt(const struct value *row, void *context)
{
    struct page *page = context;
    struct stored_attempt *attempt = &page->rows[page->count++];
    settle_str prompt = page->wants_prompts ? arena_copy(&page->strings, row[6].bytes) : STR("");
    enum verdict verdict = decode_entry(page, row, attempt);

    if (verdict != VERDICT_SOUND)
        return damage_report(page->history, page->name, verdict, "entry %zu of the journal",
                             page->entries_before + page->count);
    page->last_us = row[0].number;
    attempt->view.time_ms = row[0].number / 1000;
    attempt->view.number = (int)row[1].number;
    attempt->view.is_kept = row[2].number != 0;
    attempt->view.prompt = prompt;
    return SETTLE_OK;
}

#define ENTRIES "SELECT journalled_us, number, is_kept, a.checksum, body"
#define IN_PAGE                                                                     \
    " WHERE a.conversation = (SELECT id FROM settle_conversations WHERE name = $1)" \
    " AND journalled_us > $2 ORDER BY journalled_us LIMIT $3"

static const char *
page_statement(const struct page *page)
{
    if (store_is_format1(page->history))
        return FORMAT1_READ_JOURNAL;
    if (!page->wants_prompts)
        return ENTRIES " FROM settle_attempts a" IN_PAGE;
    return ENTRIES ", p.checksum, prompt FROM settle_attempts a LEFT JOIN settle_prompts p"
                   " ON p.conversation = a.conversation AND p.token = a.token" IN_PAGE;
}

static void
read_page(settle_history *history, void *context)
{
    struct page *page = context;

    page->count = 0;
    arena_fini(&page->strings);
    conversation_check_name(history, page->name);
    store_query(history, page_statement(page),
                VALUES(conversation_name_value(history, str_of(page->name)), NUMBER(page->after_us),
                       NUMBER(PAGE_ROWS)),
                take_attempt, page);
}

static settle_status
read_journal(settle_history *history, const char *name, bool wants_prompts,
             void (*fn)(const settle_attempt *attempt, void *user), void *user)
{
    struct page page = {.history = history, .name = name, .wants_prompts = wants_prompts};
    settle_status status;

    do {
        status = transaction_run(history, STORE_READ, read_page, &page);
        for (size_t i = 0; status == SETTLE_OK && i < page.count; i++)
            fn(&page.rows[i].view, user);
        page.after_us = page.last_us;
        page.entries_before += page.count;
    } while (status == SETTLE_OK && page.count == PAGE_ROWS);
    arena_fini(&page.strings);
    return status;
}

settle_status
settle_history_attempts(settle_history *history, const char *conversation,
                        void (*fn)(const settle_attempt *attempt, void *user), void *user)
{
    return read_journal(history, conversation, true, fn, user);
}

/* Of no attempts it is zero; of attempts that reported nothing it is unreported. */
struct total {
    settle_usage usage;
    bool has_terms;
};

static void
add_to_total(const settle_attempt *attempt, void *totals)
{
    struct total *total = (struct total *)totals + attempt->is_kept;

    if (!total->has_terms)
        *total = (struct total){USAGE_UNREPORTED, true};
    usage_add(&total->usage, &attempt->usage);
}

settle_status
settle_history_usage(settle_history *history, const char *conversation, settle_usage *committed,
                     settle_usage *wasted)
{
    struct total totals[2] = {0};
    settle_status status = read_journal(history, conversation, false, add_to_total, totals);

    *committed = totals[true].usage;
    *wasted = totals[false].usage;
    return status;
}
