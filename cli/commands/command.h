/* Each file in this folder is one command. */
#ifndef COMMANDS_COMMAND_H
#define COMMANDS_COMMAND_H

#include "shell/flags.h"

#define ANY_NUMBER SIZE_MAX

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *details;                    /* for --help, or NULL */
    const struct flag_group *const *groups; /* ended by NULL */
    size_t least_operands, most_operands;
    enum exit_code (*run)(const struct arguments *arguments);
};

extern const struct command clear_command, compact_command, delete_command, export_command,
    fork_command, import_command, list_command, log_command, metadata_command, rename_command,
    replay_command, result_command, rewind_command, send_command, serve_command;

#endif
