/* The caller's side of a story: its config, hooks and input. */
#include "oracle/cast.h"

#include "oracle/exposure.h"
#include "oracle/require.h"

#define TOOLS \
    "[{\"name\":\"look\",\"description\":\"Look.\",\"input_schema\":{\"type\":\"object\"}}]"
#define PNG "\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
#define SYSTEM "Be brief."

enum { TINY_WINDOW_TOKENS = 200 };

/* The defaults, as the docs give them. */
static const int64_t usual[OPTION_KINDS] = {16,     4,     2,      3,       8, 3,       1, 1000,
                                            300000, 30000, 300000, 7200000, 0, 1800000, 12};

static void
maybe_cancel(struct cast *cast)
{
    if (one_in(cast->dice, 40))
        settle_turn_cancel(cast->turn);
}

static bool
validate(const settle_message *answer, const char **note, void *user)
{
    static const char *const notes[] = {NULL, "Say it otherwise.", " "};
    struct cast *cast = user;

    SPARED(promises_on_validate(&cast->promises, answer));
    maybe_cancel(cast);
    *note = PICK(cast->dice, notes);
    return !one_in(cast->dice, 4);
}

static void
decide(const settle_fault *fault, settle_choice *choice, void *user)
{
    static const int64_t waits[] = {0, 5000, -1, INT64_MAX};
    struct cast *cast = user;

    maybe_cancel(cast);
    if (choice->kind == SETTLE_DECISION_FAIL && one_in(cast->dice, 2))
        choice->kind = SETTLE_DECISION_BACKOFF;
    if (one_in(cast->dice, 3)) {
        choice->kind = (settle_decision_kind)roll(cast->dice, DECISION_KINDS + 1);
        choice->wait_ms = PICK(cast->dice, waits);
        choice->reason = one_in(cast->dice, 2) ? "the dice say so" : NULL;
    }
    if (fault->kind == SETTLE_FAULT_AUTH)
        choice->key = DUMMY_KEY;
}

static const char *
compact(settle_str transcript, void *user)
{
    static const char *const summaries[] = {"The hook's summary.", NULL, " \n", "Bad \xff UTF-8."};
    struct cast *cast = user;

    REQUIRE(!str_has(transcript, SPOILT), "a transcript has words that were discarded");
    SPARED(promises_on_compact(&cast->promises));
    maybe_cancel(cast);
    return PICK(cast->dice, summaries);
}

static void
add_model(struct cast *cast, size_t index, int64_t context_window)
{
    static const char *const structured[] = {
        [SETTLE_DIALECT_ANTHROPIC] = "{\"output_format\":{\"type\":\"json_schema\"}}",
        [SETTLE_DIALECT_OPENAI_CHAT] = "{\"response_format\":{\"type\":\"json_object\"}}",
        [SETTLE_DIALECT_OPENAI_RESPONSES] = "{\"text\":{\"format\":{\"type\":\"json_object\"}}}",
        [SETTLE_DIALECT_GEMINI] = "{\"generationConfig\":{\"responseMimeType\":\"a/json\"}}",
        [SETTLE_DIALECT_BEDROCK] =
            "{\"outputConfig\":{\"textFormat\":{\"type\":\"json_schema\"}}}"};
    const char name[] = {(char)('a' + index), '\0'};
    /* No request is ever sent. */
    settle_model model = {.size = sizeof model,
                          .name = name,
                          .url = "http://127.0.0.1:1",
                          .key = DUMMY_KEY,
                          .context_window = context_window};

    model.dialect = (settle_dialect)(1 + roll(cast->dice, SETTLE_DIALECT_BEDROCK));
    model.max_tokens = one_in(cast->dice, 2) ? 100 : 0;
    model.params = one_in(cast->dice, 8) ? structured[model.dialect] : NULL;
    REQUIRE_OK(settle_config_add_model(cast->config, &model));
}

static void
choose_options(struct cast *cast, int64_t *options)
{
    memcpy(options, usual, sizeof usual);
    if (one_in(cast->dice, 3)) {
        size_t budget = roll(cast->dice, SETTLE_OPTION_REPAIRS + 1);

        options[budget] = (budget == SETTLE_OPTION_REQUESTS) + (int64_t)roll(cast->dice, 4);
    }
    if (one_in(cast->dice, 3))
        options[SETTLE_OPTION_SEARCH_STEPS] = (int64_t)roll(cast->dice, 3);
    if (one_in(cast->dice, 6))
        options[SETTLE_OPTION_TURN_TIMEOUT_MS] = 5000;
    if (one_in(cast->dice, 6))
        options[SETTLE_OPTION_ATTEMPT_TIMEOUT_MS] = 100000;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (options[i] != usual[i])
            REQUIRE_OK(settle_config_set_option(cast->config, (settle_option)i, options[i]));
}

void
choose_config(struct cast *cast, struct terms *terms)
{
    settle_hooks hooks = {.size = sizeof hooks};

    REQUIRE_OK(settle_config_new(&cast->config));
    for (size_t i = 0, count = 1 + roll(cast->dice, MOST_MODELS); i < count; i++)
        add_model(cast, i, one_in(cast->dice, 6) ? TINY_WINDOW_TOKENS : 0);
    choose_options(cast, terms->options);
    if (one_in(cast->dice, 2))
        REQUIRE_OK(settle_config_set_tools(cast->config, TOOLS, strlen(TOOLS)));
    hooks.validate = one_in(cast->dice, 3) ? validate : NULL;
    hooks.decide = one_in(cast->dice, 3) ? decide : NULL;
    hooks.compact = one_in(cast->dice, 4) ? compact : NULL;
    REQUIRE_OK(settle_config_set_hooks(cast->config, &hooks));
    terms->has_decide_hook = hooks.decide != NULL;
}

void
choose_usual_config(struct cast *cast, struct terms *terms, int64_t context_window)
{
    REQUIRE_OK(settle_config_new(&cast->config));
    add_model(cast, 0, context_window);
    memcpy(terms->options, usual, sizeof usual);
    REQUIRE_OK(settle_config_set_system(cast->config, SYSTEM, strlen(SYSTEM)));
    REQUIRE_OK(settle_config_set_tools(cast->config, TOOLS, strlen(TOOLS)));
}

static void
add_filler(struct buf *text, struct dice *dice)
{
    static const size_t repeats[] = {0, 10, 40, 120};

    for (size_t i = PICK(dice, repeats); i > 0; i--)
        buf_add_text(text, " and \xe2\x82\xac so on,");
}

static void
hand_in_result(struct cast *cast, const char *id)
{
    bool is_error = one_in(cast->dice, 4);
    struct buf text = {0};
    settle_status status;

    add_filler(&text, cast->dice);
    status = EXPOSED(settle_history_add_result(cast->promises.history, CONVERSATION, id,
                                               buf_text(&text), text.size, is_error));
    REQUIRE(status == SETTLE_OK || status == SETTLE_ERR_NOMEM, "a result is refused: %s",
            settle_history_error(cast->promises.history));
    promises_on_result(&cast->promises, status == SETTLE_OK ? id : NULL);
    buf_fini(&text);
}

void
hand_in_results(struct cast *cast)
{
    static const size_t times[] = {1, 1, 1, 1, 0, 2};
    settle_message *open;

    REQUIRE_OK(settle_history_open_calls(cast->promises.history, CONVERSATION, &open));
    for (size_t i = settle_message_call_count(open); i-- > 0;)
        for (size_t left = PICK(cast->dice, times); left > 0; left--)
            hand_in_result(cast, settle_block_id(settle_message_call(open, i)));
    cast->has_results = settle_message_call_count(open) > 0;
    settle_message_free(open);
}

static bool
is_taken(settle_status status)
{
    REQUIRE(status == SETTLE_OK || status == SETTLE_ERR_NOMEM, "input is refused");
    return status == SETTLE_OK;
}

bool
give_input(struct cast *cast, struct terms *terms, struct buf *prompt)
{
    if (one_in(cast->dice, 12)) {
        terms->only_compacts = true;
        return is_taken(settle_turn_compact(cast->turn));
    }
    if (cast->has_results ? !one_in(cast->dice, 3) : one_in(cast->dice, 20))
        return true;
    buf_printf(prompt, "Prompt %zu.", ++cast->serial);
    add_filler(prompt, cast->dice);
    terms->prompt = buf_text(prompt);
    return is_taken(EXPOSED(settle_turn_add_text(cast->turn, prompt->data, prompt->size))) &&
           (!one_in(cast->dice, 10) ||
            is_taken(EXPOSED(settle_turn_add_image(cast->turn, PNG, sizeof PNG - 1))));
}
