#include "turn/plan.h"

#include "shell/input.h"
#include "shell/print.h"
#include "turn/attachments.h"
#include "turn/limits.h"
#include "turn/metadata.h"
#include "turn/models.h"
#include "turn/settings.h"

enum { SYSTEM, SYSTEM_FILE, TOOLS, NOTE, ATTACH, IMAGE };

static const struct flag prompt_rows[] = {
    {"system", "TEXT", FLAG_TEXT, SYSTEM, "the system prompt from now on; '' removes it"},
    {"system-file", "FILE", FLAG_TEXT, SYSTEM_FILE, "the same, from a file"},
    {"tools", "FILE", FLAG_TEXT, TOOLS, "the tools from now on, as a JSON array"},
    {"note", "TEXT", FLAG_TEXT, NOTE, "your program's words, not the user's; repeatable"},
    {"attach", "FILE", FLAG_TEXT, ATTACH, "an image, a PDF or text to add; repeatable"},
    {"image", "FILE", FLAG_TEXT, IMAGE, "a PNG, JPEG, GIF or WebP to add; repeatable"},
};

static const struct flag recovery_rows[] = {
    {"max-requests", "N", FLAG_COUNT, SETTLE_OPTION_REQUESTS,
     "requests in a turn, over all paths (16)"},
    {"max-backoffs", "N", FLAG_COUNT, SETTLE_OPTION_BACKOFFS,
     "waits and retries, for each model (4)"},
    {"max-raises", "N", FLAG_COUNT, SETTLE_OPTION_RAISES, "retries with a higher token limit (2)"},
    {"max-continues", "N", FLAG_COUNT, SETTLE_OPTION_CONTINUES,
     "requests for the rest of a cut text (3)"},
    {"max-pauses", "N", FLAG_COUNT, SETTLE_OPTION_PAUSES,
     "resumptions of a paused server tool (8)"},
    {"max-compactions", "N", FLAG_COUNT, SETTLE_OPTION_COMPACTIONS,
     "rounds of compaction, for each model (3)"},
    {"max-repairs", "N", FLAG_COUNT, SETTLE_OPTION_REPAIRS, "repairs, for each cause (1)"},
    {"max-corrections", "N", FLAG_COUNT, SETTLE_OPTION_CORRECTIONS,
     "requests to mend what breaks its schema (2)"},
    {"max-search-steps", "N", FLAG_COUNT, SETTLE_OPTION_SEARCH_STEPS,
     "plainer requests after a rejection (12)"},
    {"max-turn-tokens", "N", FLAG_COUNT, SETTLE_OPTION_TURN_TOKENS,
     "output tokens in all attempts (0, which is off)"},
    {"backoff-base", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_BACKOFF_BASE_MS,
     "the first wait, and the most jitter (1)"},
    {"max-wait", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_MAX_WAIT_MS,
     "the longest wait that a server may ask for (300)"},
    {"connect-timeout", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_CONNECT_TIMEOUT_MS,
     "for connecting (30)"},
    {"stall-timeout", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_STALL_TIMEOUT_MS,
     "for silence, which any byte ends (300)"},
    {"idle-timeout", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_IDLE_TIMEOUT_MS,
     "for keep-alives with no new content (1800)"},
    {"attempt-timeout", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_ATTEMPT_TIMEOUT_MS,
     "for one request and its response (7200)"},
    {"turn-timeout", "SECONDS", FLAG_SECONDS, SETTLE_OPTION_TURN_TIMEOUT_MS,
     "for the whole turn (0, which is off)"},
};

static const struct flag wording_rows[] = {
    {"continue-wording", "TEXT", FLAG_TEXT, SETTLE_WORDING_CONTINUE,
     "asks the model for the rest of a cut answer"},
    {"summarise-wording", "TEXT", FLAG_TEXT, SETTLE_WORDING_SUMMARISE,
     "follows a transcript, and asks for its summary"},
    {"carry-on-wording", "TEXT", FLAG_TEXT, SETTLE_WORDING_CARRY_ON,
     "precedes a summary, and says that work goes on"},
};

const struct flag_group prompt_flags = FLAG_GROUP("Prompt options", prompt_rows);
const struct flag_group recovery_flags = FLAG_GROUP("Recovery options", recovery_rows);
const struct flag_group wording_flags = FLAG_GROUP("Wording options", wording_rows);

static bool
set_from_file(settle_config *config, const char *path,
              settle_status (*set)(settle_config *config, const char *text, size_t size))
{
    struct text contents;
    settle_str text;
    bool is_set = input_read_text(path, &contents, &text);

    if (is_set && set(config, text.data, text.size) != SETTLE_OK)
        is_set = complain("%s: %s", input_name(path), settle_config_error(config));
    text_close(&contents);
    return is_set;
}

static bool
apply(settle_config *config, const struct given *given)
{
    const struct flag_group *group = given->group;
    int key = given->flag->key;
    settle_status status = SETTLE_OK;

    if (group == &prompt_flags && key == TOOLS)
        return set_from_file(config, given->text, settle_config_set_tools);
    if (group == &prompt_flags && key == SYSTEM_FILE)
        return set_from_file(config, given->text, settle_config_set_system);
    if (group == &prompt_flags && key == SYSTEM)
        status = settle_config_set_system(config, given->text, strlen(given->text));
    else if (group == &recovery_flags)
        status = settle_config_set_option(config, (settle_option)key, given->number);
    else if (group == &limit_flags)
        status = settle_config_set_limit(config, (settle_limit)key, given->number);
    else if (group == &wording_flags)
        status = settle_config_set_wording(config, (settle_wording)key, given->text);
    return status == SETTLE_OK ||
           complain("--%s: %s", given->flag->name, settle_config_error(config));
}

bool
plan_configure(struct plan *plan, const struct arguments *arguments, enum plan_keys keys)
{
    must_succeed(settle_config_new(&plan->config));
    if (keys == WITH_KEYS_FROM_ENVIRONMENT)
        settle_config_use_environment(plan->config);
    if (!models_add(plan->config, arguments))
        return false;
    for (size_t i = 0; i < arguments->given_count; i++)
        if (!apply(plan->config, &arguments->given[i]))
            return false;
    return settings_apply(plan->config, arguments);
}

bool
plan_open(struct plan *plan, const struct arguments *arguments, settle_history_mode mode)
{
    struct store *store = &plan->store;

    if (!store_open(store, arguments, mode))
        return false;
    must_succeed(settle_turn_new(&plan->turn, plan->config, store->history, store->conversation));
    return true;
}

/* A turn finds a contradiction only as it begins, so another is exported in its place. */
bool
plan_check_settings(const struct plan *plan, const struct arguments *arguments)
{
    const struct store *store = &plan->store;
    settle_turn *rehearsal;
    char *body;
    size_t size;
    bool are_sound;

    if (!flag_first(arguments, &request_flags) && !flag_first(arguments, &answer_flags))
        return true;
    must_succeed(settle_turn_new(&rehearsal, plan->config, store->history, store->conversation));
    are_sound = settle_turn_export(rehearsal, &body, &size) != SETTLE_ERR_USAGE ||
                complain("%s", settle_turn_error(rehearsal));
    settle_free(body);
    settle_turn_free(rehearsal);
    return are_sound;
}

static bool
add_note(settle_turn *turn, const char *text)
{
    settle_status status = settle_turn_add_note(turn, text, strlen(text));

    if (status == SETTLE_ERR_USAGE)
        return complain("a note is blank");
    must_succeed(status);
    return true;
}

static bool
add_image(settle_turn *turn, const char *path)
{
    struct text image;
    bool is_added = input_read(path, &image);

    if (is_added) {
        settle_status status = settle_turn_add_image(turn, image.data, image.size);

        if (status == SETTLE_ERR_INPUT)
            is_added = complain("%s is not a PNG, JPEG, GIF or WebP image", input_name(path));
        else
            must_succeed(status);
    }
    text_close(&image);
    return is_added;
}

/* Returns false if the text is blank. */
static bool
add_text(settle_turn *turn, settle_str text)
{
    settle_status status = settle_turn_add_text(turn, text.data, text.size);

    if (status != SETTLE_ERR_USAGE)
        must_succeed(status);
    return status == SETTLE_OK;
}

/* Blank input is no prompt, and no error: the turn resumes. */
static bool
add_standard_input(settle_turn *turn)
{
    struct text contents;
    settle_str text;
    bool is_read = input_read_text("-", &contents, &text);

    if (is_read)
        add_text(turn, text);
    text_close(&contents);
    return is_read;
}

bool
plan_add_prompt(struct plan *plan, const struct arguments *arguments, const char *operand)
{
    bool reads_input = arguments->operand_count > 0 && strcmp(arguments->operands[0], "-") == 0;

    for (const struct given *given = NULL; flag_next(arguments, &prompt_flags, &given);) {
        if (given->flag->key == ATTACH && reads_input && strcmp(given->text, "-") == 0)
            return complain("standard input cannot be both an attachment and the prompt");
        if (given->flag->key == NOTE && !add_note(plan->turn, given->text))
            return false;
        if (given->flag->key == ATTACH && !attach_to_prompt(plan->turn, given->text))
            return false;
        if (given->flag->key == IMAGE && !add_image(plan->turn, given->text))
            return false;
    }
    if (!operand)
        return true;
    if (strcmp(operand, "-") == 0)
        return add_standard_input(plan->turn);
    return add_text(plan->turn, str_from(operand)) || complain("the prompt is blank");
}

bool
plan_add_metadata(struct plan *plan, const struct arguments *arguments)
{
    settle_metadata metadata = metadata_from_flags(arguments);

    return store_check(&plan->store, settle_turn_set_metadata(plan->turn, &metadata));
}

void
plan_release(struct plan *plan)
{
    settle_turn_free(plan->turn);
    store_close(&plan->store);
    settle_config_free(plan->config);
}
