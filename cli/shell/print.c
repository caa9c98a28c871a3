#include "shell/print.h"

#include <stdarg.h>

enum { RUN = 16, LONGEST_CONTROL = 3 };

static bool
is_within(unsigned char byte, unsigned char first, unsigned char last)
{
    return (unsigned char)(byte - first) <= last - first;
}

/*
 * Marks each byte of a run at which a control starts, with its size in UTF-8: C0 and DEL; U+0080 to
 * U+009F; U+202A to U+202E and U+2066 to U+2069. It has no branch, so compilers vectorise it.
 */
static void
mark_controls(const unsigned char *restrict bytes, unsigned char *restrict marks)
{
    for (size_t i = 0; i < RUN; i++) {
        unsigned char first = bytes[i], second = bytes[i + 1], third = bytes[i + 2];
        bool is_c0 = (first < 0x20) | (first == 0x7f);
        bool is_c1 = (first == 0xc2) & is_within(second, 0x80, 0x9f);
        bool is_override = (first == 0xe2) & (second == 0x80) & is_within(third, 0xaa, 0xae);
        bool is_isolate = (first == 0xe2) & (second == 0x81) & is_within(third, 0xa6, 0xa9);

        marks[i] = (unsigned char)(is_c0 + 2 * is_c1 + 3 * (is_override | is_isolate));
    }
}

static struct control
control_at(const unsigned char *bytes, size_t at, size_t size)
{
    unsigned code = bytes[at + size - 1];

    if (size == LONGEST_CONTROL)
        code = 0x2000 | (bytes[at + 1] & 0x3fU) << 6 | (code & 0x3fU);
    return (struct control){at, at + size, code};
}

struct control
find_control(settle_str text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;

    for (size_t at = 0; at < text.size; at += RUN) {
        unsigned char padded[RUN + LONGEST_CONTROL - 1], marks[RUN];
        const unsigned char *run = bytes + at;
        size_t first = 0;

        if (text.size - at < sizeof padded)
            run = memcpy(memset(padded, ' ', sizeof padded), run, text.size - at);
        mark_controls(run, marks);
        if (memcmp(marks, (unsigned char[RUN]){0}, RUN) == 0)
            continue;
        while (marks[first] == 0)
            first++;
        return control_at(bytes, at + first, marks[first]);
    }
    return (struct control){text.size, text.size, 0};
}

static void
print_escape(FILE *out, unsigned code)
{
    if (code == '\n' || code == '\r' || code == '\t')
        fputs(code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t", out);
    else if (code < 0x80)
        fprintf(out, "\\x%02x", code);
    else
        fprintf(out, "\\u%04x", code);
}

/* With no indent, line breaks and tabs are escaped like the rest. */
static void
print_escaped(FILE *out, settle_str text, const char *indent)
{
    for (;;) {
        struct control control = find_control(text);
        bool precedes_line_feed;

        fwrite(text.data, 1, control.start, out);
        if (control.start == text.size)
            return;
        text = str_slice(text, control.end, text.size);
        precedes_line_feed = text.size > 0 && text.data[0] == '\n';
        if (indent && control.code == '\n') {
            fputc('\n', out);
            fputs(precedes_line_feed ? "" : indent, out);
        } else if (indent && control.code == '\t') {
            fputc('\t', out);
        } else if (!indent || control.code != '\r' || !precedes_line_feed) {
            print_escape(out, control.code);
        }
    }
}

void
print_text(FILE *out, settle_str text, const char *indent)
{
    print_escaped(out, text, indent);
}

void
print_inline(FILE *out, settle_str text)
{
    print_escaped(out, text, NULL);
}

static void PRINTF_LIKE(2, 0) print_arguments(FILE *out, const char *format, va_list arguments)
{
    struct text text;

    vfprintf(text_open(&text), format, arguments);
    print_inline(out, text_str(&text));
    text_close(&text);
}

void
print_format(FILE *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_arguments(out, format, arguments);
    va_end(arguments);
}

bool
complain(const char *format, ...)
{
    va_list arguments;

    fputs("settle: ", stderr);
    va_start(arguments, format);
    print_arguments(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

bool
is_terminal(FILE *file)
{
    return system_is_terminal(file);
}
