#include "oracle/standoff.h"

#include "base/base64.h"
#include "oracle/cast.h"
#include "oracle/conversation.h"
#include "oracle/exposure.h"
#include "oracle/require.h"

/* Padded to a multiple of three bytes, so that what follows has one spelling in base64. */
#define PNG "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0"

enum {
    SMALL_WINDOW_TOKENS = 1500,
    /* An answer, and short results or a short prompt, take no more than this. */
    SHORT_TURN_BYTES = 2000
};

struct standoff {
    struct cast cast;
    struct terms terms;
    struct ledger ledger;
    struct stickler stickler;
    bool knows_window;
    struct standoff_tally *tally;
};

/* The mark is in the middle, where clipping takes it; and twice, in case a part ends inside it. */
static void
write_marked(struct standoff *standoff, struct buf *text, enum thing_kind kind, size_t size)
{
    size_t serial = ++standoff->cast.serial;

    while (text->size < size / 2)
        buf_add_text(text, "and \xe2\x82\xac so on, ");
    buf_printf(text, "Mark %zu. Mark %zu.", serial, serial);
    while (text->size < size)
        buf_add_text(text, " and so forth,");
    ledger_add(&standoff->ledger, kind, "Mark %zu.", serial);
}

static size_t
choose_size(struct dice *dice)
{
    static const size_t sizes[] = {0, 0, 300, 1500, 6000};

    return PICK(dice, sizes);
}

static size_t
choose_result_size(struct dice *dice)
{
    return one_in(dice, 500) ? (size_t)2 * MOST_STRING_BYTES : choose_size(dice);
}

/* Answers all of the open calls, and says whether there were any. */
static bool
hand_in_marked_results(struct standoff *standoff, bool are_short)
{
    struct cast *cast = &standoff->cast;
    settle_message *open;
    size_t count;

    REQUIRE_OK(settle_history_open_calls(cast->promises.history, CONVERSATION, &open));
    count = settle_message_call_count(open);
    for (size_t i = 0; i < count; i++) {
        const char *id = settle_block_id(settle_message_call(open, i));
        struct buf text = {0};

        write_marked(standoff, &text, THING_RESULT, are_short ? 0 : choose_result_size(cast->dice));
        REQUIRE_OK(settle_history_add_result(cast->promises.history, CONVERSATION, id, text.data,
                                             text.size, false));
        promises_on_result(&cast->promises, id);
        buf_fini(&text);
    }
    settle_message_free(open);
    return count > 0;
}

/* Adds the image's mark to `own_input`. */
static void
attach_image(struct standoff *standoff, struct buf *own_input)
{
    struct buf image = {0}, mark = {0};

    buf_add(&image, (settle_str){PNG, sizeof PNG - 1});
    buf_printf(&image, "image%07zu", ++standoff->cast.serial);
    base64_encode(&mark, str_after(buf_str(&image), sizeof PNG - 1));
    REQUIRE_OK(settle_turn_add_image(standoff->cast.turn, image.data, image.size));
    ledger_add(&standoff->ledger, THING_MEDIA, "%s", buf_text(&mark));
    buf_add(own_input, buf_str(&mark));
    buf_fini(&image);
    buf_fini(&mark);
}

static void
enter_answer(struct ledger *ledger, size_t serial)
{
    ledger_add(ledger, THING_ANSWER, "Answer %zu.", serial);
    ledger_add(ledger, THING_REASONING, "\"sig%zu\"", serial);
    ledger_add(ledger, THING_SERVER_BLOCK, "\"srv_%zu\"", serial);
    ledger_add(ledger, THING_SERVER_BLOCK, "\"mcp_%zu\"", serial);
    ledger_add(ledger, THING_ID, "\"call_%zu_", serial);
    ledger_add(ledger, THING_ID, "\"msg_%zu\"", serial);
}

/* A broken promise is reported with the attempts that led to it. */
static void
require_of_turn(const settle_turn *turn, bool condition, const char *what)
{
    const settle_attempt *attempt;
    struct buf attempts = {0};

    if (condition)
        return;
    for (size_t i = 0; (attempt = settle_turn_attempt(turn, i)); i++)
        buf_printf(&attempts, "\n%s (%s) %s: %s", attempt->is_summary ? "summary" : "answer",
                   settle_dialect_name(attempt->dialect),
                   attempt->fault ? attempt->fault->message : "", attempt->decision->reason);
    REQUIRE(false, "%s%s", what, buf_text(&attempts));
}

static void
count_turn(struct standoff *standoff)
{
    const struct stickler *stickler = &standoff->stickler;
    const settle_turn *turn = standoff->cast.turn;
    struct standoff_tally *tally = standoff->tally;

    tally->rejected_turns += stickler->rejections > 0;
    tally->foresights += settle_turn_attempt(turn, 0)->is_summary;
    for (size_t i = 0; settle_turn_attempt(turn, i); i++)
        tally->summarisers |=
            settle_turn_attempt(turn, i)->is_summary ? 1U << stickler->summariser : 0;
    for (size_t i = 0; settle_turn_loss(turn, i); i++) {
        tally->losses |= 1U << settle_turn_loss(turn, i)->kind;
        tally->hash = str_hash(str_of(settle_turn_loss(turn, i)->message), tally->hash);
    }
    for (const struct grudge *grudge = stickler->grudges;
         grudge < stickler->grudges + stickler->grudge_count; grudge++) {
        tally->grudges |= 1U << grudge->kind;
        tally->things |= grudge->kind == GRUDGE_THING ? 1U << grudge->thing.kind : 0;
    }
}

static void
on_event(const settle_event *event, void *user)
{
    struct cast *cast = user;

    SPARED(promises_on_event(&cast->promises, event, cast->now));
}

static void
check_commit(struct standoff *standoff, settle_str image_mark)
{
    const settle_turn *turn = standoff->cast.turn;
    settle_str accepted = buf_str(&standoff->stickler.accepted);

    require_of_turn(turn, settle_turn_status(turn) == SETTLE_OK, "there is no way on");
    REQUIRE(image_mark.size == 0 || str_find(accepted, image_mark),
            "the prompt has lost its image");
    REQUIRE(standoff->cast.promises.turn.requests > 1 || !settle_turn_loss(turn, 0),
            "a turn that met no trouble has a loss");
    ledger_settle(&standoff->ledger, turn, accepted);
    ledger_note_request(&standoff->ledger, accepted);
    enter_answer(&standoff->ledger, standoff->cast.serial);
    count_turn(standoff);
}

struct plot {
    bool has_prompt, has_image;
    size_t prompt_size, grudges;
};

/* False if memory ran out. */
static bool
play_turn(struct standoff *standoff, struct plot plot)
{
    struct cast *cast = &standoff->cast;
    struct terms terms = standoff->terms;
    struct buf prompt = {0}, own_input = {0};
    bool has_memory;

    settle_turn_free(cast->turn);
    REQUIRE_OK(settle_turn_new(&cast->turn, cast->config, cast->promises.history, CONVERSATION));
    if (plot.has_prompt) {
        write_marked(standoff, &prompt, THING_PROMPT, plot.prompt_size);
        terms.prompt = buf_text(&prompt);
        REQUIRE_OK(settle_turn_add_text(cast->turn, prompt.data, prompt.size));
        buf_add(&own_input, buf_str(&prompt));
    }
    if (plot.has_prompt && plot.has_image)
        attach_image(standoff, &own_input);
    settle_turn_on_event(cast->turn, on_event, cast);
    settle_turn_set_seed(cast->turn, cast->serial);
    stickler_begin_turn(&standoff->stickler, plot.grudges, buf_str(&own_input));
    promises_begin_turn(&cast->promises, &terms);
    drive_turn(cast);
    promises_end_turn(&cast->promises, cast->turn);
    has_memory = !has_been_starved || settle_turn_status(cast->turn) != SETTLE_ERR_NOMEM;
    if (has_memory)
        check_commit(standoff, str_after(buf_str(&own_input), prompt.size));
    buf_fini(&prompt);
    buf_fini(&own_input);
    return has_memory;
}

/* This turn brings nothing that a server could take against. */
static bool
play_next_turn(struct standoff *standoff)
{
    bool has_results = hand_in_marked_results(standoff, true);
    size_t requests = 0;

    stickler_leave_room(&standoff->stickler, SHORT_TURN_BYTES);
    if (!play_turn(standoff, (struct plot){.has_prompt = !has_results}))
        return false;
    /* Only a window that is known to be nearly full may call for a summary first. */
    for (size_t i = 0; settle_turn_attempt(standoff->cast.turn, i); i++)
        requests +=
            !standoff->knows_window || !settle_turn_attempt(standoff->cast.turn, i)->is_summary;
    require_of_turn(standoff->cast.turn, requests == 1, "the turn after a repair is rejected too");
    return true;
}

static void
note_loss(const settle_loss *loss, void *losses)
{
    *(unsigned *)losses |= 1U << loss->kind;
}

static bool
clear(struct standoff *standoff)
{
    struct cast *cast = &standoff->cast;
    unsigned what = 1 + (unsigned)roll(cast->dice, 3), losses = 0;
    int64_t kept_turns = (int64_t)roll(cast->dice, 3);
    settle_status status = EXPOSED(settle_history_clear(cast->promises.history, CONVERSATION, what,
                                                        kept_turns, note_loss, &losses));

    REQUIRE(status == SETTLE_OK || (status == SETTLE_ERR_NOMEM && has_been_starved),
            "nothing can be cleared: %s", settle_history_error(cast->promises.history));
    promises_on_clear(&cast->promises, losses != 0);
    ledger_note_losses(&standoff->ledger, losses);
    standoff->tally->clearings += losses != 0;
    return status == SETTLE_OK;
}

static bool
play_scene(struct standoff *standoff, bool is_first)
{
    struct dice *dice = standoff->cast.dice;
    bool has_results = !one_in(dice, 8) && hand_in_marked_results(standoff, false);
    struct plot plot = {.has_prompt = !has_results || one_in(dice, 3)};

    plot.has_image = one_in(dice, 3);
    plot.prompt_size = choose_size(dice);
    plot.grudges = !is_first && one_in(dice, 3) ? 1 + one_in(dice, 4) : 0;
    if (!is_first && one_in(dice, 16) && !clear(standoff))
        return false;
    return play_turn(standoff, plot) &&
           (standoff->stickler.rejections == 0 || play_next_turn(standoff));
}

void
tell_standoff(struct dice *dice, size_t most_turns, struct standoff_tally *tally)
{
    struct standoff standoff = {.cast = {.dice = dice, .promises.has_new_setup = true},
                                .tally = tally};
    struct cast *cast = &standoff.cast;
    size_t turns = 2 + roll(dice, most_turns - 1);

    standoff.knows_window = one_in(dice, 5);
    standoff.stickler = (struct stickler){.dice = dice, .ledger = &standoff.ledger};
    if (one_in(dice, 3))
        standoff.stickler.summariser = (enum summariser)roll(dice, SUMMARISER_KINDS);
    cast->stickler = &standoff.stickler;
    REQUIRE_OK(settle_history_open(&cast->promises.history, NULL, SETTLE_HISTORY_CREATE));
    choose_usual_config(cast, &standoff.terms, standoff.knows_window ? SMALL_WINDOW_TOKENS : 0);
    for (size_t i = 0; i < turns && play_scene(&standoff, i == 0);)
        i++;
    mask_minted_ids(&cast->promises.stored);
    tally->hash = str_hash(buf_str(&cast->promises.stored), tally->hash);
    tally->bytes += cast->promises.stored.size;
    settle_turn_free(cast->turn);
    settle_config_free(cast->config);
    settle_history_close(cast->promises.history);
    promises_fini(&cast->promises);
    stickler_fini(&standoff.stickler);
    ledger_fini(&standoff.ledger);
}
