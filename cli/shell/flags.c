#include "shell/flags.h"

#include "shell/print.h"

#include <assert.h>
#include <getopt.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 15,
    MOST_SECONDS = 1000 * 1000 * 1000,
    FIRST_CODE = 256, /* for getopt_long(), past every short option */
    HELP_COLUMN = 30
};

const char *
parse_count(const char *text, int64_t *count)
{
    size_t digits = strspn(text, "0123456789");

    if (digits == 0 || digits > MOST_DIGITS)
        return NULL;
    *count = strtoll(text, NULL, 10);
    return text + digits;
}

static bool
read_count(const char *text, int64_t *count)
{
    const char *rest = parse_count(text, count);

    return rest && *rest == '\0';
}

static bool
read_bytes(const char *text, int64_t *bytes)
{
    static const char *const units[] = {"", "K", "M", "G"};
    const char *unit = parse_count(text, bytes);

    for (size_t i = 0; unit && i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i]) == 0 && *bytes <= INT64_MAX >> 10 * i) {
            *bytes *= INT64_C(1) << 10 * i;
            return *bytes > 0;
        }
    return false;
}

static bool
read_seconds(const char *text, int64_t *ms)
{
    char *rest;
    double seconds = strtod(text, &rest);

    if (rest == text || *rest != '\0' || !(seconds >= 0 && seconds <= MOST_SECONDS))
        return false;
    *ms = (int64_t)(seconds * 1000 + 0.5);
    if (*ms == 0 && seconds > 0)
        *ms = 1; /* 0 would turn a timeout off */
    return true;
}

static bool
read_dialect(const char *text, int64_t *number)
{
    settle_dialect dialect;

    if (settle_dialect_from_name(text, &dialect) != SETTLE_OK)
        return false;
    *number = dialect;
    return true;
}

static bool
read_choice(struct given *given)
{
    const char *word = given->flag->placeholder;

    for (given->number = 1; *word; given->number++) {
        size_t size = strcspn(word, "|");

        if (size == strlen(given->text) && strncmp(word, given->text, size) == 0)
            return true;
        word += size + (word[size] == '|');
    }
    return complain("--%s takes %s, not \"%s\"", given->flag->name, given->flag->placeholder,
                    given->text);
}

static bool
read_value(struct given *given)
{
    static const struct {
        bool (*read)(const char *text, int64_t *number);
        const char *wanted;
    } readers[] = {
        [FLAG_COUNT] = {read_count, "a whole number"},
        [FLAG_BYTES] = {read_bytes, "a size above 0, such as 4096 or 64M"},
        [FLAG_SECONDS] = {read_seconds, "seconds, such as 30 or 0.5"},
        [FLAG_DIALECT] = {read_dialect, "anthropic, openai-chat, openai-responses or gemini"},
    };
    enum flag_type type = given->flag->type;

    if (type == FLAG_CHOICE)
        return read_choice(given);
    if (type == FLAG_JSON && *given->text == '\0')
        return complain("--%s takes a JSON value, and this one is empty", given->flag->name);
    if (!readers[type].read || readers[type].read(given->text, &given->number))
        return true;
    return complain("--%s takes %s, not \"%s\"", given->flag->name, readers[type].wanted,
                    given->text);
}

/* The flag at `index` when the groups are laid end to end; past the last, one without a flag. */
static struct given
flag_at(const struct flag_group *const *groups, size_t index)
{
    for (; *groups && index >= (*groups)->count; groups++)
        index -= (*groups)->count;
    return (struct given){.group = *groups, .flag = *groups ? &(*groups)->flags[index] : NULL};
}

static struct option *
make_options(const struct flag_group *const *groups)
{
    struct option *options;
    size_t count = 0;

    while (flag_at(groups, count).flag)
        count++;
    options = must_have(calloc(count + 2, sizeof *options));
    for (size_t i = 0; i < count; i++) {
        const struct flag *flag = flag_at(groups, i).flag;
        int has_value = flag->type == FLAG_SWITCH ? no_argument : required_argument;

        options[i] = (struct option){flag->name, has_value, NULL, FIRST_CODE + (int)i};
    }
    options[count] = (struct option){"help", no_argument, NULL, 'h'};
    return options;
}

/* It never shows a value, which may be a URL with a password, or a header with a key. */
static bool
complain_of_flag(int code, const char *command, const char *word)
{
    int name_size = (int)strcspn(word, "=");

    if (code == ':')
        return complain("%s needs a value", word);
    if (optopt >= FIRST_CODE)
        return complain("%.*s takes no value", name_size, word);
    if (optopt != 0)
        return complain("%s has no option -%c; put -- before an argument that starts with a dash",
                        command, optopt);
    return complain("%s has no option %.*s; see settle %s --help", command, name_size, word,
                    command);
}

static bool
add_given(struct arguments *arguments, struct given given)
{
    assert(given.flag); /* getopt_long() returns only the codes that it was given */
    given.text = optarg;
    if (!read_value(&given))
        return false;
    arguments->given = array_grow(arguments->given, arguments->given_count, sizeof given);
    arguments->given[arguments->given_count++] = given;
    return true;
}

bool
flags_parse(struct arguments *out, const struct flag_group *const *groups, int argc, char **argv)
{
    struct option *options = make_options(groups);
    bool is_valid = true;
    int code;

    *out = (struct arguments){0};
    while (is_valid && (code = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (code >= FIRST_CODE)
            is_valid = add_given(out, flag_at(groups, (size_t)(code - FIRST_CODE)));
        else if (code == 'h')
            out->wants_help = true;
        else
            is_valid = complain_of_flag(code, argv[0], argv[optind - 1]);
    }
    out->operands = argv + optind;
    out->operand_count = (size_t)(argc - optind);
    free(options);
    return is_valid;
}

void
flags_release(struct arguments *arguments)
{
    free(arguments->given);
}

void
flags_print_help(const struct flag_group *const *groups)
{
    for (; *groups; groups++) {
        printf("\n%s:\n", (*groups)->title);
        for (size_t i = 0; i < (*groups)->count; i++) {
            const struct flag *flag = &(*groups)->flags[i];
            int width = printf("  --%s %s", flag->name, flag->placeholder);

            printf("%*s  %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", flag->help);
        }
    }
}

const struct given *
flag_given(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->given_count; i-- > 0;)
        if (strcmp(arguments->given[i].flag->name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

const char *
flag_text(const struct arguments *arguments, const char *name, const char *otherwise)
{
    const struct given *given = flag_given(arguments, name);

    return given ? given->text : otherwise;
}

int64_t
flag_number(const struct arguments *arguments, const char *name, int64_t otherwise)
{
    const struct given *given = flag_given(arguments, name);

    return given ? given->number : otherwise;
}

bool
flag_require(const struct arguments *arguments, const char *name)
{
    return flag_given(arguments, name) || complain("--%s is needed", name);
}

bool
flag_next(const struct arguments *arguments, const struct flag_group *group,
          const struct given **given)
{
    size_t start = *given ? (size_t)(*given - arguments->given) + 1 : 0;

    for (size_t i = start; i < arguments->given_count; i++) {
        if (arguments->given[i].group == group) {
            *given = &arguments->given[i];
            return true;
        }
    }
    return false;
}

const struct given *
flag_first(const struct arguments *arguments, const struct flag_group *group)
{
    const struct given *first = NULL;

    flag_next(arguments, group, &first);
    return first;
}
