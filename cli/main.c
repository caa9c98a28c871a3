/* Finds the command, reads its flags and runs it. */
#include "commands/command.h"
#include "shell/print.h"

static const struct command *const commands[] = {
    &send_command,   &result_command,   &replay_command,  &serve_command,
    &log_command,    &list_command,     &fork_command,    &rewind_command,
    &rename_command, &metadata_command, &compact_command, &clear_command,
    &delete_command, &import_command,   &export_command,  NULL,
};

static void
print_commands(FILE *out)
{
    fputs("usage: settle COMMAND [OPTION]... [ARGUMENT]...\n\n"
          "Stream a model's answer, and commit it to a history only when all of it is valid.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-8s  %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nSee settle COMMAND --help, settle --version and settle(1).\n"
          "Exit status: 0 committed or done, 1 discarded, 2 usage or local I/O.\n",
          out);
}

static void
print_usage(FILE *out, const struct command *command)
{
    fprintf(out, "usage: settle %s %s\n", command->name, command->synopsis);
}

static enum exit_code
print_help(const struct command *command)
{
    print_usage(stdout, command);
    printf("\n%s\n", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    flags_print_help(command->groups);
    return EXIT_DONE;
}

static bool
check_operands(const struct command *command, size_t count)
{
    if (count >= command->least_operands && count <= command->most_operands)
        return true;
    complain("too %s arguments", count < command->least_operands ? "few" : "many");
    print_usage(stderr, command);
    return false;
}

static enum exit_code
run_command(const struct command *command, int argc, char **argv)
{
    struct arguments arguments;
    enum exit_code code = EXIT_TROUBLE;

    if (flags_parse(&arguments, command->groups, argc, argv)) {
        if (arguments.wants_help)
            code = print_help(command);
        else if (check_operands(command, arguments.operand_count))
            code = command->run(&arguments);
    }
    flags_release(&arguments);
    return code;
}

static enum exit_code
dispatch(int argc, char **argv)
{
    const char *word = argv[0];

    if (strcmp(word, "--version") == 0) {
        printf("settle %s\n", settle_version());
        return EXIT_DONE;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_commands(stdout);
        return EXIT_DONE;
    }
    for (size_t i = 0; commands[i]; i++)
        if (strcmp(word, commands[i]->name) == 0)
            return run_command(commands[i], argc, argv);
    complain("%.*s is not a command; see settle --help", (int)strcspn(word, "=:"), word);
    return EXIT_TROUBLE;
}

int
main(int argc, char **argv)
{
    enum exit_code code;

    system_start();
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_TROUBLE;
    }
    code = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write to standard output");
        return EXIT_TROUBLE;
    }
    return (int)code;
}
