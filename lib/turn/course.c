#include "turn/course.h"

#include "turn/remedy.h"

#include <assert.h>
#include <stdlib.h>

struct course {
    struct course_terms terms;
    struct parts parts;
    struct review *review;
};

struct course *
course_new(const struct course_terms *terms, struct pending *pending, struct attempts *attempts)
{
    struct course *course = malloc(sizeof *course);
    const struct parts *parts;

    if (!course)
        return NULL;
    *course =
        (struct course){.terms = *terms,
                        .parts = {.config = terms->config,
                                  .hooks = terms->hooks,
                                  .pending = pending,
                                  .attempts = attempts,
                                  .asked = asked_new(terms->roster),
                                  .pieces = pieces_new(pending, attempts),
                                  .searcher = searcher_new(pending),
                                  .shrinker = shrinker_new(terms->config, pending, attempts)}};
    parts = &course->parts;
    course->review =
        review_new(parts, (struct review_terms){terms->only_compacts,
                                                roster_wants_checks(terms->roster), terms->seed});
    if (course->review && parts->asked && parts->pieces && parts->searcher && parts->shrinker)
        return course;
    course_free(course);
    return NULL;
}

void
course_free(struct course *course)
{
    if (!course)
        return;
    review_free(course->review);
    shrinker_free(course->parts.shrinker);
    searcher_free(course->parts.searcher);
    pieces_free(course->parts.pieces);
    asked_free(course->parts.asked);
    free(course);
}

struct review *
course_review(const struct course *course)
{
    return course->review;
}

void
course_retract(struct course *course)
{
    pieces_retract(course->parts.pieces);
}

void
course_note_commit(struct course *course)
{
    pieces_release(course->parts.pieces);
}

settle_status
course_begin(struct course *course, int64_t unix_ms, const char **problem)
{
    const struct parts *parts = &course->parts;
    settle_status status;

    asked_note_last_answer(
        parts->asked, chain_last(pending_chain(parts->pending), SETTLE_ROLE_ASSISTANT), unix_ms);
    if (!course->terms.only_compacts)
        return remedy_look_ahead(parts);
    status = remedy_compact_on_request(parts, problem);
    if (status != SETTLE_OK)
        return status;
    return *problem ? SETTLE_ERR_USAGE : review_end_if_compacted(course->review);
}

settle_status
course_offer_compaction(struct course *course)
{
    const struct parts *parts = &course->parts;
    const settle_hook_answer *answer;
    settle_status status;

    if (!shrinker_is_on_offer(parts->shrinker))
        return SETTLE_OK;
    answer = hooks_compact(parts->hooks, shrinker_transcript(parts->shrinker));
    if (!answer)
        return SETTLE_OK;
    status = shrinker_take_offer(parts->shrinker, str_of(answer->summary));
    return status == SETTLE_OK ? review_end_if_compacted(course->review) : status;
}

bool
course_is_ready_to_ask(const struct course *course)
{
    return !shrinker_is_on_offer(course->parts.shrinker);
}

static int64_t
limit_to_send(const struct parts *parts)
{
    int64_t limit = asked_limit(parts->asked, limit_use(parts)), left = tokens_left(parts);

    return left > 0 && (limit == 0 || limit > left) ? left : limit;
}

static settle_status
write_request(const struct parts *parts, int64_t max_tokens, struct rendering **out)
{
    struct continuation continuation = pieces_continuation(parts->pieces);
    struct plan plan = {.target = asked_target(parts->asked),
                        .terms = searcher_trial(parts->searcher)};
    settle_status status;

    plan.terms.before_depth = continuation.first_depth;
    status = plan_make(&plan, pending_chain(parts->pending));
    if (status == SETTLE_OK)
        status = rendering_make(
            out, pending_shelf(parts->pending), &plan,
            (struct body_settings){plan.target->params, max_tokens, continuation.token});
    plan_fini(&plan);
    return status;
}

settle_status
course_ask(struct course *course, struct exchange **out)
{
    const struct parts *parts = &course->parts;
    const struct target *target = asked_target(parts->asked);
    bool is_summary = is_summarising(parts);
    int64_t max_tokens = limit_to_send(parts);
    struct exchange_terms terms = {
        .config = parts->config,
        .model = asked_model(parts->asked),
        .fresh_key = asked_fresh_key(parts->asked),
        .stream = {.max_tokens = max_tokens,
                   .is_structured = !is_summary && target->has_structured_output,
                   .must_be_whole = is_summary || target->has_structured_output,
                   .last_block = review_last_block(course->review),
                   .capture = course->terms.capture},
        .setup = setup_of(chain_last(pending_chain(parts->pending), SETTLE_ROLE_SYSTEM)),
        .on_event = is_summary ? NULL : course->terms.on_event,
        .user = course->terms.user,
    };
    struct rendering *body = NULL;
    settle_status status = is_summary ? shrinker_write_request(parts->shrinker, max_tokens,
                                                               requests_left(parts), &body)
                                      : write_request(parts, max_tokens, &body);

    assert(requests_left(parts) > 0);
    *out = NULL;
    terms.stream.capture.attempt = (int)attempts_count(parts->attempts) + 1;
    if (status == SETTLE_OK)
        status = exchange_open(out, &terms, body);
    return status;
}

settle_status
course_note_request(struct course *course)
{
    const struct origin *origin = &asked_target(course->parts.asked)->origin;

    return attempts_begin(course->parts.attempts, origin->dialect, origin->model.data,
                          is_summarising(&course->parts));
}
