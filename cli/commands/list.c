#include "commands/command.h"
#include "report/describe.h"
#include "report/encode.h"
#include "shell/print.h"
#include "shell/store.h"

#include <inttypes.h>

static void
describe_conversation(const settle_conversation *conversation, void *user)
{
    FILE *out = user;

    describe_time(out, conversation->time_ms);
    fprintf(out, " %5" PRId64 " %-5s  ", conversation->turns,
            conversation->turns == 1 ? "turn" : "turns");
    print_inline(out, str_from(conversation->name));
    fputc('\n', out);
}

static void
print_json_line(const settle_conversation *conversation, void *user)
{
    struct json json = json_writer(user);

    encode_conversation(&json, conversation);
    fputc('\n', json.out);
}

static enum exit_code
run(const struct arguments *arguments)
{
    bool is_json = flag_given(arguments, "json") != NULL;
    struct store store;
    settle_status status;

    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    status = settle_history_list(store.history, is_json ? print_json_line : describe_conversation,
                                 stdout);
    return store_finish(&store, status);
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print one line of JSON for each"},
    HISTORY_FLAG,
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, NULL};

const struct command list_command = {
    .name = "list",
    .synopsis = "--history FILE [--json]",
    .summary = "List the conversations in a history.",
    .groups = groups,
    .run = run,
};
