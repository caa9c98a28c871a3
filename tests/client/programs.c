#include "client/programs.h"

#include "turn/replies.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct program
program_start(const char *command)
{
    char *arguments[] = {"sh", "-c", (char *)command, NULL},
         *environment[] = {"PATH=/usr/bin:/bin:/usr/local/bin", NULL};
    posix_spawn_file_actions_t actions;
    int in[2], out[2];
    pid_t child;

    cr_assert(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    cr_assert_eq(posix_spawn(&child, "/bin/sh", &actions, NULL, arguments, environment), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    return (struct program){child, in[1], out[0]};
}

const char *
program_finish(struct program program)
{
    struct buf output = {0};
    const char *text;
    char piece[4096];
    ssize_t size;
    int status;

    close(program.input);
    while ((size = read(program.output, piece, sizeof piece)) > 0)
        buf_add(&output, (settle_str){piece, (size_t)size});
    close(program.output);
    cr_assert_eq(waitpid(program.pid, &status, 0), program.pid);
    cr_assert_eq(status, 0);
    text = keep(buf_str(&output));
    buf_fini(&output);
    return text;
}

const char *
program_run(const char *command)
{
    return program_finish(program_start(command));
}

const char *
certificate_new(const char *name)
{
    const char *path = scratch_path(name);

    program_run(text_of("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
                        "-days 1 -subj /CN=%s -addext subjectAltName=IP:127.0.0.1 "
                        "-out %s -keyout %s.key 2>/dev/null",
                        name, path, path));
    return path;
}

struct tls_server
tls_server_start(const char *certificate, const char *actions)
{
    const char *answer = stream_of(text_block(0, "ok"), "end_turn");
    struct program program = program_start(
        text_of("exec '" NODE "' '" SOURCE_ROOT "/tests/client/tls_server.mjs' %s %s.key %s %s",
                certificate, certificate, scratch_file("answer", str_of(answer)), actions));
    char port[16] = {0};

    cr_assert_gt(read(program.output, port, sizeof port - 1), 0, "the TLS server does not start");
    return (struct tls_server){program, text_of("https://127.0.0.1:%s", port)};
}
