/* Memory runs out in a config, and in whole turns. */
#include "oracle/describe.h"
#include "oracle/require.h"
#include "oracle/standoff.h"
#include "oracle/stickler.h"
#include "oracle/story.h"
#include "starve.h"
#include "support/scratch.h"

#include <inttypes.h>

enum { MOST_TURNS = 4, MOST_SEEDS = 2000, MOST_STANDOFF_BYTES = 12000 };

/* A setter that fails changes nothing, so it can be called again. */
#define INSIST(call) ((void)(SURVIVES(call) || (REQUIRE_OK(call), true)))

static void
describe_request(struct buf *outcome, const settle_request *request)
{
    describe_text(outcome, "url", str_of(request->url));
    for (const char *const *header = request->headers; *header; header++)
        describe_text(outcome, "header", str_of(*header));
    describe_text(outcome, "body", request->body);
}

static void
build_request(const settle_model *model, struct buf *outcome)
{
    static const char tools[] =
        "[{\"name\":\"look\",\"description\":\"Look.\",\"input_schema\":{},\"strict\":true}]";
    settle_history *history;
    settle_config *config;
    settle_turn *turn;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    INSIST(settle_config_new(&config));
    INSIST(settle_config_add_model(config, model));
    INSIST(settle_config_set_system(config, "Be brief.", strlen("Be brief.")));
    INSIST(settle_config_set_tools(config, tools, strlen(tools)));
    INSIST(settle_config_set_wording(config, SETTLE_WORDING_CONTINUE, "Go on."));
    INSIST(settle_turn_new(&turn, config, history, "talk"));
    INSIST(settle_turn_add_text(turn, "Look!", strlen("Look!")));
    INSIST(settle_turn_add_image(turn, "GIF89a and more", strlen("GIF89a and more")));
    REQUIRE(settle_turn_step(turn, 0) == SETTLE_STEP_SEND, "nothing is sent");
    describe_request(outcome, settle_turn_request(turn));
    settle_turn_free(turn);
    settle_config_free(config);
    settle_history_close(history);
}

static void
configure(const void *model, struct buf *outcome)
{
    build_request(model, outcome);
    has_run_out = false; /* each call was made again, so the request must be right */
}

static void
sign(const void *model, struct buf *outcome)
{
    const int64_t new_year_2027_ms = INT64_C(1798761600000);
    settle_history *history;
    settle_config *config;
    settle_turn *turn;
    settle_step step;

    REQUIRE_OK(settle_history_open(&history, NULL, SETTLE_HISTORY_CREATE));
    REQUIRE_OK(settle_config_new(&config));
    INSIST(settle_config_add_model(config, model));
    REQUIRE_OK(settle_turn_new(&turn, config, history, "talk"));
    REQUIRE_OK(settle_turn_add_text(turn, "Hi", strlen("Hi")));
    is_exposed = true;
    step = settle_turn_step(turn, new_year_2027_ms);
    end_exposure(settle_turn_status(turn));
    if (step == SETTLE_STEP_SEND)
        describe_request(outcome, settle_turn_request(turn));
    settle_turn_free(turn);
    settle_config_free(config);
    settle_history_close(history);
}

Test(memory, signing)
{
    starve("signing", sign,
           &(settle_model){.size = sizeof(settle_model),
                           .name = "claude:0",
                           .cloud = SETTLE_CLOUD_BEDROCK,
                           .region = "eu-north-1",
                           .url = "http://127.0.0.1:1/base?b=1&a=2",
                           .headers = (const char *const[]){"anthropic-beta: one, two", NULL},
                           .aws_credentials =
                               &(settle_aws_credentials){"dummy-id", DUMMY_KEY, "dummy-token"}});
}

Test(memory, config)
{
    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect); dialect++)
        starve(settle_dialect_name(dialect), configure,
               &(settle_model){.size = sizeof(settle_model),
                               .name = "a model",
                               .dialect = dialect,
                               .url = "http://127.0.0.1:1/base",
                               .key = DUMMY_KEY,
                               .params = json_of("{'top_k':3,'tools':[{'type':'hosted'}]}"),
                               .headers = (const char *const[]){"X-Trace: on", NULL}});
}

static void
tell(const void *seed, struct buf *outcome)
{
    struct tally tally = {0};

    tell_story(&(struct dice){.state = mix_bits(*(const uint64_t *)seed)}, MOST_TURNS, &tally);
    buf_printf(outcome, "%" PRIu64, tally.hash);
}

/* Starves the first story that is of a kind. The story itself holds each turn to the promises. */
static void
starve_story(const struct tally *kind)
{
    for (uint64_t seed = 0; seed < MOST_SEEDS; seed++) {
        struct tally tally = {0};

        tell_story(&(struct dice){.state = mix_bits(seed)}, MOST_TURNS, &tally);
        if ((tally.recovered & kind->recovered) == kind->recovered &&
            (tally.statuses & kind->statuses) == kind->statuses &&
            tally.summaries >= kind->summaries) {
            starve(text_of("story %" PRIu64, seed), tell, &seed);
            return;
        }
    }
    cr_assert_fail("no story is of that kind");
}

Test(memory, turns_that_retry)
{
    starve_story(
        &(struct tally){.recovered = 1 << SETTLE_DECISION_BACKOFF | 1 << SETTLE_DECISION_FALLBACK});
    starve_story(&(struct tally){.recovered = 1 << SETTLE_DECISION_RAISE});
    starve_story(&(struct tally){.recovered = 1 << SETTLE_DECISION_REPAIR});
}

Test(memory, turns_that_continue)
{
    starve_story(&(struct tally){.recovered = 1 << SETTLE_DECISION_CONTINUE});
    starve_story(&(struct tally){.recovered = 1 << SETTLE_DECISION_COMMIT});
}

Test(memory, turns_that_compact)
{
    starve_story(&(struct tally){.recovered = 1 << SETTLE_DECISION_COMPACT, .summaries = 1});
}

Test(memory, turns_that_fail)
{
    starve_story(&(struct tally){.statuses = 1 << SETTLE_ERR_FAULT | 1 << SETTLE_ERR_CANCELLED});
    starve_story(&(struct tally){.statuses = 1 << SETTLE_ERR_CONFLICT});
}

static void
stand_off(const void *seed, struct buf *outcome)
{
    struct standoff_tally tally = {0};

    tell_standoff(&(struct dice){.state = mix_bits(*(const uint64_t *)seed)}, MOST_TURNS, &tally);
    buf_printf(outcome, "%" PRIu64, tally.hash);
}

/* Starves the first short standoff that is of a kind. */
static void
starve_standoff(const struct standoff_tally *kind)
{
    for (uint64_t seed = 0; seed < MOST_SEEDS; seed++) {
        struct standoff_tally tally = {0};

        tell_standoff(&(struct dice){.state = mix_bits(seed)}, MOST_TURNS, &tally);
        if ((tally.losses & kind->losses) == kind->losses &&
            (tally.summarisers & kind->summarisers) == kind->summarisers &&
            tally.foresights >= kind->foresights && tally.clearings >= kind->clearings &&
            tally.bytes <= MOST_STANDOFF_BYTES) {
            starve(text_of("standoff %" PRIu64, seed), stand_off, &seed);
            return;
        }
    }
    cr_assert_fail("no standoff is of that kind");
}

Test(memory, turns_that_search)
{
    starve_standoff(&(struct standoff_tally){.losses = 1 << SETTLE_LOSS_REASONING |
                                                       1 << SETTLE_LOSS_SERVER_BLOCKS});
    starve_standoff(&(struct standoff_tally){.losses = 1 << SETTLE_LOSS_MEDIA});
    starve_standoff(&(struct standoff_tally){.losses = 1 << SETTLE_LOSS_WITHHELD});
}

Test(memory, turns_that_search_as_far_as_a_summary)
{
    starve_standoff(
        &(struct standoff_tally){.losses = 1 << SETTLE_LOSS_CLIPPED | 1 << SETTLE_LOSS_SUMMARISED});
    starve_standoff(&(struct standoff_tally){.losses = 1 << SETTLE_LOSS_DROPPED,
                                             .summarisers = 1 << SUMMARISER_WORDY});
}

Test(memory, turns_that_look_ahead)
{
    starve_standoff(
        &(struct standoff_tally){.losses = 1 << SETTLE_LOSS_SUMMARISED, .foresights = 1});
}

Test(memory, clearing)
{
    starve_standoff(&(struct standoff_tally){.clearings = 1});
}
