#include "turn/exchange.h"

#include "config/secrets.h"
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
    struct buf secrets; /* Of settle_str. */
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
                                  .on_event = terms->on_event,
                                  .user = terms->user,
                                  .first_content_ms = SETTLE_UNREPORTED};
    model_address(terms->model, terms->fresh_key, &exchange->arena, &exchange->request,
                  &exchange->secrets);
    exchange->request.body = rendering_body(body);
    exchange->request.connect_timeout_ms = exchange->options->of[SETTLE_OPTION_CONNECT_TIMEOUT_MS];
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

static size_t
count_lines(const char *const *lines)
{
    size_t count = 0;

    while (lines[count])
        count++;
    return count;
}

static bool
has_namesake(const char *const *lines, const char *line)
{
    while (*lines && !headers_share_name(*lines, line))
        lines++;
    return *lines != NULL;
}

settle_status
exchange_add_headers(struct exchange *exchange, const char *const *lines, struct buf *error)
{
    const char *const *own = exchange->request.headers;
    size_t added = count_lines(lines), count = 0;
    const char **headers =
        arena_alloc(&exchange->arena, (count_lines(own) + added + 1) * sizeof *headers);

    if (!headers)
        return SETTLE_ERR_NOMEM;
    for (; *own; own++)
        if (!has_namesake(lines, *own))
            headers[count++] = *own;
    for (size_t i = 0; i < added; i++) {
        const char *flaw = header_find_flaw(lines[i]);

        if (flaw) {
            buf_printf(error, "the request hook's header %zu %s", i + 1, flaw);
            return SETTLE_ERR_USAGE;
        }
        headers[count] = arena_copy(&exchange->arena, str_of(lines[i])).data;
        secrets_find_in_header(&exchange->secrets, headers[count++]);
    }
    headers[count] = NULL;
    exchange->request.headers = headers;
    return exchange->arena.failed ? SETTLE_ERR_NOMEM : SETTLE_OK;
}

settle_status
exchange_start(struct exchange *exchange, int64_t now_ms)
{
    exchange->sent_at = exchange->watched_at = exchange->active_at = exchange->fed_at = now_ms;
    exchange->stream_options.date_ms = now_ms > YEAR_2001_MS ? now_ms : 0;
    exchange->stream_options.secrets = (struct secrets){BUF_ITEMS(&exchange->secrets, settle_str),
                                                        BUF_COUNT(&exchange->secrets, settle_str)};
    if (exchange->secrets.failed ||
        stream_open(&exchange->stream, &exchange->stream_options) != SETTLE_OK)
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
    buf_fini(&exchange->secrets);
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
