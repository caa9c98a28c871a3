#include "commands/command.h"
#include "report/encode.h"
#include "shell/input.h"
#include "shell/print.h"
#include "shell/store.h"

#include <inttypes.h>

/* The report is held back until the import is on disk. */
struct report {
    struct text held;
    struct json json;
    bool is_json;
    size_t finding_count;
};

static void
start_report(struct report *report, const char *conversation)
{
    text_open(&report->held);
    if (report->is_json) {
        report->json = json_start_line(report->held.file);
        json_text(&report->json, "conversation", conversation);
        json_open(&report->json, "findings", '[');
    }
}

static void
add_finding(const settle_finding *finding, void *user)
{
    struct report *report = user;
    FILE *out = report->held.file;

    report->finding_count++;
    if (report->is_json) {
        encode_finding(&report->json, finding);
    } else {
        if (finding->index >= 0)
            fprintf(out, "message %" PRId64 ": ", finding->index);
        print_format(out, "%s: %s", finding->kind, finding->message);
        fputc('\n', out);
    }
}

static void
print_report(struct report *report, const char *conversation)
{
    FILE *out = report->held.file;

    if (report->is_json) {
        json_close(&report->json, ']');
        json_end_line(&report->json);
    } else {
        print_format(out, "imported %s, with ", conversation);
        if (report->finding_count == 0)
            fputs("nothing to mend\n", out);
        else
            fprintf(out, "%zu finding%s\n", report->finding_count,
                    report->finding_count > 1 ? "s" : "");
    }
    text_print(&report->held);
}

static enum exit_code
import(const struct arguments *arguments, settle_str json)
{
    settle_dialect dialect = (settle_dialect)flag_number(arguments, "dialect", SETTLE_DIALECT_AUTO);
    struct report report = {.is_json = flag_given(arguments, "json") != NULL};
    struct store store;
    settle_status status;

    if (!store_open(&store, arguments, SETTLE_HISTORY_CREATE))
        return EXIT_TROUBLE;
    start_report(&report, store.conversation);
    status = settle_history_import(store.history, store.conversation, dialect,
                                   flag_text(arguments, "model", NULL), json.data, json.size,
                                   add_finding, &report);
    if (status == SETTLE_OK)
        print_report(&report, store.conversation);
    text_close(&report.held);
    return store_finish(&store, status);
}

static enum exit_code
run(const struct arguments *arguments)
{
    struct text contents = {0};
    settle_str json;
    enum exit_code code = EXIT_TROUBLE;

    if (flag_require(arguments, "history") &&
        input_read_text(arguments->operands[0], &contents, &json))
        code = import(arguments, json);
    text_close(&contents);
    return code;
}

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print the findings as one line of JSON"},
    {"dialect", "DIALECT", FLAG_DIALECT, 0, "the file's dialect (detected)"},
    {"model", "NAME", FLAG_TEXT, 0, "the model that wrote its answers (as it says)"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, &history_flags, NULL};

const struct command import_command = {
    .name = "import",
    .synopsis = "--history FILE [OPTION]... MESSAGES",
    .summary = "Start a conversation from a provider's messages, and mend them.",
    .details = "MESSAGES is a file with a JSON array of messages, a whole request body, JSON\n"
               "Lines of messages, or a transcript of Claude Code or Codex; - is standard input.",
    .groups = groups,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
