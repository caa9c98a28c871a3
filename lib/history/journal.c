#include "history/journal.h"

#include "history/codec.h"
#include "history/schema.h"

#define PAGE_ROWS 64

void
journal_write(settle_history *history, struct conversation *conversation,
              const struct history_write *write, bool is_committed)
{
    struct buf body = {0};
    bool has_fault = false;

    for (size_t i = 0; i < write->attempt_count; i++) {
        struct history_attempt *attempt = write->attempts[i];
        bool is_kept = is_committed && attempt->is_useful;
        int64_t time_us;

        if (attempt->is_journalled && !is_kept)
            continue;
        has_fault = has_fault || attempt->view.fault;
        time_us = conversation_tick(conversation);
        if (!attempt->is_journalled)
            attempt->view.time_ms = time_us / 1000;
        codec_encode_attempt(&body, &attempt->view);
        store_check(history, buf_status(&body));
        store_run(history,
                  "INSERT INTO settle_attempts (conversation, token, number, time_us, is_kept,"
                  " body) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (conversation, token, number)"
                  " DO UPDATE SET is_kept = excluded.is_kept, body = excluded.body"
                  " WHERE settle_attempts.is_kept = 0",
                  VALUES(NUMBER(conversation->id), NUMBER(write->token),
                         NUMBER(attempt->view.number), NUMBER(time_us), NUMBER(is_kept),
                         BYTES(buf_str(&body))));
    }
    if (has_fault && write->prompt.size > 0)
        store_run(history,
                  "INSERT INTO settle_prompts (conversation, token, prompt) VALUES ($1, $2, $3)"
                  " ON CONFLICT DO NOTHING",
                  VALUES(NUMBER(conversation->id), NUMBER(write->token), BYTES(write->prompt)));
    buf_fini(&body);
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
    const char *name;
    bool wants_prompts;
    int64_t after_us;
    int64_t last_us;
    struct stored_attempt rows[PAGE_ROWS];
    size_t count;
    struct arena strings;
};

static settle_status
take_attempt(const struct value *row, void *context)
{
    struct page *page = context;
    struct stored_attempt *attempt = &page->rows[page->count++];
    settle_str prompt = arena_copy(&page->strings, row[4].bytes);
    settle_status status = codec_decode_attempt(row[3].bytes, &page->strings, attempt);

    page->last_us = row[0].number;
    attempt->view.time_ms = row[0].number / 1000;
    attempt->view.number = (int)row[1].number;
    attempt->view.is_kept = row[2].number != 0;
    attempt->view.prompt = prompt;
    return page->last_us > page->after_us ? status : SETTLE_ERR_STORE;
}

static settle_status
try_read(settle_history *history, void *context)
{
    struct page *page = context;

    page->count = 0;
    arena_fini(&page->strings);
    store_begin(history, STORE_READ);
    conversation_check_name(history, page->name);
    store_query(
        history,
        "SELECT time_us, number, is_kept, body, (SELECT prompt FROM settle_prompts p"
        "  WHERE $3 <> 0 AND p.conversation = a.conversation AND p.token = a.token)"
        " FROM settle_attempts a WHERE time_us > $2"
        " AND conversation = (SELECT id FROM settle_conversations WHERE name = $1)"
        " ORDER BY time_us LIMIT " SQL_NUMBER(PAGE_ROWS),
        VALUES(BYTES(str_of(page->name)), NUMBER(page->after_us), NUMBER(page->wants_prompts)),
        take_attempt, page);
    return store_end(history);
}

static settle_status
read_journal(settle_history *history, const char *name, bool wants_prompts,
             void (*fn)(const settle_attempt *attempt, void *user), void *user)
{
    struct page page = {.name = name, .wants_prompts = wants_prompts};
    settle_status status;

    do {
        status = history_patiently(history, try_read, &page);
        for (size_t i = 0; status == SETTLE_OK && i < page.count; i++)
            fn(&page.rows[i].view, user);
        page.after_us = page.last_us;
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
