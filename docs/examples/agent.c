/* An agent that looks at images. Ctrl-C interrupts it; run without a prompt, it resumes. */
#include <settle/settle.h>

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No call commits unless it names this tool and fits its schema: the model is asked to mend it. */
static const char tools[] =
    "[{\"name\": \"view_image\", \"description\": \"Look at a PNG in the current folder.\","
    "  \"input_schema\": {\"type\": \"object\", \"required\": [\"file\"], \"properties\":"
    "    {\"file\": {\"type\": \"string\", \"pattern\": \"^[A-Za-z0-9_-]+[.]png$\"}}}}]";

static settle_config *config;
static settle_history *history;
static settle_client *client;
static settle_turn *turn;

static void
require(settle_status status, const char *why)
{
    if (status != SETTLE_OK) {
        fprintf(stderr, "agent: %s: %s\n", settle_status_text(status), why);
        exit(1);
    }
}

/* The result is on disk when this returns, so a restart does not run the tool again. */
static void
view_image(const settle_block *call)
{
    static char bytes[5 << 20];
    settle_media image = {.size = sizeof image, .bytes = {bytes, 0}};
    settle_result result = {
        .size = sizeof result, .call_id = settle_block_id(call), .media = &image};
    const char *cause = "it is missing, or too large";
    settle_value *name;

    require(settle_block_argument(call, "/file", &name), "a call names no file");
    FILE *file = fopen(name->text.data, "rb");

    if (file)
        image.bytes.size = fread(bytes, 1, sizeof bytes, file);
    if (file && feof(file) && settle_media_check(&image, &cause) == SETTLE_OK)
        result.media_count = 1;
    else
        result.text = (settle_str){cause, strlen(cause)};
    result.is_error = cause != NULL;
    printf("[%s: %s]\n", name->text.data, cause ? cause : "shown");
    require(settle_history_store_result(history, "main", &result), "cannot store a result");
    if (file)
        fclose(file);
    settle_free(name);
}

static void
run_open_calls(void)
{
    settle_message *calls;

    require(settle_history_open_calls(history, "main", &calls), "cannot list the open calls");
    for (size_t i = 0; i < settle_message_call_count(calls); i++)
        view_image(settle_message_call(calls, i));
    settle_message_free(calls);
}

/* A terminal would obey a model's control characters, so they are left out. */
static void
show(const settle_event *event, void *user)
{
    const unsigned char *text = (const unsigned char *)event->text.data;

    (void)user;
    if (event->block_kind != SETTLE_BLOCK_TEXT)
        return;
    for (size_t i = 0; event->kind == SETTLE_EVENT_DELTA && i < event->text.size; i++)
        if (!iscntrl(text[i]) || text[i] == '\n' || text[i] == '\t')
            putchar(text[i]);
    if (event->kind == SETTLE_EVENT_RETRACT)
        puts(" [taken back]");
    fflush(stdout);
}

static void
interrupt(int number)
{
    (void)number;
    settle_turn_interrupt(turn); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe. */
}

/* Returns whether the answer has calls. Retries and the commit happen in settle_client_run(). */
static bool
run_turn(const char *prompt)
{
    require(settle_turn_new(&turn, config, history, "main"), "cannot make a turn");
    if (prompt)
        require(settle_turn_add_text(turn, prompt, strlen(prompt)), "cannot add the prompt");
    settle_turn_on_event(turn, show, NULL);
    signal(SIGINT, interrupt);
    settle_status status = settle_client_run(client, turn);

    signal(SIGINT, SIG_DFL);
    require(status, settle_turn_error(turn));
    bool has_calls = settle_message_call_count(settle_turn_message(turn)) > 0;

    putchar('\n');
    settle_turn_free(turn);
    return has_calls;
}

int
main(int argc, char **argv)
{
    require(argc == 4 || argc == 5 ? SETTLE_OK : SETTLE_ERR_USAGE, "URL MODEL HISTORY [PROMPT]");
    settle_model model = {.size = sizeof model, .url = argv[1], .name = argv[2]};
    settle_status status = settle_history_open(&history, argv[3], SETTLE_HISTORY_CREATE);

    require(status, settle_history_error(history));
    require(settle_config_new(&config), "cannot make a config");
    settle_config_use_environment(config);
    require(settle_config_add_model(config, &model), "cannot use that model");
    require(settle_config_set_tools(config, tools, strlen(tools)), "cannot use the tools");
    require(settle_client_new(&client), "cannot make a client");

    run_open_calls();
    for (const char *prompt = argv[4]; run_turn(prompt); prompt = NULL)
        run_open_calls();

    settle_client_free(client);
    settle_history_close(history);
    settle_config_free(config);
    return 0;
}
