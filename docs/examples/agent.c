/* An agent with one tool. Run again without a prompt, it goes on from where it was stopped. */
#include <settle/settle.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char tools[] =
    "[{\"name\": \"count_bytes\", \"description\": \"Count the bytes in a text.\","
    "  \"input_schema\": {\"type\": \"object\", \"properties\": {\"text\": {\"type\": "
    "\"string\"}}}}]";

static settle_config *config;
static settle_history *history;
static settle_client *client;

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
run_tool(const settle_block *call)
{
    settle_value *text = NULL;
    char result[64] = "The only tool is count_bytes, and it needs a text.";
    bool is_valid = strcmp(settle_block_name(call), "count_bytes") == 0 &&
                    settle_block_argument(call, "/text", &text) == SETTLE_OK;

    if (is_valid)
        snprintf(result, sizeof result, "%zu", text->text.size);
    settle_free(text);
    printf("%s: %s\n", settle_block_name(call), result);
    require(settle_history_add_result(history, "main", settle_block_id(call), result,
                                      strlen(result), !is_valid),
            "cannot store a result");
}

static void
run_open_calls(void)
{
    settle_message *calls;

    require(settle_history_open_calls(history, "main", &calls), "cannot list the open calls");
    for (size_t i = 0; i < settle_message_call_count(calls); i++)
        run_tool(settle_message_call(calls, i));
    settle_message_free(calls);
}

/* Returns whether the answer has calls. Retries and the commit happen in settle_client_run(). */
static bool
run_turn(const char *prompt)
{
    settle_turn *turn;
    settle_status status;
    bool has_calls;

    require(settle_turn_new(&turn, config, history, "main"), "cannot make a turn");
    if (prompt)
        require(settle_turn_add_text(turn, prompt, strlen(prompt)), "cannot add the prompt");
    status = settle_client_run(client, turn);
    require(status, settle_turn_error(turn));
    puts(settle_message_text(settle_turn_message(turn)).data);
    has_calls = settle_message_call_count(settle_turn_message(turn)) > 0;
    settle_turn_free(turn);
    return has_calls;
}

int
main(int argc, char **argv)
{
    settle_status status;

    require(argc == 4 || argc == 5 ? SETTLE_OK : SETTLE_ERR_USAGE, "URL MODEL HISTORY [PROMPT]");
    settle_model model = {.size = sizeof model, .url = argv[1], .name = argv[2]};

    require(settle_config_new(&config), "cannot make a config");
    settle_config_use_environment(config);
    require(settle_config_add_model(config, &model), "cannot use that model");
    require(settle_config_set_tools(config, tools, strlen(tools)), "cannot use the tools");
    status = settle_history_open(&history, argv[3], SETTLE_HISTORY_CREATE);
    require(status, settle_history_error(history));
    require(settle_client_new(&client), "cannot make a client");

    run_open_calls();
    for (const char *prompt = argv[4]; run_turn(prompt); prompt = NULL)
        run_open_calls();

    settle_client_free(client);
    settle_history_close(history);
    settle_config_free(config);
    return 0;
}
