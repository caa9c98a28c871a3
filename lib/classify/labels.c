#include "classify/labels.h"

#include "classify/plain.h"
#include "classify/vocabulary.h"

/* A number outside these is a status, an index, a date or an id. */
enum { LEAST_COUNT = 512, MOST_COUNT = 19999999 };

/* Each list has patterns that read one figure, the surest first. */
static const char *const window_labels[] = {
    " context length #w ",  " context window #w ",      " context size #w ",
    " context limit #w ",   " context window size #w ", " context window limit #w ",
    " max context #w ",     " maximum context #w ",     " n ctx #w ",
    " model len #w ",       " model length #w ",        " seq len #w ",
    " sequence length #w ", " #w token context ",       NULL};

static const char *const input_labels[] = {
    " #i tokens from input ", " prompt tokens #i ", " input tokens #i ", " prompt length #i ",
    " input length #i ",      " prompt #i tokens ", " input #i tokens ", " request #i tokens ",
    " first #i tokens ",      " #i prompt tokens ", " #i input tokens ", NULL};

static const char *const output_labels[] = {" #o tokens for completion ", " max tokens #o ",
                                            " max completion tokens #o ", " max output tokens #o ",
                                            " max new tokens #o ",        " #o output tokens ",
                                            " #o completion tokens ",     NULL};

/* "Greater than" alone may name the least. A range has lost all its marks, and is "1 8192". */
static const char *const highest_labels[] = {" less than equal #h ",
                                             " less equal #h ",
                                             " at most #h ",
                                             " 1 #h ",
                                             " 0 #h ",
                                             " limit #h ",
                                             " maximum #h ",
                                             " maximum value #h ",
                                             " maximum allowed #h ",
                                             " maximum allowed value #h ",
                                             " maximum output tokens #h ",
                                             " limited #h ",
                                             " capped at #h ",
                                             " up #h ",
                                             " exceed #h ",
                                             " exceeds #h ",
                                             " no more than #h ",
                                             " not more than #h ",
                                             " no greater than #h ",
                                             " not greater than #h ",
                                             " cannot greater than #h ",
                                             " no larger than #h ",
                                             " not larger than #h ",
                                             " less than #x ",
                                             "超过 #h ",
                                             "不能大于 #h ",
                                             NULL};

static bool
is_count(int64_t number)
{
    return number >= LEAST_COUNT && number <= MOST_COUNT;
}

/* Windows and limits are round numbers, give or take one. Counts and error codes seldom are. */
static bool
is_bound(int64_t number)
{
    return is_count(number) &&
           ((number + 1) % 256 <= 2 || number % 32 == 0 || (number + 1) % 1000 <= 1);
}

/* Sets `*figure`, which is one of `figures`, by the first label whose number is plausible. */
static void
read_labelled(settle_str plain, const char *const *labels, bool (*is_plausible)(int64_t),
              struct figures *figures, int64_t *figure)
{
    for (; *labels; labels++)
        if (pattern_occurs(*labels, plain, figures) && is_plausible(*figure))
            return;
    *figure = 0;
}

/* The two sides of a sentence which says that one count is past another. */
struct comparison {
    int64_t asked, allowed;
};

static struct comparison
compare_counts(settle_str sentence)
{
    struct comparison counts = {0, NUMBER_MAX};
    size_t found = 0;

    for (const char *space; (space = str_find(sentence, STR(" "))) != NULL;) {
        int64_t number;

        sentence = str_between(space + 1, sentence.data + sentence.size);
        number = str_take_number(&sentence);
        if (is_count(number) && str_starts(sentence, " ")) {
            counts = (struct comparison){MAX(counts.asked, number), MIN(counts.allowed, number)};
            found++;
        }
    }
    return found == 2 && counts.asked > counts.allowed && is_bound(counts.allowed)
               ? counts
               : (struct comparison){0};
}

/* The first comparison of tokens, in a sentence that has one of these phrases. */
static struct comparison
find_comparison(settle_str plain, const char *subject)
{
    while (plain.size > 0) {
        settle_str sentence = plain_take_sentence(&plain);
        struct comparison counts = compare_counts(sentence);

        if (counts.allowed > 0 && plain_has(sentence, subject) &&
            plain_has(sentence, WORDS_EXCESS "|" WORDS_BOUND "|" WORDS_MOST) &&
            !plain_has(sentence, WORDS_RATE "|" WORDS_BRIEF "|" WORDS_LEAST))
            return counts;
    }
    return (struct comparison){0};
}

static void
read_overflow(settle_str plain, struct figures *figures)
{
    struct comparison counts = find_comparison(plain, WORDS_WINDOW "|" WORDS_TOKENS);

    if (plain_has(plain, WORDS_BYTES))
        return;
    figures->window = counts.allowed;
    if (figures->window == 0)
        read_labelled(plain, window_labels, is_bound, figures, &figures->window);
    read_labelled(plain, input_labels, is_count, figures, &figures->input);
    read_labelled(plain, output_labels, is_count, figures, &figures->output);
    /* Counts that would have fitted were misread: they are bounds, or only parts of the request. */
    if (figures->input + figures->output <= figures->window || figures->window == 0)
        figures->input = figures->output = 0;
    if (!plain_has(plain, WORDS_TOKEN_LIMIT))
        figures->total = counts.asked;
}

struct figures
labels_read(settle_str plain, int64_t max_tokens)
{
    struct figures figures = {0};

    read_overflow(plain, &figures);
    read_labelled(plain, highest_labels, is_bound, &figures, &figures.highest_limit);
    if (figures.highest_limit == 0)
        figures.highest_limit = find_comparison(plain, WORDS_TOKEN_LIMIT).allowed;
    /* A bound that the limit was within cannot be what the server objects to. */
    if (max_tokens > 0 && figures.highest_limit >= max_tokens)
        figures.highest_limit = 0;
    return figures;
}
