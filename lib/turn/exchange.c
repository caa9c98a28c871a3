#include "turn/exchange.h"

#include "plan/names.h"

#include <stdlib.h>

/* After its last frame a response may still report an error, but only this long is waited. */
enum { LINGER_MS = 2000 };

/* Each phase follows the one before. */
enum phase { AWAITING_CONTENT, RECEIVING_CONTENT, LINGERING };

struct exchange {
    const struct options *options;
    settle_request request;
    struct rendering *body;
    const struct access *access;
    struct pass pass;
    struct stream_options stream_options;
    settle_event_fn *on_event;
    void *user;
    settle_stream *stream;
    struct aliases *aliases;
    struct arena arena;

    enum phase phase;
    int64_t sent_at, watched_at;
    int64_t first_content_ms;
    int64_t answered_at; /* When it began to linger. */
    uint64_t activity;
    int64_t active_at; /* When `activity` last grew. */
    size_t content;
    int64_t fed_at; /* When `content` last grew. */
    bool is_error;
};

/* Has the request show the headers as they now are. */
static void
show_headers(struct exchange *exchange)
{
    const struct pass *pass = &exchange->pass;
    size_t count = BUF_COUNT(&pass->headers, const char *);
    const char **lines = arena_alloc(&exchange->arena, (count + 1) * sizeof *lines);

    exchange->arena.failed |= pass->headers.failed || pass->secrets.failed;
    if (!lines)
        return;
    memcpy(lines, buf_str(&pass->headers).data, count * sizeof *lines);
    lines[count] = NULL;
    exchange->request.headers = lines;
}

static void
address(struct exchange *exchange, const struct location *location)
{
    exchange->request = (settle_request){
        .url = location->url.data,
        .is_tls = location->base.is_tls,
        .host = location->base.host.data,
        .port = location->base.port.data,
        .target = location->url.data + location->base.root.size,
        .body = rendering_body(exchange->body),
        .connect_timeout_ms = exchange->options->of[SETTLE_OPTION_CONNECT_TIMEOUT_MS],
        .authority = location->base.authority.data,
    };
}

settle_status
exchange_open(struct exchange **out, const struct exchange_terms *terms, struct rendering *body)
{
    const struct target *target = model_target(terms->model);
    struct stream_options options = terms->stream;
    struct exchange *exchange = malloc(sizeof *exchange);

    *out = NULL;
    if (!exchange) {
        rendering_release(body);
        return SETTLE_ERR_NOMEM;
    }
    *exchange = (struct exchange){.options = config_options(terms->config),
                                  .body = body,
                                  .access = model_access(terms->model),
                                  .on_event = terms->on_event,
                                  .user = terms->user,
                                  .first_content_ms = SETTLE_UNREPORTED};
    address(exchange, model_location(terms->model));
    access_open(exchange->access, terms->fresh_key, &exchange->pass, &exchange->arena);
    show_headers(exchange);
    exchange->arena.failed |=
        target_aliases(&exchange->aliases, target, &terms->setup) != SETTLE_OK;
    options.aliases = exchange->aliases;
    options.dialect = target->origin.dialect;
    options.limits = config_limits(terms->config);
    options.server_traits = target->traits;
    options.owner_retracts = true;
    options.keeps_headers = true;
    exchange->stream_options = options;
    if (exchange->arena.failed) {
        exchange_free(exchange);
        return SETTLE_ERR_NOMEM;
    }
    *out = exchange;
    return SETTLE_OK;
}

settle_status
exchange_sign(struct exchange *exchange, const settle_hook_answer *answer, int64_t unix_ms,
              struct buf *error)
{
    settle_status status = access_complete(exchange->access, answer, &exchange->request, unix_ms,
                                           &exchange->pass, &exchange->arena, error);

    show_headers(exchange);
    return exchange->arena.failed ? SETTLE_ERR_NOMEM : status;
}

settle_status
exchange_start(struct exchange *exchange, int64_t now_ms)
{
    exchange->sent_at = exchange->watched_at = exchange->active_at = exchange->fed_at = now_ms;
    exchange->stream_options.date_ms = now_ms > YEAR_2001_MS ? now_ms : 0;
    exchange->stream_options.secrets =
        (struct secrets){BUF_ITEMS(&exchange->pass.secrets, settle_str),
                         BUF_COUNT(&exchange->pass.secrets, settle_str)};
    if (stream_open(&exchange->stream, &exchange->stream_options) != SETTLE_OK)
        return SETTLE_ERR_NOMEM;
    settle_stream_on_event(exchange->stream, exchange->on_event, exchange->user);
    return SETTLE_OK;
}

int64_t
exchange_limit(const struct exchange *exchange)
{
    return exchange->stream_options.max_tokens;
}

void
exchange_free(struct exchange *exchange)
{
    if (!exchange)
        return;
    settle_stream_free(exchange->stream);
    aliases_free(exchange->aliases);
    rendering_release(exchange->body);
    buf_fini(&exchange->pass.headers);
    buf_fini(&exchange->pass.secrets);
    arena_fini(&exchange->arena);
    free(exchange);
}

const settle_request *
exchange_request(const struct exchange *exchange)
{
    return &exchange->request;
}

settle_stream *
exchange_stream(const struct exchange *exchange)
{
    return exchange->stream;
}

void
exchange_retract(struct exchange *exchange)
{
    if (exchange->stream)
        stream_retract(exchange->stream);
}

settle_stream *
exchange_take_stream(struct exchange *exchange)
{
    settle_stream *stream = exchange->stream;

    exchange->stream = NULL;
    return stream;
}

static int64_t
end_of_silence(const struct exchange *exchange)
{
    int64_t stall =
        options_deadline(exchange->options, SETTLE_OPTION_STALL_TIMEOUT_MS, exchange->active_at);

    return exchange->phase == LINGERING ? MIN(stall, exchange->answered_at + LINGER_MS) : stall;
}

/* Keep-alives hold off the stall timeout, but not this one. */
static int64_t
end_of_idling(const struct exchange *exchange)
{
    return options_deadline(exchange->options, SETTLE_OPTION_IDLE_TIMEOUT_MS, exchange->fed_at);
}

static int64_t
end_of_attempt(const struct exchange *exchange)
{
    return options_deadline(exchange->options, SETTLE_OPTION_ATTEMPT_TIMEOUT_MS, exchange->sent_at);
}

int64_t
exchange_deadline(const struct exchange *exchange)
{
    return MIN(MIN(end_of_silence(exchange), end_of_idling(exchange)), end_of_attempt(exchange));
}

static void
note_progress(struct exchange *exchange, struct stream_progress progress, int64_t now_ms)
{
    exchange->watched_at = now_ms;
    /* All of an error's body has to come within one stall timeout. */
    if (progress.activity != exchange->activity && !exchange->is_error) {
        exchange->activity = progress.activity;
        exchange->active_at = now_ms;
    }
    exchange->is_error = progress.is_error;
    if (progress.content_bytes + progress.block_count != exchange->content) {
        exchange->content = progress.content_bytes + progress.block_count;
        exchange->fed_at = now_ms;
    }
    if (exchange->phase == AWAITING_CONTENT && progress.block_count > 0) {
        exchange->phase = RECEIVING_CONTENT;
        exchange->first_content_ms = now_ms - exchange->sent_at;
    }
    if (exchange->phase != LINGERING && progress.is_answered) {
        exchange->phase = LINGERING;
        exchange->answered_at = now_ms;
    }
}

bool
exchange_watch(struct exchange *exchange, int64_t now_ms)
{
    struct stream_progress progress = stream_progress(exchange->stream);

    note_progress(exchange, progress, now_ms);
    if (now_ms >= end_of_silence(exchange))
        settle_stream_abort(exchange->stream, SETTLE_FAULT_STALL,
                            "nothing arrived within the stall timeout");
    else if (now_ms >= end_of_idling(exchange))
        settle_stream_abort(exchange->stream, SETTLE_FAULT_STALL,
                            "no new content arrived within the idle timeout");
    else if (now_ms >= end_of_attempt(exchange))
        settle_stream_abort(exchange->stream, SETTLE_FAULT_TIMEOUT,
                            "the attempt's timeout has passed");
    else
        return progress.has_ended;
    return true;
}

struct timing
exchange_timing(const struct exchange *exchange)
{
    return (struct timing){exchange->watched_at - exchange->sent_at, exchange->first_content_ms};
}
