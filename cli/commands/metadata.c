#include "commands/command.h"
#include "report/json.h"
#include "shell/print.h"
#include "shell/store.h"

static settle_status
print_metadata(const struct store *store)
{
    struct json json = json_writer(stdout);
    char *metadata;
    size_t size;
    settle_status status =
        settle_history_metadata(store->history, store->conversation, &metadata, &size);

    if (status == SETTLE_OK && size > 0) {
        json_value(&json, NULL, (settle_str){metadata, size});
        putchar('\n');
    }
    settle_free(metadata);
    return status;
}

static enum exit_code
run(const struct arguments *arguments)
{
    const char *json = flag_text(arguments, "set", "");
    bool sets = flag_given(arguments, "set") != NULL;
    bool clears = flag_given(arguments, "clear") != NULL;
    struct store store;

    if (sets && clears) {
        complain("give --set or --clear, but not both");
        return EXIT_TROUBLE;
    }
    if (!store_open_existing(&store, arguments))
        return EXIT_TROUBLE;
    if (!sets && !clears)
        return store_finish(&store, print_metadata(&store));
    return store_finish(
        &store, settle_history_set_metadata(store.history, store.conversation, json, strlen(json)));
}

static const struct flag flags[] = {
    {"set", "JSON", FLAG_JSON, 0, "replace it with this value"},
    {"clear", "", FLAG_SWITCH, 0, "remove it"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command metadata_command = {
    .name = "metadata",
    .synopsis = "--history FILE [--set JSON | --clear] [OPTION]...",
    .summary = "Print, set or remove your own JSON on a conversation.",
    .groups = groups,
    .run = run,
};
