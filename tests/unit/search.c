/* The search's policy: the steps that it takes against a server that rejects them all. */
#include "recovery/search.h"
#include "support/scratch.h"

#define RESULTS (MEASURE_NEWEST_RESULTS | MEASURE_ALL_RESULTS | MEASURE_CALLS_AS_TEXT)
#define MEDIA (MEASURE_OLDER_MEDIA | MEASURE_ALL_MEDIA)
#define EVERYTHING (MEASURE_PLAIN | MEDIA | MEASURE_CLIP | RESULTS)
#define SUMMARIES "summary full_summary no_past"

static const struct fault bad_request = {.view = {.kind = SETTLE_FAULT_BAD_REQUEST, .status = 400}};

static const char *
name_of(const struct step *step)
{
    static const char *const kinds[] = {[STEP_SAME] = "same",
                                        [STEP_SUMMARY] = "summary",
                                        [STEP_FULL_SUMMARY] = "full_summary",
                                        [STEP_NO_PAST] = "no_past"};
    static const struct {
        enum measure measure;
        const char *name;
    } names[] = {{MEASURE_REASONING, "reasoning"},
                 {MEASURE_PLAIN, "plain"},
                 {MEASURE_NAMED_MEDIA, "named_media"},
                 {MEASURE_OLDER_MEDIA, "older_media"},
                 {MEASURE_ALL_MEDIA, "media"},
                 {MEASURE_CLIP, "clip"},
                 {MEASURE_NAMED_RESULTS, "named_results"},
                 {MEASURE_NEWEST_RESULTS, "newest_results"},
                 {MEASURE_ALL_RESULTS, "results"},
                 {MEASURE_CALLS_AS_TEXT, "calls"}};
    const char *name = "";

    if (step->kind != STEP_PLAINER)
        return kinds[step->kind];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (step->measures & names[i].measure)
            name = text_of("%s+%s", name, names[i].name);
    return name + 1;
}

/* Each summary is taken to need one request of its own. */
static const char *
steps(struct prospects prospects, struct fault fault, const struct options *options)
{
    struct situation situation = {.options = options, .spent.requests = 1};
    struct search search = {0};
    const char *all = "";

    for (struct step step;
         (step = search_next(&search, &prospects, &fault, &situation)).kind != STEP_NONE;) {
        cr_assert(*step.decision.reason && step.decision.kind != SETTLE_DECISION_FAIL);
        search_take(&search, &step);
        recovery_spend(&situation.spent, options, &fault, step.decision.kind, true);
        situation.spent.requests +=
            step.kind == STEP_SUMMARY || step.kind == STEP_FULL_SUMMARY ? 2 : 1;
        cr_assert_leq(situation.spent.requests, options->of[SETTLE_OPTION_REQUESTS]);
        all = text_of("%s%s%s", all, *all ? " " : "", name_of(&step));
    }
    return all;
}

static struct prospects
stored(unsigned useful, unsigned named)
{
    return (struct prospects){.useful = useful, .named = named, .has_stored = true};
}

static void
assert_steps(struct prospects prospects, const char *wanted)
{
    assert_str(str_of(steps(prospects, bad_request, &default_options)), wanted);
}

static void
assert_steps_with(settle_option option, int64_t value, const char *wanted)
{
    struct options options = default_options;

    cr_assert(options_set(&options, option, value));
    assert_str(str_of(steps(stored(MEASURE_PLAIN | MEASURE_CLIP, 0), bad_request, &options)),
               wanted);
}

Test(search, skips_what_would_change_nothing)
{
    assert_steps(stored(0, 0), "same " SUMMARIES);
    assert_steps(stored(MEASURE_CLIP, MEASURE_ALL_MEDIA), "same clip " SUMMARIES);
}

Test(search, tries_each_loss_alone_before_several_together)
{
    assert_steps(stored(MEASURE_PLAIN | MEASURE_ALL_MEDIA | MEASURE_ALL_RESULTS, 0),
                 "same plain media results plain+media plain+media+results " SUMMARIES);
}

Test(search, leaves_the_summary_its_share_of_the_cap)
{
    assert_steps(stored(EVERYTHING, 0),
                 "same plain older_media media clip newest_results results calls "
                 "plain+media+clip+results " SUMMARIES);
}

Test(search, starts_with_what_the_error_names)
{
    assert_steps(stored(MEASURE_PLAIN | MEASURE_CLIP, MEASURE_CLIP),
                 "clip plain plain+clip " SUMMARIES);
}

Test(search, suspects_an_overflow_if_results_were_withheld_the_turn_before)
{
    struct prospects prospects = stored(MEASURE_ALL_RESULTS, 0);
    struct fault filtered = {.view.kind = SETTLE_FAULT_FILTERED};

    prospects.was_starved = true;
    assert_steps(prospects, "same summary results full_summary no_past");
    assert_str(str_of(steps(prospects, filtered, &default_options)), "same results " SUMMARIES);
}

Test(search, sheds_only_media_for_a_request_of_too_many_bytes)
{
    struct fault fault = {.view = {.kind = SETTLE_FAULT_OVERFLOW, .status = 413},
                          .may_count_bytes = true};

    assert_str(str_of(steps(stored(EVERYTHING, 0), fault, &default_options)), "older_media media");
}

Test(search, takes_no_step_if_nothing_stored_is_to_blame)
{
    struct prospects prospects = stored(EVERYTHING, 0);

    prospects.blames_caller = true;
    assert_steps(prospects, "");
    assert_steps((struct prospects){0}, "");
}

Test(search, keeps_within_each_budget)
{
    assert_steps_with(SETTLE_OPTION_SEARCH_STEPS, 0, "");
    assert_steps_with(SETTLE_OPTION_SEARCH_STEPS, 2, "same plain");
    assert_steps_with(SETTLE_OPTION_BACKOFFS, 0, "plain clip plain+clip " SUMMARIES);
    assert_steps_with(SETTLE_OPTION_COMPACTIONS, 0, "same plain clip plain+clip");
    assert_steps_with(SETTLE_OPTION_REQUESTS, 1, "");
    assert_steps_with(SETTLE_OPTION_REQUESTS, 2, "plain+clip");
}

Test(search, suits_only_faults_that_may_be_about_something_stored)
{
    static const struct {
        struct fault fault;
        bool blindly, if_inward;
    } cases[] = {
        {{.view = {.kind = SETTLE_FAULT_BAD_REQUEST, .status = 422}}, true, true},
        {{.view = {.kind = SETTLE_FAULT_BAD_REQUEST, .status = 404}}, false, true},
        {{.view = {.kind = SETTLE_FAULT_BAD_REQUEST, .status = 400, .had_effects = true}},
         false,
         false},
        {{.view = {.kind = SETTLE_FAULT_SERVER, .status = 500}}, false, true},
        {{.view = {.kind = SETTLE_FAULT_AUTH, .status = 401}}, false, false},
        {{.view.kind = SETTLE_FAULT_OVERFLOW}, false, false},
        {{.view.kind = SETTLE_FAULT_OVERFLOW, .may_count_bytes = true}, true, true},
        {{.view.kind = SETTLE_FAULT_FILTERED}, false, false},
        {{.view.kind = SETTLE_FAULT_FILTERED, .is_about_input = true}, true, true},
        {{.view.kind = SETTLE_FAULT_FILTERED, .is_about_input = true, .is_guardrail = true},
         false,
         false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect_eq(search_suits(&cases[i].fault, false), cases[i].blindly, "case %zu", i);
        cr_expect_eq(search_suits(&cases[i].fault, true), cases[i].if_inward, "case %zu", i);
    }
}
