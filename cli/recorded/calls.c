/* Tells the calls of a model from all else that a browser or a test has recorded. */
#include "recorded/exchange.h"

enum { PROBE_STEP = 1024 };

static bool
request_has(const struct exchange *exchange, const char *member)
{
    return str_search(bytes_str(&exchange->request_body), member) != NULL;
}

static bool
sends_a_conversation(const struct exchange *exchange)
{
    return request_has(exchange, "\"messages\"") || request_has(exchange, "\"contents\"") ||
           (request_has(exchange, "\"input\"") && request_has(exchange, "\"model\""));
}

static bool
answers_in_a_dialect(const struct exchange *exchange)
{
    settle_str body = bytes_str(&exchange->body);
    settle_stream *stream;
    settle_status status = SETTLE_OK;
    bool has_dialect;

    must_succeed(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    for (; status == SETTLE_OK && settle_stream_dialect(stream) == SETTLE_DIALECT_AUTO &&
           body.size > 0;
         body = str_past(body, PROBE_STEP))
        status =
            settle_stream_feed(stream, body.data, body.size < PROBE_STEP ? body.size : PROBE_STEP);
    settle_stream_finish(stream);
    has_dialect = settle_stream_dialect(stream) != SETTLE_DIALECT_AUTO;
    settle_stream_free(stream);
    return has_dialect;
}

static settle_str
path_of(settle_str url)
{
    settle_str path = str_take_until(&url, "?#");

    return str_slice(path, 0, path.size - str_ends_any(path, WORD_LIST("/")));
}

/* These take a conversation, or answer as a dialect does, but give no answer that settle reads. */
static bool
is_lookalike(settle_str path)
{
    return str_ends_any(path, WORD_LIST("tokens", "count-tokens:rawPredict", "/tokenize",
                                        "/batches", "/completions", "/compact", "/embeddings",
                                        "embedContent", "embedContents", "/cachedContents",
                                        "/moderations", "/speech", "/apply-template"));
}

/* A method that is missing or garbled rules nothing out, so that no call is skipped for it. */
bool
exchange_may_be_model_call(const struct exchange *exchange)
{
    return !str_is_any(exchange->method, WORD_LIST("GET", "HEAD", "PUT", "PATCH", "DELETE",
                                                   "OPTIONS", "CONNECT", "TRACE"));
}

bool
exchange_is_model_call(const struct exchange *exchange)
{
    settle_str path = path_of(exchange->url);
    bool is_unknown = exchange->request_body.size == 0;

    if (!exchange_may_be_model_call(exchange) || exchange->status / 100 == 3)
        return false;
    if (str_ends_any(path, WORD_LIST("/chat/completions", "/v1/messages", "/v1/responses",
                                     "generateContent", "/converse", "/converse-stream")))
        return true;
    if (is_lookalike(path))
        return false;
    /* Other services have these paths too. */
    if (str_ends_any(path, WORD_LIST("/messages", "/responses", "rawPredict", "/invoke",
                                     "/invoke-with-response-stream")) &&
        (sends_a_conversation(exchange) ||
         (is_unknown && !str_ends_any(path, WORD_LIST("/messages")))))
        return true;
    /* An app's own proxy may have any path. */
    if (exchange->status >= 400 || exchange->problem.words)
        return sends_a_conversation(exchange) && request_has(exchange, "\"model\"");
    return (is_unknown || sends_a_conversation(exchange) ||
            str_begins_any(exchange_header(exchange, "content-type"),
                           WORD_LIST("text/event-stream"))) &&
           answers_in_a_dialect(exchange);
}
