#include "turn/runner.h"

#include "live/loop.h"
#include "report/events.h"
#include "report/outcome.h"
#include "shell/print.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>
#include <uv.h>

static const struct flag flags[] = {
    {"json", "", FLAG_SWITCH, 0, "print the outcome as one line of JSON"},
    {"events", "", FLAG_SWITCH, 0, "the same, after a line of JSON for each event"},
    {"record", "FOLDER", FLAG_TEXT, 0, "save each response there, for replay and serve"},
    {"ca-file", "FILE", FLAG_TEXT, 0, "trust these PEM certificates, not the system's"},
};

const struct flag_group runner_flags = FLAG_GROUP("Live options", flags);

/*
 * Signals are caught with C's own signal(), and not on a loop, so that the second one ends even a
 * process that is blocked. On Windows that is how Ctrl-C arrives too, in a thread of its own.
 */
static settle_turn *_Atomic running_turn;
static atomic_int running_handlers;

static void
stop_running_turn(void (*stop)(settle_turn *turn))
{
    settle_turn *turn;

    running_handlers++;
    turn = running_turn;
    if (turn)
        stop(turn);
    running_handlers--;
}

static void
cancel_running_turn(int number)
{
    signal(number, SIG_DFL);
    stop_running_turn(settle_turn_cancel);
}

static void
interrupt_running_turn(int number)
{
    signal(number, cancel_running_turn);
    stop_running_turn(settle_turn_interrupt);
}

static void
catch_signals(settle_turn *turn, bool keeps_interrupted)
{
    running_turn = turn;
    signal(SIGINT, keeps_interrupted ? interrupt_running_turn : cancel_running_turn);
    signal(SIGTERM, cancel_running_turn);
    system_ignore_broken_pipes(); /* a reader that leaves must not cost the answer */
}

/* The handlers stay, so that a late signal cannot hide a commit. */
static void
keep_signals_from_turn(void)
{
    running_turn = NULL;
    while (running_handlers > 0)
        uv_sleep(1);
}

static bool
use_ca_file(settle_client *client, const char *path)
{
    if (access(path, R_OK) != 0)
        return complain("cannot read %s: %s", path, strerror(errno));
    must_succeed(settle_client_set_ca_file(client, path));
    return true;
}

bool
runner_prepare(struct runner *runner, const struct arguments *arguments)
{
    const char *ca_file = flag_text(arguments, "ca-file", NULL);
    const char *folder = flag_text(arguments, "record", NULL);
    settle_status status = settle_client_new(&runner->client);

    runner->is_json = flag_given(arguments, "json") != NULL;
    runner->prints_events = flag_given(arguments, "events") != NULL;
    runner->keeps_interrupted = flag_given(arguments, "keep-interrupted") != NULL;
    if (status != SETTLE_OK)
        return complain("cannot start an HTTP client: %s", settle_status_text(status));
    return (!ca_file || use_ca_file(runner->client, ca_file)) &&
           (!folder || recorder_open(&runner->recorder, folder));
}

static void
on_event(const settle_event *event, void *user)
{
    struct runner *runner = user;

    if (runner->prints_events)
        events_print(event);
    else
        view_show(&runner->view, event);
}

static void
on_capture(int attempt, settle_str piece, void *user)
{
    struct runner *runner = user;

    recorder_write(&runner->recorder, attempt, piece);
}

static enum outcome_form
choose_form(const struct runner *runner, enum turn_purpose purpose)
{
    if (runner->prints_events)
        return OUTCOME_AFTER_EVENTS;
    if (runner->is_json)
        return OUTCOME_JSON;
    return purpose == TO_ANSWER && is_terminal(stdout) ? OUTCOME_AFTER_STREAMING : OUTCOME_WHOLE;
}

enum exit_code
runner_run(struct runner *runner, settle_turn *turn, enum turn_purpose purpose)
{
    enum outcome_form form = choose_form(runner, purpose);
    enum exit_code code;
    bool has_run;

    view_init(&runner->view, form == OUTCOME_AFTER_STREAMING);
    settle_turn_on_event(turn, on_event, runner);
    if (runner->recorder.folder)
        settle_turn_on_capture(turn, on_capture, runner);
    catch_signals(turn, runner->keeps_interrupted);
    has_run = loop_run(runner->client, turn, &runner->view);
    keep_signals_from_turn();
    settle_client_free(runner->client); /* which ends a turn that could not be run */
    runner->client = NULL;
    view_release(&runner->view);
    code = has_run ? outcome_report(turn, form) : EXIT_TROUBLE;
    return recorder_close(&runner->recorder) ? code : EXIT_TROUBLE;
}

void
runner_release(struct runner *runner)
{
    settle_client_free(runner->client);
    recorder_close(&runner->recorder);
}
