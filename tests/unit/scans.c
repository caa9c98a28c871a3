/* The portable and the fastest scans against plain loops, on text that touches unreadable pages. */
#include "support/scratch.h"
#include "json/json.h"
#include "json/text.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SIZE = 140, ALIGNMENTS = 33 };

typedef void check_fn(settle_str text, const struct scans *scans, const struct json_scans *json);

static struct buf got, wanted;

static void
release(void)
{
    buf_fini(&got);
    buf_fini(&wanted);
}

TestSuite(scans, .fini = release);

/* Mostly what is right, so that scans get far. Whatever comes last is cut anywhere. */
static void
fill(char *at, size_t size, uint64_t *seed)
{
    static const char *const right[] = {"a",
                                        "word ",
                                        "0123456789abcdefghijklmnopqrstuvwxyz",
                                        "\xc3\xa9",
                                        "\xe2\x82\xac",
                                        "\\\\",
                                        "\\\"",
                                        "\\n",
                                        "\\t",
                                        "\\u00e9",
                                        "\\ud83d\\ude00",
                                        "\xf0\x9f\x98\x80",
                                        "\x7f"};
    static const char *const wrong[] = {"\"",      "\\",       "\n",           "\r",
                                        "\x1f",    "\x80",     "\xc0\x80",     "\xe0\x80\x80",
                                        "\xe2",    "\xf0\x9f", "\xff",         "\\ud83d",
                                        "\\ude00", "\\u12",    "\xed\xa0\x80", "\xf4\x90\x80\x80"};

    for (size_t filled = 0; filled < size;) {
        const char *piece = random_below(seed, 24) > 0 ? right[random_below(seed, COUNT_OF(right))]
                                                       : wrong[random_below(seed, COUNT_OF(wrong))];

        while (*piece && filled < size)
            at[filled++] = *piece++;
    }
}

static void
check_at(char *at, size_t size, uint64_t *seed, check_fn *check)
{
    fill(at, size, seed);
    check((settle_str){at, size}, &scans_portable, &json_scans_portable);
    check((settle_str){at, size}, scans_best(), json_scans_best());
}

static void
check_everywhere(check_fn *check)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 1;

    cr_assert_neq(pages, MAP_FAILED);
    cr_assert_eq(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    for (size_t size = 0; size <= MOST_SIZE; size++) {
        for (size_t gap = 0; gap < ALIGNMENTS; gap++) {
            check_at(pages + page + gap, size, &seed, check);
            check_at(pages + 2 * page - size - gap, size, &seed, check);
            check_at(pages + 2 * page - size, size, &seed, check);
        }
    }
    cr_assert_eq(munmap(pages, 3 * page), 0);
}

static void
check_bytes(settle_str text, const struct scans *scans, const struct json_scans *json)
{
    size_t line = 0;

    (void)json;
    while (line < text.size && text.data[line] != '\r' && text.data[line] != '\n')
        line++;
    cr_assert_eq(scans->line(text), line);
    cr_assert_eq(scans->valid_utf8(text),
                 utf8_whole_size(text.data, text.size, text.data + text.size));
}

Test(scans, find_line_ends_and_bad_utf8)
{
    check_everywhere(check_bytes);
}

/* Decodes a character at a time into `wanted`, and gives the size of what is JSON. */
static size_t
decode_plainly(settle_str body)
{
    const char *at = body.data, *end = at + body.size;

    buf_clear(&wanted);
    while (at < end && *at != '"' && (unsigned char)*at >= ' ') {
        char bytes[4], *bytes_end = bytes;
        int size = *at == '\\' ? (int)json_unescape(at, end, &bytes_end) : utf8_measure(at, end);

        if (size == 0 && !is_surrogate(json_code_unit(at, end)))
            break;
        if (size <= 0)
            buf_add(&wanted, STR(UTF8_REPLACEMENT));
        else
            buf_add(&wanted,
                    *at == '\\' ? str_between(bytes, bytes_end) : str_between(at, at + size));
        at += size == 0 ? JSON_ESCAPE_SIZE : MAX(size, -size);
    }
    return (size_t)(at - body.data);
}

static void
check_decoding(settle_str text, const struct scans *scans, const struct json_scans *json)
{
    (void)scans;
    buf_clear(&got);
    cr_assert_eq(text.size - json_decode(json, &got, text, JSON_WHOLE).size, decode_plainly(text));
    cr_assert(str_equal(buf_str(&got), buf_str(&wanted)));
}

Test(scans, decode_strings)
{
    check_everywhere(check_decoding);
}

/* Every mix of sizes in a vector of escapes, with something else at each place in turn. */
Test(scans, decode_runs_of_escapes)
{
    static const char *const units[][2] = {
        {"\\u0000", "\\u007F"}, {"\\u0080", "\\u07ff"}, {"\\u0800", "\\uFfFf"}};
    static const char *const others[] = {"\"",      "a",       "\\n",     "\\ud7ff", "\\ud800",
                                         "\\udfff", "\\ue000", "\\u00g0", "\\u:000", "\\U0041"};
    enum { RUN = 8, MIXES = 6561 /* 3 to that power */ };
    struct buf run = {0};
    uint64_t seed = 1;

    for (unsigned mix = 0; mix < MIXES; mix++) {
        for (unsigned other = 0; other <= RUN; other++) {
            buf_clear(&run);
            for (unsigned i = 0, sizes = mix; i < RUN + 2; i++, sizes /= 3) {
                if (i == other)
                    buf_add_text(&run, others[random_below(&seed, COUNT_OF(others))]);
                buf_add_text(&run, units[sizes % 3][random_below(&seed, 2)]);
            }
            check_decoding(buf_str(&run), scans_best(), json_scans_best());
        }
    }
    buf_fini(&run);
}

static void
check_escaping(settle_str text, const struct scans *scans, const struct json_scans *json)
{
    text = str_prefix(text, scans->valid_utf8(text));
    buf_clear(&got);
    cr_assert(buf_reserve(&got, text.size * JSON_ESCAPE_SIZE + JSON_SLACK));
    json->escape(text, &got);
    cr_assert_eq(decode_plainly(buf_str(&got)), got.size);
    cr_assert(str_equal(buf_str(&wanted), text));
}

Test(scans, escape_so_that_decoding_gives_the_text_back)
{
    check_everywhere(check_escaping);
}

static void
check_parsing(settle_str text, const struct scans *scans, const struct json_scans *json)
{
    struct json_tape tape = {.scans = json};
    struct json *root;
    char *bytes = (char *)text.data;

    (void)scans;
    if (text.size < 2)
        return;
    bytes[0] = bytes[text.size - 1] = '"';
    cr_assert_eq(json_parse(&tape, text, &root) == SETTLE_OK,
                 decode_plainly((settle_str){bytes + 1, text.size - 2}) == text.size - 2);
    json_tape_fini(&tape);
}

Test(scans, pass_exactly_the_strings_that_are_json)
{
    check_everywhere(check_parsing);
}
