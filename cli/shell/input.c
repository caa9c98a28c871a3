#include "shell/input.h"

#include "shell/print.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30 };

static bool
is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *
input_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

bool
input_stream(const char *path, size_t read_size, input_fn *fn, void *user)
{
    char *buffer = must_have(malloc(read_size));
    int fd = is_standard_input(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    ssize_t size = -1;

    while (fd >= 0 && (size = read(fd, buffer, (unsigned)read_size)) > 0)
        if (!fn((settle_str){buffer, (size_t)size}, user))
            break;
    if (size < 0)
        complain("cannot read %s: %s", input_name(path), strerror(errno));
    if (fd >= 0)
        close(fd);
    free(buffer);
    return size >= 0;
}

static bool
append(settle_str piece, void *user)
{
    struct text *contents = user;

    text_add(contents, piece);
    return text_str(contents).size <= LARGEST_FILE;
}

bool
input_read(const char *path, struct text *contents)
{
    text_open(contents);
    if (!input_stream(path, INPUT_READ_SIZE, append, contents))
        return false;
    if (text_str(contents).size > LARGEST_FILE)
        return complain("%s is past the limit of 1 GiB", input_name(path));
    return true;
}

bool
input_read_text(const char *path, struct text *contents, settle_str *text)
{
    if (!input_read(path, contents))
        return false;
    *text = str_without_mark(text_str(contents));
    if (strncmp(text->data, "\xff\xfe", 2) == 0 || strncmp(text->data, "\xfe\xff", 2) == 0)
        return complain("%s is UTF-16; save it as UTF-8", input_name(path));
    return true;
}
