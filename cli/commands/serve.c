#include "commands/command.h"
#include "serve/server.h"
#include "shell/print.h"

static enum exit_code
run(const struct arguments *arguments)
{
    int64_t port = flag_number(arguments, "port", 0);
    struct script script = {
        .pace_ms = flag_number(arguments, "pace", 0),
        .repeats = flag_given(arguments, "repeat") != NULL,
        .is_verbose = flag_given(arguments, "verbose") != NULL,
    };
    bool has_served;

    if (port > UINT16_MAX) {
        complain("--port is at most %d", UINT16_MAX);
        return EXIT_TROUBLE;
    }
    has_served = script_load(&script, arguments->operands, arguments->operand_count) &&
                 server_run(&script, (uint16_t)port);
    script_release(&script);
    return has_served ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct flag flags[] = {
    {"port", "N", FLAG_COUNT, 0, "the port on 127.0.0.1 (a free one)"},
    {"pace", "MS", FLAG_COUNT, 0, "milliseconds between frames (0)"},
    {"repeat", "", FLAG_SWITCH, 0, "start over after the last response"},
    {"verbose", "", FLAG_SWITCH, 0, "name each request's response on standard error"},
};
static const struct flag_group own_flags = FLAG_GROUP("Options", flags);
static const struct flag_group *const groups[] = {&own_flags, NULL};

const struct command serve_command = {
    .name = "serve",
    .synopsis = "[OPTION]... RESPONSE...",
    .summary = "Answer requests on loopback with recorded responses and faults.",
    .details = "A RESPONSE is TRACE, status:CODE, status:CODE:RETRY_AFTER_SECONDS,\n"
               "cut:POINT:TRACE, reset:POINT:TRACE or stall:POINT:TRACE.\n"
               "A POINT counts the body's bytes (512), frames (3e) or percent (50%).",
    .groups = groups,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
