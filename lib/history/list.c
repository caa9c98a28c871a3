/* The list is read a page at a time, so a callback holds no lock and a retry repeats nothing. */
#include "base/utf8.h"
#include "history/checksum.h"
#include "history/conversation.h"
#include "history/damage.h"
#include "history/format1.h"
#include "history/transaction.h"

enum { PAGE_ROWS = 128 };

struct page {
    settle_history *history;
    struct buf after; /* The last name of the page before. */
    struct {
        settle_conversation view;
        bool is_damaged;
    } rows[PAGE_ROWS];
    size_t count;
    struct arena strings;
};

static settle_status
take_listed(const struct value *row, void *context)
{
    struct page *page = context;
    struct conversation conversation = {.name = arena_copy(&page->strings, row[0].bytes).data};

    conversation_from_row(row + 3, !store_is_format1(page->history), &conversation);
    page->rows[page->count].view = (settle_conversation){
        .name = conversation.name,
        .head = conversation.path.last.id,
        .turns = conversation.path.answers,
        .time_ms = conversation.changed_us / 1000,
        .metadata = arena_copy(&page->strings, row[2].bytes),
    };
    page->rows[page->count++].is_damaged = conversation.state == CONVERSATION_DAMAGED ||
                                           !conversation_name_is_allowed(row[0].bytes) ||
                                           row[1].number != checksum_of_bytes(row[2].bytes);
    return page->strings.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

static void
read_page(settle_history *history, void *context)
{
    struct page *page = context;

    page->count = 0;
    arena_fini(&page->strings);
    store_check(history, buf_status(&page->after));
    store_query(history,
                store_is_format1(history)
                    ? FORMAT1_LIST_CONVERSATIONS
                    : "SELECT name, metadata_checksum, metadata, " CONVERSATION_COLUMNS
                      " FROM settle_conversations WHERE name > $1 ORDER BY name LIMIT $2",
                VALUES(conversation_name_value(history, buf_str(&page->after)), NUMBER(PAGE_ROWS)),
                take_listed, page);
}

/* A damaged name may be out of order, so the next page starts after the last that is sound. */
static void
show_page(struct page *page, struct buf *first_damaged,
          void (*fn)(const settle_conversation *conversation, void *user), void *user)
{
    const char *last = NULL;

    for (size_t i = 0; i < page->count; i++) {
        const settle_conversation *view = &page->rows[i].view;

        if (!page->rows[i].is_damaged) {
            fn(view, user);
            last = view->name;
        } else if (first_damaged->size == 0) {
            utf8_add_mended(first_damaged, str_of(view->name[0] ? view->name : "?"));
        }
    }
    if (!last && page->count > 0)
        last = page->rows[page->count - 1].view.name;
    if (!last || strcmp(last, buf_text(&page->after)) <= 0)
        page->count = 0;
    buf_clear(&page->after);
    buf_add_text(&page->after, last);
}

settle_status
settle_history_list(settle_history *history,
                    void (*fn)(const settle_conversation *conversation, void *user), void *user)
{
    struct page page = {.history = history};
    struct buf first_damaged = {0};

    while (transaction_run(history, STORE_READ, read_page, &page) == SETTLE_OK) {
        show_page(&page, &first_damaged, fn, user);
        if (page.count < PAGE_ROWS)
            break;
    }
    store_check(history, buf_status(&first_damaged));
    if (first_damaged.size > 0)
        damage_report(history, buf_text(&first_damaged), VERDICT_DAMAGED, "its row in the list");
    arena_fini(&page.strings);
    buf_fini(&page.after);
    buf_fini(&first_damaged);
    return store_status(history);
}
