#include "oracle/story.h"

#include "oracle/cast.h"
#include "oracle/conversation.h"
#include "oracle/exposure.h"
#include "oracle/require.h"

#include <stdio.h>

static void
on_event(const settle_event *event, void *user)
{
    struct cast *cast = user;

    SPARED(promises_on_event(&cast->promises, event, cast->now));
    if (cast->events_to_cancel > 0 && --cast->events_to_cancel == 0)
        settle_turn_cancel(cast->turn);
}

static void
require_exportable_anywhere(struct cast *cast, const char *conversation)
{
    for (settle_dialect dialect = SETTLE_DIALECT_ANTHROPIC; settle_dialect_name(dialect); dialect++)
        require_exportable(cast->promises.history, conversation, dialect, "a");
}

static void
commit_onto_fork(struct cast *cast)
{
    char fork[32];
    settle_status status;

    snprintf(fork, sizeof fork, "fork %zu", ++cast->serial);
    status = EXPOSED(settle_turn_commit(cast->turn, fork));
    if (status == SETTLE_ERR_NOMEM)
        status = settle_turn_commit(cast->turn, fork);
    REQUIRE(status == SETTLE_OK, "a lost answer cannot be forked: %s",
            settle_history_error(cast->promises.history));
    promises_on_fork(&cast->promises, cast->turn, fork);
    require_exportable_anywhere(cast, fork);
}

static void
count_turn(const settle_turn *turn, struct tally *tally)
{
    settle_status status = settle_turn_status(turn);
    const settle_attempt *attempt;

    tally->statuses |= 1U << status;
    tally->hash = mix_bits(tally->hash + status);
    for (size_t i = 0; status == SETTLE_OK && (attempt = settle_turn_attempt(turn, i)); i++) {
        tally->recovered |= attempt->fault ? 1U << attempt->decision->kind : 0;
        tally->summaries += attempt->is_summary && !attempt->fault;
    }
}

static void
run_turn(struct cast *cast, const struct terms *terms, struct tally *tally)
{
    settle_turn_on_event(cast->turn, on_event, cast);
    settle_turn_set_seed(cast->turn, cast->serial);
    cast->events_to_cancel = one_in(cast->dice, 10) ? 1 + roll(cast->dice, 24) : 0;
    promises_begin_turn(&cast->promises, terms);
    if (!drive_turn(cast)) {
        settle_turn_free(cast->turn);
        cast->turn = NULL;
    }
    promises_end_turn(&cast->promises, cast->turn);
    if (!cast->turn)
        return;
    count_turn(cast->turn, tally);
    if (settle_turn_status(cast->turn) == SETTLE_ERR_CONFLICT)
        commit_onto_fork(cast);
}

/* `terms` has what outlasts a turn. */
static void
take_turn(struct cast *cast, struct terms terms, struct tally *tally)
{
    struct buf prompt = {0};

    hand_in_results(cast);
    if (EXPOSED(settle_turn_new(&cast->turn, cast->config, cast->promises.history, CONVERSATION)) ==
            SETTLE_OK &&
        give_input(cast, &terms, &prompt))
        run_turn(cast, &terms, tally);
    settle_turn_free(cast->turn);
    buf_fini(&prompt);
}

static void
change_system_prompt(struct cast *cast)
{
    char system[32];

    snprintf(system, sizeof system, "Follow rule %zu.", ++cast->serial);
    REQUIRE_OK(settle_config_set_system(cast->config, system, strlen(system)));
    cast->promises.has_new_setup = true;
}

void
tell_story(struct dice *dice, size_t most_turns, struct tally *tally)
{
    struct cast cast = {.dice = dice, .promises.has_new_setup = true};
    struct terms terms = {0};

    REQUIRE_OK(settle_history_open(&cast.promises.history, NULL, SETTLE_HISTORY_CREATE));
    choose_config(&cast, &terms);
    for (size_t turns = 1 + roll(dice, most_turns); turns > 0; turns--) {
        if (one_in(dice, 6))
            change_system_prompt(&cast);
        take_turn(&cast, terms, tally);
    }
    require_exportable_anywhere(&cast, CONVERSATION);
    mask_minted_ids(&cast.promises.stored);
    tally->hash = str_hash(buf_str(&cast.promises.stored), tally->hash);
    settle_config_free(cast.config);
    settle_history_close(cast.promises.history);
    promises_fini(&cast.promises);
}
