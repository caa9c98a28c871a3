/* Each attempt's request. */
#include "turn/turn.h"

#include "plan/body.h"

/* A clock that is past this counts from the Unix epoch. */
#define YEAR_2001_MS INT64_C(1000000000000)

void
turn_use_model(settle_turn *turn, size_t index)
{
    const struct model *model = config_model(turn->config, index);

    turn->model = (struct turn_model){.index = index,
                                      .key = model->key,
                                      .max_tokens = model->target.max_tokens,
                                      .summary_max_tokens = model->target.max_tokens};
}

/* Parts leave some of the cap for the answer, and for faults. */
static int64_t
parts_left(const settle_turn *turn)
{
    int64_t requests = turn_option(turn, SETTLE_OPTION_REQUESTS) - turn->spent.requests;

    return MAX((requests - 1) * 2 / 3, 1);
}

static settle_status
write_body(settle_turn *turn)
{
    const struct target *target = &turn_model(turn)->target;
    bool is_summary = turn_is_summarising(turn);
    struct plan plan = {.target = target};
    struct chain asking = {0};
    settle_status status = SETTLE_OK;

    if (is_summary)
        status =
            chain_add(&asking, compactor_prompt(&turn->compactor,
                                                 turn->config->wordings[SETTLE_WORDING_SUMMARISE],
                                                 parts_left(turn)));
    if (status == SETTLE_OK)
        status = plan_make(&plan, is_summary ? &asking : &turn->chain);
    if (status == SETTLE_OK)
        status =
            body_write(&turn->body, &plan, is_summary ? target->summary_params : target->params,
                       *turn_max_tokens(turn));
    plan_fini(&plan);
    chain_fini(&asking);
    buf_shrink(&turn->body);
    return status;
}

static settle_status
write_head(settle_turn *turn)
{
    const struct model *model = turn_model(turn);
    const char *lines[2] = {NULL, NULL};

    if (turn->model.key.size > 0)
        lines[0] =
            arena_printf(&turn->arena, "%s%s", model->key_header.data, turn->model.key.data).data;
    buf_add(&turn->headers, buf_str(&model->headers));
    buf_add(&turn->headers, (settle_str){(const char *)lines, sizeof lines});
    buf_add(&turn->secrets, buf_str(&model->secrets));
    if (turn->model.key.size > 0)
        BUF_APPEND(&turn->secrets, settle_str, turn->model.key);
    turn->request = (settle_request){
        .url = model->url.data,
        .is_tls = model->base.is_tls,
        .host = model->base.host.data,
        .port = model->base.port.data,
        .target = model->url.data + model->base.root.size,
        .headers = BUF_ITEMS(&turn->headers, const char *),
        .body = {buf_text(&turn->body), turn->body.size},
    };
    return turn->arena.failed || turn->secrets.failed ? SETTLE_ERR_NOMEM
                                                      : buf_status(&turn->headers);
}

static settle_status
open_stream(settle_turn *turn)
{
    const struct target *target = &turn_model(turn)->target;
    settle_status status = settle_stream_new(&turn->stream, target->origin.dialect);
    settle_stream *stream = turn->stream;

    if (status != SETTLE_OK)
        return status;
    stream_set_limits(stream, &turn->config->limits);
    settle_stream_set_max_tokens(stream, *turn_max_tokens(turn));
    if (!turn_is_summarising(turn))
        settle_stream_on_event(stream, turn->on_event, turn->user);
    stream->draft.last_number = turn->last_block;
    stream->holds_blocks = true;
    stream->must_be_whole = turn_is_summarising(turn) || target->has_structured_output;
    stream->server_traits = target->traits;
    stream->secrets = (struct secrets){BUF_ITEMS(&turn->secrets, settle_str),
                                       BUF_COUNT(&turn->secrets, settle_str)};
    stream->headers.date_ms = turn->now > YEAR_2001_MS ? turn->now : 0;
    stream->recorder = turn->recorder;
    stream->recorder.attempt = turn->spent.requests + 1;
    return SETTLE_OK;
}

static settle_status
add_attempt(settle_turn *turn)
{
    const struct origin *origin = &turn_model(turn)->target.origin;
    struct turn_attempt *attempt = arena_alloc(&turn->arena, sizeof *attempt);

    if (!attempt || !buf_reserve(&turn->attempts, sizeof(void *)))
        return SETTLE_ERR_NOMEM;
    *attempt = (struct turn_attempt){.entry.view = {
                                         .number = ++turn->spent.requests,
                                         .is_summary = turn_is_summarising(turn),
                                         .dialect = origin->dialect,
                                         .model = origin->model.data,
                                         .request_id = "",
                                         .usage = USAGE_UNREPORTED,
                                         .prompt = STR(""), .duration_ms = SETTLE_UNREPORTED, .first_content_ms = SETTLE_UNREPORTED,
                                     }};
    BUF_APPEND(&turn->attempts, void *, attempt);
    return SETTLE_OK;
}

settle_status
turn_prepare(settle_turn *turn)
{
    settle_status status = write_body(turn);

    if (status == SETTLE_OK)
        status = write_head(turn);
    if (status == SETTLE_OK)
        status = open_stream(turn);
    if (status == SETTLE_OK)
        status = add_attempt(turn);
    turn->sent_at = turn->heard_at = turn->now;
    turn->answered_at = INT64_MAX;
    turn->heard = 0;
    return status;
}

void
turn_end_request(settle_turn *turn)
{
    if (turn->stream)
        draft_retract_all(&turn->stream->draft);
    settle_stream_free(turn->stream);
    turn->stream = NULL;
    buf_fini(&turn->body);
    buf_fini(&turn->headers);
    buf_fini(&turn->secrets);
}
