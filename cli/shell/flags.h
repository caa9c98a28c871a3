/* Tables of flags, from which both the parser and --help work. */
#ifndef SHELL_FLAGS_H
#define SHELL_FLAGS_H

#include "shell/text.h"

/* The parser checks a value of each type after FLAG_JSON, and gives it as a number. */
enum flag_type {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_JSON,    /* not empty, as an unset variable would make it; the library checks the rest */
    FLAG_COUNT,   /* from 0 */
    FLAG_BYTES,   /* from 1, with an optional K, M or G */
    FLAG_SECONDS, /* its number is in milliseconds */
    FLAG_DIALECT,
    FLAG_CHOICE /* one of the words in its placeholder, as in "off|on", counted from 1 */
};

struct flag {
    const char *name;
    const char *placeholder; /* stands for its value in --help */
    enum flag_type type;
    int key; /* for the group's owner, to tell its flags apart */
    const char *help;
};

/* Commands share groups. */
struct flag_group {
    const char *title;
    const struct flag *flags;
    size_t count;
};

#define FLAG_GROUP(title, flags)      \
    {                                 \
        title, flags, COUNT_OF(flags) \
    }

/* One use of a flag. */
struct given {
    const struct flag_group *group;
    const struct flag *flag;
    const char *text;
    int64_t number;
};

struct arguments {
    struct given *given; /* in the order of the command line */
    size_t given_count;
    char **operands; /* ended by NULL */
    size_t operand_count;
    bool wants_help;
};

/* `groups` ends with NULL. The caller releases `out` even after a failure, which is reported. */
bool flags_parse(struct arguments *out, const struct flag_group *const *groups, int argc,
                 char **argv);
void flags_release(struct arguments *arguments);

void flags_print_help(const struct flag_group *const *groups);

/* The last use of a flag counts. Without one, these give NULL or `otherwise`. */
const struct given *flag_given(const struct arguments *arguments, const char *name);
const char *flag_text(const struct arguments *arguments, const char *name, const char *otherwise);
int64_t flag_number(const struct arguments *arguments, const char *name, int64_t otherwise);

/* Whether the flag was given; if not, that is reported. */
bool flag_require(const struct arguments *arguments, const char *name);

/* Moves `*given`, which starts as NULL, to the next use of a flag in `group`, if there is one. */
bool flag_next(const struct arguments *arguments, const struct flag_group *group,
               const struct given **given);

/* The first such use, or NULL. */
const struct given *flag_first(const struct arguments *arguments, const struct flag_group *group);

/* Reads decimal digits, and returns what follows them; NULL if there are none, or too many. */
const char *parse_count(const char *text, int64_t *count);

#endif
