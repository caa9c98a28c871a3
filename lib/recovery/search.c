#include "recovery/search.h"

enum {
    /* Of the default cap, summaries need this many: their parts, and the tries at an answer. */
    SUMMARY_SHARE = 6,
    DEFAULT_CAP = 16,
    LEAST_FOR_TWO_SUMMARIES = 5, /* Each has a part and an answer, and one request has no past. */

    SINGLE_MEASURES = ((1 << MEASURE_COUNT) - 1) & ~MEASURE_REASONING,
    BULK_MEASURES = MEASURE_NAMED_MEDIA | MEASURE_OLDER_MEDIA | MEASURE_ALL_MEDIA,
    /* These leave every result its content. */
    GENTLE_MEASURES = MEASURE_PLAIN | MEASURE_ALL_MEDIA | MEASURE_CLIP,
    ALL_LOSSES = GENTLE_MEASURES | MEASURE_ALL_RESULTS
};

/* By the place of each measure's bit. */
static const struct {
    const char *reason, *summary;
} measure_words[MEASURE_COUNT] = {
    {"the change has made stored reasoning stale", NULL},
    {"the server may reject what asks for caching", "no caching"},
    {"the server may reject its container", "no container"},
    {"the server may reject reasoning, its own blocks or the order of roles", "plain answers"},
    {"the server may reject the attachment that it names", NULL},
    {"the server may reject so many attachments", NULL},
    {"the server may reject a stored attachment", "attachments left out"},
    {"the server may reject an oversized string", "long strings clipped"},
    {"the server may reject the results that it names", NULL},
    {"the server may reject the newest results", NULL},
    {"the server may reject a stored result", "results withheld"},
    {"the server may reject stored calls", "calls told as text"},
};

bool
search_suits(const struct fault *fault, bool points_inward)
{
    int status = fault->view.status;

    if (fault->view.had_effects)
        return false;
    switch (fault->view.kind) {
    case SETTLE_FAULT_BAD_REQUEST:
        /* An error inside a stream has no status of its own. */
        return status < 300 || status == 400 || status == 422 || status >= 500 || points_inward;
    case SETTLE_FAULT_OVERFLOW:
        return fault->may_count_bytes;
    case SETTLE_FAULT_FILTERED:
        return fault->is_about_input && !fault->is_guardrail;
    case SETTLE_FAULT_SERVER:
        return status >= 500 && points_inward;
    case SETTLE_FAULT_STALE_REASONING:
        return true;
    default:
        return false;
    }
}

static struct step
step_of(enum step_kind kind, settle_decision_kind decision, const char *reason)
{
    return (struct step){.kind = kind, .decision = {.kind = decision, .reason = reason}};
}

static struct step
give_up(const char *reason)
{
    return step_of(STEP_NONE, SETTLE_DECISION_FAIL, reason);
}

static bool
is_several(unsigned measures)
{
    return (measures & (measures - 1)) != 0;
}

static struct step
plainer(const struct search *search, unsigned measures)
{
    struct step step =
        step_of(STEP_PLAINER, SETTLE_DECISION_REPAIR,
                is_several(measures) ? "the server may reject several stored things"
                                     : measure_words[__builtin_ctz(measures)].reason);

    step.measures = measures | (search->drops_reasoning ? MEASURE_REASONING : 0);
    return step;
}

static unsigned
first_of(unsigned measures)
{
    return measures & -measures;
}

/* The next measures to try together, or 0. The last request to spare goes to all losses. */
static unsigned
next_together(const struct search *search, unsigned useful, bool is_last)
{
    const unsigned choices[] = {is_last ? 0 : GENTLE_MEASURES, ALL_LOSSES,
                                ALL_LOSSES | MEASURE_CALLS_AS_TEXT};

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        unsigned measures = choices[i] & useful;

        if ((measures & ~search->together) != 0 &&
            (is_several(measures) || !(measures & search->tried_alone)))
            return measures;
    }
    return 0;
}

static bool
may_repeat(const struct search *search, const struct fault *fault,
           const struct situation *situation)
{
    return !search->has_repeated && search->present == 0 && search->last_summary == STEP_NONE &&
           fault->view.kind != SETTLE_FAULT_STALE_REASONING &&
           recovery_back_off(fault, situation).kind == SETTLE_DECISION_BACKOFF;
}

static struct step
repeat(const struct fault *fault, const struct situation *situation)
{
    struct step step = {STEP_SAME, 0, recovery_back_off(fault, situation)};

    step.decision.reason = "the rejection may be a passing one";
    return step;
}

static struct step
summary(const struct search *search, const struct situation *situation)
{
    int64_t left = situation->options->of[SETTLE_OPTION_REQUESTS] - situation->spent.requests;

    if (search->last_summary == STEP_NO_PAST || (search->last_summary == STEP_NONE && left < 2) ||
        situation->options->of[SETTLE_OPTION_COMPACTIONS] == 0)
        return give_up("no plainer request was taken");
    if (search->last_summary == STEP_FULL_SUMMARY || left < 2)
        return step_of(STEP_NO_PAST, SETTLE_DECISION_COMPACT, "even the summary may be rejected");
    /* A summary of the older turns is worth trying only if one of them all can still follow. */
    if (search->last_summary == STEP_NONE && left >= LEAST_FOR_TWO_SUMMARIES)
        return step_of(STEP_SUMMARY, SETTLE_DECISION_COMPACT,
                       "the request may not fit, or older turns may be rejected");
    return step_of(STEP_FULL_SUMMARY, SETTLE_DECISION_COMPACT, "any stored turn may be rejected");
}

/* For a request that is known to have too many bytes, only media is better lost than compacted. */
static struct step
shed_bulk(const struct search *search, const struct prospects *prospects)
{
    unsigned untried = prospects->useful & BULK_MEASURES & ~search->tried_alone;

    return untried != 0 ? plainer(search, first_of(untried)) : give_up("the request does not fit");
}

static struct step
next_step(const struct search *search, const struct prospects *prospects, const struct fault *fault,
          const struct situation *situation)
{
    const int64_t *options = situation->options->of;
    int64_t cap = options[SETTLE_OPTION_REQUESTS];
    int64_t spare =
        cap - situation->spent.requests - MIN(SUMMARY_SHARE, cap * SUMMARY_SHARE / DEFAULT_CAP);
    unsigned untried = prospects->useful & SINGLE_MEASURES & ~search->tried_alone;
    unsigned named = untried & prospects->named;
    bool is_filtered = fault->view.kind == SETTLE_FAULT_FILTERED;
    unsigned together = next_together(search, prospects->useful, spare == 1);

    if (!prospects->has_stored && untried == 0)
        return give_up("nothing that is stored can be the cause");
    if (spare <= 0 || search->last_summary >= STEP_FULL_SUMMARY)
        return summary(search, situation);
    /* A server's error may pass by itself, whatever it points at. */
    if (spare > 1 && (named == 0 || fault->view.status >= 500) &&
        may_repeat(search, fault, situation))
        return repeat(fault, situation);
    /* Withholding each turn's results would starve a loop that has only outgrown its window. */
    if (prospects->was_starved && !is_filtered && named == 0 && search->last_summary == STEP_NONE)
        return summary(search, situation);
    if (untried != 0 && (spare > 1 || together == 0) && search->together == 0)
        return plainer(search, first_of(named != 0 ? named : untried));
    return together != 0 ? plainer(search, together) : summary(search, situation);
}

struct step
search_next(const struct search *search, const struct prospects *prospects,
            const struct fault *fault, const struct situation *situation)
{
    const int64_t *options = situation->options->of;

    if (!prospects->has_stored && !(prospects->useful & (MEASURE_PLAIN | MEASURE_UNMARKED)))
        return give_up("nothing that is stored can be the cause");
    if (prospects->blames_caller && fault->view.kind != SETTLE_FAULT_FILTERED)
        return give_up("the error is about the turn's own input or settings");
    if (search->steps >= options[SETTLE_OPTION_SEARCH_STEPS])
        return give_up("the budget for plainer requests is spent");
    if (recovery_find_bar(situation))
        return give_up(recovery_find_bar(situation));
    if (fault->view.kind == SETTLE_FAULT_STALE_REASONING && search->present != 0 &&
        !(search->present & (MEASURE_REASONING | MEASURE_PLAIN)) &&
        (prospects->useful & MEASURE_REASONING)) {
        struct step step = plainer(search, MEASURE_REASONING);

        step.measures |= search->present;
        return step;
    }
    if (fault->view.kind == SETTLE_FAULT_OVERFLOW && !fault->is_unexplained)
        return shed_bulk(search, prospects);
    return next_step(search, prospects, fault, situation);
}

void
search_take(struct search *search, const struct step *step)
{
    unsigned measures = step->measures & SINGLE_MEASURES;

    search->steps++;
    search->has_repeated |= step->kind == STEP_SAME;
    search->present = step->measures;
    search->drops_reasoning |= (step->measures & MEASURE_REASONING) != 0;
    if (is_several(measures))
        search->together |= measures;
    else
        search->tried_alone |= measures;
    if (step->kind >= STEP_SUMMARY)
        search->last_summary = step->kind;
}

void
search_note_full_summary(struct search *search)
{
    search->last_summary = STEP_FULL_SUMMARY;
}

static void
add_to_list(struct buf *words, size_t start, const char *item)
{
    buf_add_text(words, words->size > start ? ", " : "");
    buf_add_text(words, item);
}

void
search_describe(const struct search *search, struct buf *words)
{
    unsigned tried = search->tried_alone | search->together;
    size_t start = words->size;

    tried |= tried & (MEASURE_NAMED_MEDIA | MEASURE_OLDER_MEDIA) ? MEASURE_ALL_MEDIA : 0;
    tried |= tried & (MEASURE_NAMED_RESULTS | MEASURE_NEWEST_RESULTS) ? MEASURE_ALL_RESULTS : 0;
    if (search->has_repeated)
        add_to_list(words, start, "the same request again");
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if ((tried & 1U << i) && measure_words[i].summary)
            add_to_list(words, start, measure_words[i].summary);
    if (search->last_summary != STEP_NONE)
        add_to_list(words, start, "a summary");
}
