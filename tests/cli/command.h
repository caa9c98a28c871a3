/* Runs the built command as a user would, in the test's own folder and a scrubbed environment. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "support/scratch.h"

#include <sys/types.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Only `words` is needed. */
struct launch {
    const char *const *words;
    const char *variable; /* "NAME=value" */
    const char *input;    /* without any, standard input stays open and silent */
    const char *out_path; /* else standard output is read back */
    bool on_terminal;     /* of 40 by 12, for both output streams */
};

struct process {
    pid_t pid;
    int in, out;
    struct buf output;
    const char *err_path;
};

struct run {
    int code; /* 128 and more for a signal */
    const char *out, *err;
};

struct process start(struct launch launch);

/* Reads its output until that holds `part`. */
void await_output(struct process *process, const char *part);
struct run finish(struct process *process);
struct run run(struct launch launch);

/* Checks the exit code, and gives the run back. */
struct run expect(int code, struct run ended);

#define SETTLE(code, ...) expect(code, run((struct launch){.words = WORDS(__VA_ARGS__)}))

/* Starts `settle serve`, which is stopped and checked at exit, and returns its URL. */
const char *serve(const char *const *words);
#define SERVE(...) serve(WORDS("serve", __VA_ARGS__))

/* The words for a turn on the history "h", with waits too short to matter. */
#define MODEL_AT(url) "--url", url, "--dialect", "anthropic", "--model", "m"
#define SEND_TO(url) "send", "--history", "h", "--backoff-base", "0.001", MODEL_AT(url)

/* What `settle log --json` says of the history "h". */
const char *log_json(void);

size_t count_of(const char *text, const char *part);

#endif
