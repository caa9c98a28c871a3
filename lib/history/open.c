/* Opening a history by its location, and closing it. */
#include "history/backend.h"
#include "history/queue.h"
#include "history/recent.h"

enum { DEFAULT_TIMEOUT_MS = 30000 };

struct opening {
    const struct backend *backend;
    const char *location;
    settle_history_mode mode;
};

/* What comes before "://" in a URL; empty for a path. */
static settle_str
scheme_of(settle_str location)
{
    const char *end = str_find(location, STR("://"));
    settle_str scheme = end ? str_trim(str_between(location.data, end)) : STR("");

    return str_is_made_of(scheme, "+-.:") ? scheme : STR("");
}

/* Whether a word is one of those from which libpq's strings of keywords are made. */
static bool
is_libpq_keyword(settle_str word)
{
    static const char *const keywords[] = {
        "host",     "hostaddr", "port",    "dbname",          "user",
        "password", "passfile", "service", "connect_timeout", "application_name",
        "options",  "sslmode",  "sslkey",  "sslpassword",     "target_session_attrs",
    };

    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (str_is_nocase(word, keywords[i]))
            return true;
    return false;
}

/* The word that ends a text. */
static settle_str
last_word(settle_str text)
{
    size_t start = text.size;

    while (start > 0 && (is_alphanumeric(text.data[start - 1]) || text.data[start - 1] == '_'))
        start--;
    return str_after(text, start);
}

/* Whether it reads as "host=db password=secret" does, where "run=3/chat.db" is a path. */
static bool
is_keyword_string(settle_str location)
{
    const char *first = str_find(location, STR("="));

    if (!first || !str_is_made_of(str_trim(str_between(location.data, first)), "_ "))
        return false;
    for (const char *equals = first; equals; equals = strchr(equals + 1, '='))
        if (is_libpq_keyword(last_word(str_trim(str_between(location.data, equals)))))
            return true;
    return false;
}

/* What names a server may hold a password, so it must never be echoed as a file's name. */
static const struct backend *
choose_backend(settle_history *history, settle_str location)
{
    if (str_starts(location, "postgresql://") || str_starts(location, "postgres://")) {
#ifdef SETTLE_HAVE_POSTGRESQL
        return &postgres_backend;
#else
        history_fail(history, SETTLE_ERR_UNSUPPORTED,
                     "this build of settle has no PostgreSQL: build it with libpq");
#endif
    } else if (scheme_of(location).size > 0) {
        history_fail(history, SETTLE_ERR_USAGE, "a history's URL must start with postgresql://");
    } else if (is_keyword_string(location)) {
        history_fail(history, SETTLE_ERR_USAGE,
                     "the history's location looks like libpq's keywords: write it as a "
                     "postgresql:// URL, or put ./ before a file's name");
    } else {
        return &sqlite_backend;
    }
    return NULL;
}

static settle_status
try_open(settle_history *history, void *context)
{
    const struct opening *opening = context;

    return store_connect(history, opening->backend, opening->location, opening->mode);
}

settle_status
settle_history_open_within(settle_history **out, const char *location, settle_history_mode mode,
                           int64_t timeout_ms)
{
    settle_history *history = store_new();
    struct queue *queue = history ? queue_new(store_aside(history)) : NULL;
    struct opening opening = {.location = location, .mode = mode};

    *out = queue ? history : NULL;
    if (!queue) {
        settle_history_close(history);
        return SETTLE_ERR_NOMEM;
    }
    store_set_queue(history, queue);
    settle_history_set_timeout(history, timeout_ms);
    opening.backend = choose_backend(history, str_of(location));
    return opening.backend ? store_patiently(history, try_open, &opening) : store_status(history);
}

settle_status
settle_history_open(settle_history **out, const char *location, settle_history_mode mode)
{
    return settle_history_open_within(out, location, mode, DEFAULT_TIMEOUT_MS);
}

/* A child that was forked amid a job leaves the connection alone: its parent is using it. */
void
settle_history_close(settle_history *history)
{
    if (!history || !queue_free(store_queue(history)))
        return;
    recent_forget_all(history);
    store_free(history);
}
