#include "turn/attempts.h"

#include "base/utf8.h"
#include "compact/ratios.h"
#include "stream/stream.h"

#include <assert.h>
#include <stdlib.h>

struct attempt {
    struct history_attempt entry; /* It is first, so that the history can have the same pointers. */
    bool has_fault;
    settle_fault fault;
    settle_decision decision;
    size_t loss_count;
};

struct attempts {
    struct buf list; /* Of `struct attempt *`, since the host keeps pointers while it grows. */
    int64_t output_tokens;
    struct arena arena;
};

struct attempts *
attempts_new(void)
{
    return calloc(1, sizeof(struct attempts));
}

void
attempts_free(struct attempts *attempts)
{
    if (!attempts)
        return;
    buf_fini(&attempts->list);
    arena_fini(&attempts->arena);
    free(attempts);
}

size_t
attempts_count(const struct attempts *attempts)
{
    return BUF_COUNT(&attempts->list, void *);
}

static struct attempt *
at(const struct attempts *attempts, size_t index)
{
    assert(index < attempts_count(attempts));
    return BUF_ITEMS(&attempts->list, struct attempt *)[index];
}

static struct attempt *
last(const struct attempts *attempts)
{
    return at(attempts, attempts_count(attempts) - 1);
}

settle_status
attempts_begin(struct attempts *attempts, settle_dialect dialect, const char *model,
               bool is_summary)
{
    struct attempt *attempt = arena_alloc(&attempts->arena, sizeof *attempt);

    if (!attempt || !buf_reserve(&attempts->list, sizeof(void *)))
        return SETTLE_ERR_NOMEM;
    *attempt = (struct attempt){.entry.view = {
                                    .number = (int)attempts_count(attempts) + 1,
                                    .is_summary = is_summary,
                                    .dialect = dialect,
                                    .model = model,
                                    .request_id = "",
                                    .usage = USAGE_UNREPORTED,
                                    .prompt = STR(""),
                                    .duration_ms = SETTLE_UNREPORTED,
                                    .first_content_ms = SETTLE_UNREPORTED,
                                }};
    BUF_APPEND(&attempts->list, void *, attempt);
    return SETTLE_OK;
}

const settle_attempt *
attempts_at(const struct attempts *attempts, size_t index)
{
    return index < attempts_count(attempts) ? &at(attempts, index)->entry.view : NULL;
}

const settle_attempt *
attempts_last(const struct attempts *attempts)
{
    return attempts_count(attempts) > 0 ? &last(attempts)->entry.view : NULL;
}

const char *
attempts_keep_text(struct attempts *attempts, const char *text)
{
    return utf8_copy_mended(&attempts->arena, str_of(text)).data;
}

bool
attempts_lack_memory(const struct attempts *attempts)
{
    return attempts->arena.failed;
}

void
attempts_note_response(struct attempts *attempts, settle_usage usage, const char *request_id,
                       struct timing timing)
{
    settle_attempt *view = &last(attempts)->entry.view;

    view->usage = usage;
    view->request_id = attempts_keep_text(attempts, request_id);
    view->duration_ms = timing.duration_ms;
    view->first_content_ms = timing.first_content_ms;
}

void
attempts_note_decision(struct attempts *attempts, const settle_fault *fault,
                       settle_decision decision)
{
    struct attempt *attempt = last(attempts);

    attempt->has_fault = fault != NULL;
    if (fault)
        attempt->fault = *fault;
    attempt->decision = decision;
    attempts_show_conflict(attempts, NULL);
}

void
attempts_note_stream(struct attempts *attempts, const settle_stream *stream)
{
    struct stream_outcome outcome = stream_outcome(stream);
    int64_t estimate =
        (int64_t)((stream_written_size(stream) + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
    /* A response that broke off may have only the count from its start. */
    bool is_counted = outcome.usage.output > 0 &&
                      (!outcome.fault || outcome.fault->view.stop != SETTLE_STOP_NONE);

    last(attempts)->entry.view.headers = stream_copy_headers(stream, &attempts->arena);
    attempts->output_tokens +=
        is_counted ? outcome.usage.output : MAX(outcome.usage.output, estimate);
}

int64_t
attempts_output_tokens(const struct attempts *attempts)
{
    return attempts->output_tokens;
}

void
attempts_note_useful(struct attempts *attempts)
{
    last(attempts)->entry.is_useful = true;
}

void
attempts_waste_answers(struct attempts *attempts)
{
    for (size_t i = 0; i < attempts_count(attempts); i++)
        at(attempts, i)->entry.is_useful &= at(attempts, i)->entry.view.is_summary;
}

void
attempts_waste_summaries(struct attempts *attempts, size_t first)
{
    for (size_t i = first; i < attempts_count(attempts); i++)
        at(attempts, i)->entry.is_useful &= !at(attempts, i)->entry.view.is_summary;
}

void
attempts_note_losses(struct attempts *attempts, const settle_loss *losses, size_t count)
{
    if (attempts_count(attempts) > 0 && count > 0) {
        last(attempts)->entry.view.losses = losses;
        last(attempts)->loss_count = count;
    }
}

void
attempts_show_conflict(struct attempts *attempts, const settle_fault *conflict)
{
    static const settle_decision answer_is_kept = {
        .kind = SETTLE_DECISION_FAIL,
        .reason = "the answer is kept for the caller to commit again"};
    struct attempt *attempt = attempts_count(attempts) > 0 ? last(attempts) : NULL;

    if (!attempt)
        return;
    attempt->entry.view.fault = conflict ? conflict : attempt->has_fault ? &attempt->fault : NULL;
    attempt->entry.view.loss_count = conflict ? 0 : attempt->loss_count;
    attempt->entry.view.decision = conflict ? &answer_is_kept : &attempt->decision;
}

void
attempts_list(const struct attempts *attempts, struct history_write *write)
{
    const settle_attempt *latest = attempts_last(attempts);

    write->attempts = BUF_ITEMS(&attempts->list, struct history_attempt *);
    write->attempt_count = attempts_count(attempts) - (latest && !latest->decision);
}
