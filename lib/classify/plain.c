#include "classify/plain.h"

/* An error says what is wrong at its start. What runs on for longer is a trace or a quotation. */
enum { MOST_BYTES = 4096 };

static bool
is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

static bool
is_capital(char c)
{
    return c != to_lower(c);
}

static bool
is_letter(char c)
{
    return is_alphanumeric(c) && !is_digit(c);
}

/* The byte at `index`, or NUL past the end. */
static char
peek(settle_str text, size_t index)
{
    return (char)(index < text.size ? text.data[index] : 0);
}

/* Curly quotes and dashes, and the marks of Chinese text, each of which takes three bytes. */
static bool
starts_wide_mark(settle_str text)
{
    return str_starts(text, "\xe2\x80") || str_starts(text, "\xe3\x80") ||
           str_starts(text, "\xef\xbc");
}

/* Whether the byte at `at` is a comma between thousands. */
static bool
groups_digits(settle_str text, size_t at)
{
    return peek(text, at) == ',' && is_digit(text.data[at - 1]) && is_digit(peek(text, at + 1)) &&
           is_digit(peek(text, at + 2)) && is_digit(peek(text, at + 3)) &&
           !is_digit(peek(text, at + 4));
}

/* The digits of a version or a model's name stay in their word, so that they count as no number. */
static bool
continues_word(settle_str text, size_t at)
{
    char before = text.data[at - 1], c = peek(text, at);

    if (!is_ascii(before))
        return !is_ascii(c) && !starts_wide_mark(str_after(text, at));
    if (c == '.' || c == '-')
        return is_digit(peek(text, at + 1)) && (c == '.' ? is_digit(before) : is_letter(before));
    if (is_capital(c) && is_letter(before) && !is_capital(before))
        return false;
    return is_alphanumeric(c) || groups_digits(text, at);
}

static void
add_word(struct buf *plain, settle_str word)
{
    static const char *const fillers[] = {"a",   "an",   "and", "are", "be",  "been", "had",
                                          "has", "have", "is",  "of",  "or",  "only", "s",
                                          "the", "this", "to",  "was", "your"};

    for (size_t i = 0; i < COUNT_OF(fillers); i++)
        if (str_is_nocase(word, fillers[i]))
            return;
    for (size_t i = 0; i < word.size; i++)
        if (word.data[i] != ',')
            buf_add_char(plain, to_lower(word.data[i]));
    buf_add_char(plain, ' ');
}

/* Adds what the start of `text` stands for, and gives the number of bytes that this takes. */
static size_t
add_next(struct buf *plain, settle_str text)
{
    static const struct {
        const char *mark, *meaning;
    } marks[] = {
        {". ", "\n "},        {"\xe3\x80\x82", "\n "}, {"\",", "\n "},      {"{", "\n "},
        {"}", "\n "},         {"<=", "at most "},      {" > ", "exceeds "}, {" < ", "less than "},
        {" >= ", "exceeds "}, {"[1,", "1 "},
    };
    size_t size = 1;

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (str_starts(text, marks[i].mark)) {
            buf_add_text(plain, marks[i].meaning);
            return strlen(marks[i].mark);
        }
    }
    if (str_starts(text, "http://") || str_starts(text, "https://")) {
        while (size < text.size && !strchr(" \"", text.data[size]) && is_ascii(text.data[size]))
            size++;
        return size - (text.data[size - 1] == '.');
    }
    if (starts_wide_mark(text))
        return 3;
    if (is_ascii(text.data[0]) && !is_alphanumeric(text.data[0]))
        return 1;
    while (continues_word(text, size))
        size++;
    add_word(plain, str_prefix(text, size));
    return size;
}

/* Pydantic, which many servers check a request with, ends its complaint with what it was given. */
static settle_str
before_quotation(settle_str line)
{
    static const char *const leads[] = {"input_value=", "'input':", "\"input\":"};

    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *start = str_find(line, str_of(leads[i]));

        if (start)
            line = str_between(line.data, start);
    }
    return line;
}

settle_str
plain_take_sentence(settle_str *plain)
{
    const char *end = str_find(*plain, STR("\n"));
    settle_str sentence = end ? str_between(plain->data, end) : *plain;

    *plain = str_after(*plain, sentence.size + 1);
    return sentence;
}

void
plain_add(struct buf *plain, settle_str words)
{
    words = str_prefix(words, MOST_BYTES);
    while (words.size > 0) {
        settle_str line = before_quotation(plain_take_sentence(&words));

        buf_add_char(plain, ' ');
        while (line.size > 0)
            line = str_after(line, add_next(plain, line));
        buf_add_char(plain, '\n');
    }
}

static bool
has_phrase(settle_str plain, settle_str phrase)
{
    bool is_stem = str_ends(phrase, "*");
    const char *end = plain.data + plain.size, *at;

    phrase.size -= is_stem;
    for (settle_str rest = plain; (at = str_find(rest, phrase)) != NULL;
         rest = str_between(at + 1, end)) {
        /* Plain words start and end with a space, so a phrase has a byte on both sides. */
        bool starts_word = at[-1] == ' ' || !is_ascii(at[0]);
        bool ends_word = at[phrase.size] == ' ' || !is_ascii(at[phrase.size - 1]);

        if (starts_word && (ends_word || is_stem))
            return true;
    }
    return false;
}

bool
plain_has(settle_str plain, const char *phrases)
{
    while (*phrases) {
        settle_str phrase = {phrases, strcspn(phrases, "|")};

        if (has_phrase(plain, phrase))
            return true;
        phrases += phrase.size + (phrases[phrase.size] == '|');
    }
    return false;
}
