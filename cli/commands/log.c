#include "commands/command.h"
#include "report/describe.h"
#include "report/encode.h"
#include "shell/print.h"
#include "shell/store.h"

/* The messages and the attempts are not here: they are written as the history gives them. */
struct log {
    struct store store;
    int64_t first_turn, last_turn;
    bool has_journal; /* it is not kept by turn, so a range of turns leaves it out */
    char *metadata;
    size_t metadata_size;
    settle_message *open_calls;
    settle_usage committed, wasted;
};

static bool
for_each_message(const struct log *log, void (*fn)(const settle_message *, void *), void *user)
{
    const struct store *store = &log->store;

    return store_check(store,
                       settle_history_messages_between(store->history, store->conversation,
                                                       log->first_turn, log->last_turn, fn, user));
}

static bool
for_each_attempt(const struct log *log, void (*fn)(const settle_attempt *, void *), void *user)
{
    const struct store *store = &log->store;

    return store_check(store,
                       settle_history_attempts(store->history, store->conversation, fn, user));
}

static void
print_message(const settle_message *message, void *user)
{
    FILE *out = user;

    describe_place(out, message);
    describe_origin(out, message);
    fputc('\n', out);
    describe_blocks(out, message);
    describe_metadata(out, settle_message_metadata(message));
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
describe_journal(const struct log *log, FILE *out)
{
    fputs("\n== attempts\n", out);
    if (!for_each_attempt(log, print_attempt, out))
        return false;
    fputs("\n== tokens\n", out);
    print_total(out, "committed", &log->committed);
    print_total(out, "wasted", &log->wasted);
    return true;
}

static bool
describe_log(const struct log *log, FILE *out)
{
    print_format(out, "== conversation %s", log->store.conversation);
    fputc('\n', out);
    describe_metadata(out, (settle_str){log->metadata, log->metadata_size});
    if (!for_each_message(log, print_message, out))
        return false;
    if (settle_message_call_count(log->open_calls) > 0) {
        fputs("\n== open calls\n", out);
        describe_blocks(out, log->open_calls);
    }
    return !log->has_journal || describe_journal(log, out);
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
encode_journal(const struct log *log, struct json *json)
{
    json_open(json, "attempts", '[');
    if (!for_each_attempt(log, add_attempt, json))
        return false;
    json_close(json, ']');
    json_open(json, "usage", '{');
    encode_usage(json, "committed", &log->committed);
    encode_usage(json, "wasted", &log->wasted);
    json_close(json, '}');
    return true;
}

static bool
encode_log(const struct log *log, FILE *out)
{
    struct json json = json_start_line(out);

    json_text(&json, "conversation", log->store.conversation);
    if (log->metadata_size > 0)
        json_value(&json, "metadata", (settle_str){log->metadata, log->metadata_size});
    json_open(&json, "messages", '[');
    if (!for_each_message(log, add_message, &json))
        return false;
    json_close(&json, ']');
    encode_calls(&json, "open_calls", log->open_calls);
    if (log->has_journal && !encode_journal(log, &json))
        return false;
    json_end_line(&json);
    return true;
}

/* Reads A..B, in which either number may be left out. */
static bool
read_range(struct log *log, const char *range)
{
    const char *rest = *range == '.' ? range : parse_count(range, &log->first_turn);

    if (!rest || strncmp(rest, "..", 2) != 0)
        return false;
    if (rest[2] == '\0')
        return log->first_turn > 0;
    rest = parse_count(rest + 2, &log->last_turn);
    return rest && *rest == '\0' && log->first_turn > 0 && log->first_turn <= log->last_turn;
}

static bool
choose_turns(struct log *log, const struct arguments *arguments)
{
    const struct given *range = flag_given(arguments, "turns");
    const struct given *last = flag_given(arguments, "last");

    log->first_turn = last ? -last->number : 1;
    log->last_turn = LAST_TURN;
    log->has_journal = !range && !last;
    if (range && last)
        return complain("give --turns or --last, but not both");
    if (last && last->number == 0)
        return complain("--last takes a number above 0");
    return !range || read_range(log, range->text) ||
           complain("--turns takes a range of turns from 1, such as 3..5, 3.. or ..5, not \"%s\"",
                    range->text);
}

static bool
read_log(struct log *log)
{
    settle_history *history = log->store.history;
    const char *conversation = log->store.conversation;
    settle_status status =
        settle_history_metadata(history, conversation, &log->metadata, &log->metadata_size);

    if (status == SETTLE_OK)
        status = settle_history_open_calls(history, conversation, &log->open_calls);
    if (status == SETTLE_OK && log->has_journal)
        status = settle_history_usage(history, conversation, &log->committed, &log->wasted);
    return store_check(&log->store, status);
}

/* The output is held back: a failure prints no half of it, and a pager holds no read open. */
static enum exit_code
run(const struct arguments *arguments)
{
    bool (*write_log)(const struct log *, FILE *) =
        flag_given(arguments, "json") ? encode_log : describe_log;
    struct log log = {0};
    struct text held = {0};
    bool is_done = choose_turns(&log, arguments) && store_open_existing(&log.store, arguments) &&
                   read_log(&log) && write_log(&log, text_open(&held));

    settle_free(log.metadata);
    settle_message_free(log.open_calls);
    store_close(&log.store);
    if (is_done)
        text_print(&held);
    text_close(&held);
    return is_done ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print it all as one line of JSON"},
    {"turns", "A..B", FLAG_TEXT, 0, "only these turns, from 1; A or B may be left out"},
    {"last", "N", FLAG_COUNT, 0, "only the last N turns"},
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
