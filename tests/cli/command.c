#include "cli/command.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 64, MOST_SERVERS = 4, PATIENCE_MS = 60 * 1000 };

static struct process servers[MOST_SERVERS];
static size_t server_count;

/* Both ends, as pipe() gives them. */
static void
open_terminal(int ends[2])
{
    const struct winsize size = {.ws_row = 12, .ws_col = 40};

    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(ends[0] >= 0 && grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0);
    ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(ends[1] >= 0 && ioctl(ends[1], TIOCSWINSZ, &size) == 0);
}

static int
open_output(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

/* Only the sanitizers' own settings are passed on. */
static _Noreturn void
execute(const struct launch *launch)
{
    static const char *const passed_on[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"};
    char *argv[MOST_WORDS + 2] = {strdup(SETTLE_COMMAND)};
    char *environment[COUNT_OF(passed_on) + 2] = {0};
    size_t count = 0;

    for (size_t i = 0; i < MOST_WORDS && launch->words[i]; i++)
        argv[i + 1] = strdup(launch->words[i]);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        if (getenv(passed_on[i]))
            environment[count++] = strdup(text_of("%s=%s", passed_on[i], getenv(passed_on[i])));
    environment[count] = launch->variable ? strdup(launch->variable) : NULL;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (chdir(scratch_path("")) == 0)
        execve(argv[0], argv, environment);
    _exit(127);
}

struct process
start(struct launch launch)
{
    static int count;
    struct process process = {.err_path = scratch_file(text_of("err-%d", ++count), STR(""))};
    const char *in_path = launch.input ? scratch_file("in", str_of(launch.input)) : NULL;
    int in[2], out[2];

    cr_assert_eq(pipe2(in, O_CLOEXEC), 0);
    if (launch.on_terminal)
        open_terminal(out);
    else
        cr_assert_eq(pipe2(out, O_CLOEXEC), 0);
    process.pid = fork();
    cr_assert_geq(process.pid, 0);
    if (process.pid == 0) {
        dup2(in_path ? open(in_path, O_RDONLY | O_CLOEXEC) : in[0], STDIN_FILENO);
        dup2(launch.out_path ? open_output(launch.out_path) : out[1], STDOUT_FILENO);
        dup2(launch.on_terminal ? out[1] : open_output(process.err_path), STDERR_FILENO);
        execute(&launch);
    }
    close(in[0]);
    close(out[1]);
    process.in = in[1];
    process.out = out[0];
    return process;
}

/* Returns false at the end of the output. */
static bool
read_more(struct process *process)
{
    struct pollfd readable = {.fd = process->out, .events = POLLIN};
    char piece[4096];
    ssize_t size;

    cr_assert_eq(poll(&readable, 1, PATIENCE_MS), 1, "it hangs after: %s",
                 buf_text(&process->output));
    size = read(process->out, piece, sizeof piece);
    if (size > 0)
        buf_add(&process->output, (settle_str){piece, (size_t)size});
    return size > 0;
}

void
await_output(struct process *process, const char *part)
{
    while (!str_has(buf_str(&process->output), part))
        cr_assert(read_more(process), "it ended without \"%s\": %s%s", part,
                  buf_text(&process->output), read_file(process->err_path).data);
}

struct run
finish(struct process *process)
{
    struct run ended;
    int status;

    while (read_more(process))
        continue;
    cr_assert_eq(waitpid(process->pid, &status, 0), process->pid);
    ended.code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    ended.out = keep(buf_str(&process->output));
    ended.err = read_file(process->err_path).data;
    assert_lacks(ended.err, "Sanitizer"); /* its exit code may be the one that is expected */
    close(process->in);
    close(process->out);
    buf_fini(&process->output);
    return ended;
}

struct run
run(struct launch launch)
{
    struct process process = start(launch);

    return finish(&process);
}

struct run
expect(int code, struct run ended)
{
    cr_assert_eq(ended.code, code, "exit %d, not %d: %s%s", ended.code, code, ended.out, ended.err);
    return ended;
}

static void
stop_servers(void)
{
    for (size_t i = 0; i < server_count; i++) {
        int status;

        kill(servers[i].pid, SIGTERM);
        if (waitpid(servers[i].pid, &status, 0) < 0 || status != 0)
            abort();
    }
}

const char *
serve(const char *const *words)
{
    struct process *server = &servers[server_count];

    cr_assert_lt(server_count, MOST_SERVERS);
    *server = start((struct launch){.words = words});
    if (server_count++ == 0)
        cr_assert_eq(atexit(stop_servers), 0);
    await_output(server, "\n");
    return keep(str_trim(buf_str(&server->output)));
}

const char *
log_json(void)
{
    return SETTLE(0, "log", "--json", "--history", "h").out;
}

size_t
count_of(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}
