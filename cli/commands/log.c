#include "commands/command.h"
#include "report/describe.h"
#include "report/encode.h"
#include "shell/print.h"
#include "shell/store.h"

#include <inttypes.h>

/* The messages and the attempts are not here: they are written as the history gives them. */
struct log {
    struct store store;
    settle_message *open_calls;
    settle_usage committed, wasted;
};

static void
print_message(const settle_message *message, void *user)
{
    FILE *out = user;

    fprintf(out, "turn %" PRId64 ": %s", settle_message_turn(message),
            settle_role_name(settle_message_role(message)));
    describe_origin(out, message);
    fputc('\n', out);
    describe_blocks(out, message);
}

static void
print_attempt(const settle_attempt *attempt, void *user)
{
    describe_attempt(user, attempt);
}

static void
print_total(FILE *out, const char *label, const settle_usage *usage)
{
    describe_label(out, label);
    describe_usage(out, usage);
    fputc('\n', out);
}

static bool
describe_log(const struct log *log, FILE *out)
{
    const struct store *store = &log->store;

    print_format(out, "== conversation %s", store->conversation);
    fputc('\n', out);
    if (!store_check(store, settle_history_messages(store->history, store->conversation,
                                                    print_message, out)))
        return false;
    if (settle_message_call_count(log->open_calls) > 0) {
        fputs("\n== open calls\n", out);
        describe_blocks(out, log->open_calls);
    }
    fputs("\n== attempts\n", out);
    if (!store_check(store, settle_history_attempts(store->history, store->conversation,
                                                    print_attempt, out)))
        return false;
    fputs("\n== tokens\n", out);
    print_total(out, "committed", &log->committed);
    print_total(out, "wasted", &log->wasted);
    return true;
}

static void
add_message(const settle_message *message, void *user)
{
    encode_message(user, message);
}

static void
add_attempt(const settle_attempt *attempt, void *user)
{
    encode_attempt(user, attempt);
}

static bool
encode_log(const struct log *log, FILE *out)
{
    const struct store *store = &log->store;
    struct json json = json_start_line(out);

    json_text(&json, "conversation", store->conversation);
    json_open(&json, "messages", '[');
    if (!store_check(store, settle_history_messages(store->history, store->conversation,
                                                    add_message, &json)))
        return false;
    json_close(&json, ']');
    encode_calls(&json, "open_calls", log->open_calls);
    json_open(&json, "attempts", '[');
    if (!store_check(store, settle_history_attempts(store->history, store->conversation,
                                                    add_attempt, &json)))
        return false;
    json_close(&json, ']');
    json_open(&json, "usage", '{');
    encode_usage(&json, "committed", &log->committed);
    encode_usage(&json, "wasted", &log->wasted);
    json_close(&json, '}');
    json_end_line(&json);
    return true;
}

static bool
read_log(struct log *log)
{
    const struct store *store = &log->store;
    settle_status status =
        settle_history_open_calls(store->history, store->conversation, &log->open_calls);

    if (status == SETTLE_OK)
        status = settle_history_usage(store->history, store->conversation, &log->committed,
                                      &log->wasted);
    return store_check(store, status);
}

/* The output is held back: a failure prints no half of it, and a pager holds no read open. */
static enum exit_code
run(const struct arguments *arguments)
{
    bool (*write_log)(const struct log *, FILE *) =
        flag_given(arguments, "json") ? encode_log : describe_log;
    struct log log = {0};
    struct text held = {0};
    bool is_done = store_open_existing(&log.store, arguments) && read_log(&log) &&
                   write_log(&log, text_open(&held));

    settle_message_free(log.open_calls);
    store_close(&log.store);
    if (is_done) {
        settle_str whole = text_str(&held);

        fwrite(whole.data, 1, whole.size, stdout);
    }
    text_close(&held);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print it all as one line of JSON"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command log_command = {
    .name = "log",
    .synopsis = "--history FILE [OPTION]...",
    .summary = "Show a conversation, its open calls, its attempts and its tokens.",
    .groups = groups,
    .run = run,
};
