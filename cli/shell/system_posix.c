/* Linux, with any C library, and macOS. */
#include "shell/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/*
 * A file or socket would else get a closed stream's number, and what is printed with it. Each is
 * opened in the wrong direction, so that using it still fails.
 */
static void
fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void
system_start(void)
{
    fill_closed_streams();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

/* open_memstream() copies and clears all its memory as it grows, where realloc() moves pages. */
#ifdef __APPLE__

#define UTF8_LOCALE "UTF-8"

static int
write_to_sink(void *cookie, const char *bytes, int size)
{
    struct sink *sink = cookie;

    return sink->take(sink, bytes, (size_t)size) ? size : -1;
}

FILE *
system_open_sink(struct sink *sink)
{
    return fwopen(sink, write_to_sink);
}

#else

#define UTF8_LOCALE "C.UTF-8"

static ssize_t
write_to_sink(void *cookie, const char *bytes, size_t size)
{
    struct sink *sink = cookie;

    return size == 0 || sink->take(sink, bytes, size) ? (ssize_t)size : 0;
}

FILE *
system_open_sink(struct sink *sink)
{
    return fopencookie(sink, "w", (cookie_io_functions_t){.write = write_to_sink});
}

#endif

bool
system_flush_sink(FILE *file, struct sink *sink)
{
    (void)sink;
    return fflush(file) == 0 && !ferror(file);
}

void
system_close_sink(FILE *file)
{
    fclose(file);
}

bool
system_is_terminal(FILE *file)
{
    return isatty(fileno(file));
}

bool
system_start_drawing(FILE *file)
{
    if (!system_is_terminal(file))
        return false;
    setlocale(LC_CTYPE, UTF8_LOCALE); /* for wcwidth(): the text is UTF-8 in any locale */
    return true;
}

bool
system_terminal_size(FILE *file, struct terminal_size *out)
{
    struct winsize size;

    if (ioctl(fileno(file), TIOCGWINSZ, &size) != 0 || size.ws_col == 0)
        return false;
    *out = (struct terminal_size){size.ws_col, size.ws_row};
    return true;
}

int
system_character_width(uint32_t code)
{
    return wcwidth((wchar_t)code);
}

bool
system_local_time(time_t seconds, struct tm *out)
{
    return localtime_r(&seconds, out) != NULL;
}

FILE *
system_create_private_file(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");

    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

bool
system_ensure_private_folder(const char *path)
{
    return (mkdir(path, S_IRWXU) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0;
}

void
system_keep_freed_memory(void)
{
#ifdef __GLIBC__
    enum { KEPT_BYTES = 32 << 20 };

    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
#endif
}

size_t
system_allow_many_files(void)
{
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
#ifdef __APPLE__
    /* macOS reports no hard limit, yet may refuse more than this. */
    if (files.rlim_cur > OPEN_MAX)
        files.rlim_cur = OPEN_MAX;
#endif
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        getrlimit(RLIMIT_NOFILE, &files);
    return (size_t)files.rlim_cur;
}

void
system_ignore_broken_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}
