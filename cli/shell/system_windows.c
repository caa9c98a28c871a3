/* The manifest makes UTF-8 the code page, so arguments, paths and the environment need no care. */
#include "shell/system.h"

#include <windows.h>

#include <aclapi.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

enum { MOST_FILES = 2048 }; /* as many as the C library allows */

/* MinGW may be built to expand wildcards in arguments, and a prompt may end with one. */
int _dowildcard = 0; /* NOLINT(bugprone-reserved-identifier,cert-dcl*): MinGW chose the name. */

static HANDLE
handle_of(FILE *file)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives a handle as an integer. */
    return (HANDLE)_get_osfhandle(_fileno(file));
}

/* The console outlasts the process, so it is left as it was found. */
static struct {
    UINT input_page, output_page;
    HANDLE drawn_on;
    DWORD mode;
} console;

static void
restore_console(void)
{
    fflush(NULL);
    if (console.drawn_on)
        SetConsoleMode(console.drawn_on, console.mode);
    SetConsoleCP(console.input_page);
    SetConsoleOutputCP(console.output_page);
}

void
system_start(void)
{
    _fmode = _O_BINARY;
    _setmaxstdio(MOST_FILES);
    if (!system_is_terminal(stdin)) /* Typed text needs Ctrl-Z to end it. */
        _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0);

    console.input_page = GetConsoleCP();
    console.output_page = GetConsoleOutputCP();
    SetConsoleCP(CP_UTF8);
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
}

/* What admits the process's user alone to a new file, or to a folder and all that is put in it. */
static SECURITY_ATTRIBUTES *
private_access(void)
{
    static SECURITY_DESCRIPTOR security;
    static SECURITY_ATTRIBUTES attributes = {sizeof attributes, &security, FALSE};
    static ACL *list;
    char user[] = "CURRENT_USER";
    EXPLICIT_ACCESSA entry;

    if (list)
        return &attributes;
    BuildExplicitAccessWithNameA(&entry, user, FILE_ALL_ACCESS, SET_ACCESS,
                                 SUB_CONTAINERS_AND_OBJECTS_INHERIT);
    if (SetEntriesInAclA(1, &entry, NULL, &list) != ERROR_SUCCESS)
        return NULL;
    InitializeSecurityDescriptor(&security, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(&security, TRUE, list, FALSE);
    SetSecurityDescriptorControl(&security, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
    return &attributes;
}

static void
set_errno_of_creating(void)
{
    DWORD error = GetLastError();

    if (error == ERROR_FILE_EXISTS || error == ERROR_ALREADY_EXISTS)
        errno = EEXIST;
    else
        errno = error == ERROR_PATH_NOT_FOUND ? ENOENT : error == ERROR_DISK_FULL ? ENOSPC : EACCES;
}

static FILE *
create_file(const char *path, DWORD flags)
{
    SECURITY_ATTRIBUTES *access = private_access();
    HANDLE handle = access ? CreateFileA(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ,
                                         access, CREATE_NEW, flags, NULL)
                           : INVALID_HANDLE_VALUE;
    int descriptor;
    FILE *file;

    if (handle == INVALID_HANDLE_VALUE) {
        set_errno_of_creating();
        return NULL;
    }
    descriptor = _open_osfhandle((intptr_t)handle, _O_RDWR);
    if (descriptor < 0) {
        CloseHandle(handle);
        return NULL;
    }
    file = _fdopen(descriptor, "w+b");
    if (!file)
        _close(descriptor);
    return file;
}

FILE *
system_create_private_file(const char *path)
{
    return create_file(path, FILE_ATTRIBUTE_NORMAL);
}

bool
system_ensure_private_folder(const char *path)
{
    SECURITY_ATTRIBUTES *access = private_access();

    if (access && CreateDirectoryA(path, access))
        return true;
    set_errno_of_creating();
    return _access(path, W_OK) == 0;
}

/*
 * No FILE on Windows writes to memory. So a sink has a temporary file, which the system keeps in
 * its cache and deletes however the process ends. Making one is slow, so a few are kept for reuse.
 */
static struct {
    FILE *files[8];
    size_t count;
} spares;

FILE *
system_open_sink(struct sink *sink)
{
    static unsigned serial;
    char folder[4 * MAX_PATH], path[sizeof folder + 64];
    FILE *file;

    (void)sink;
    if (spares.count > 0)
        return spares.files[--spares.count];
    if (GetTempPathA(sizeof folder, folder) == 0)
        return NULL;
    do {
        snprintf(path, sizeof path, "%ssettle-%lu-%u.tmp", folder, GetCurrentProcessId(), serial++);
        file = create_file(path, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    } while (!file && errno == EEXIST);
    return file;
}

/* What the sink has yet to get lies between the file's start and its position. */
bool
system_flush_sink(FILE *file, struct sink *sink)
{
    char bytes[16 << 10];
    int64_t left;

    if (fflush(file) != 0 || ferror(file) || (left = _telli64(_fileno(file))) < 0)
        return false;
    if (left == 0)
        return true;
    rewind(file);
    while (left > 0) {
        size_t size = left < (int64_t)sizeof bytes ? (size_t)left : sizeof bytes;

        if (fread(bytes, 1, size, file) != size || !sink->take(sink, bytes, size))
            return false;
        left -= (int64_t)size;
    }
    rewind(file);
    return true;
}

void
system_close_sink(FILE *file)
{
    if (spares.count < ARRAYSIZE(spares.files)) {
        rewind(file);
        spares.files[spares.count++] = file;
    } else {
        fclose(file);
    }
}

/* isatty() would take NUL for a terminal. */
bool
system_is_terminal(FILE *file)
{
    DWORD mode;

    return GetConsoleMode(handle_of(file), &mode);
}

bool
system_start_drawing(FILE *file)
{
    HANDLE handle = handle_of(file);
    DWORD mode;

    if (!GetConsoleMode(handle, &mode))
        return false;
    if (!console.drawn_on) {
        console.drawn_on = handle;
        console.mode = mode;
    }
    mode |= ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;
    return SetConsoleMode(handle, mode & ~(DWORD)DISABLE_NEWLINE_AUTO_RETURN);
}

bool
system_terminal_size(FILE *file, struct terminal_size *out)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;

    if (!GetConsoleScreenBufferInfo(handle_of(file), &screen))
        return false;
    *out =
        (struct terminal_size){screen.dwSize.X, screen.srWindow.Bottom - screen.srWindow.Top + 1};
    return true;
}

/* Windows has no wcwidth(). These are the common scripts on which its terminals agree. */
int
system_character_width(uint32_t code)
{
    static const struct {
        uint32_t first, last;
        int width;
    } ranges[] = {
        {0x0020, 0x007e, 1}, /* ASCII */
        {0x00ae, 0x02ff, 1}, /* Latin */
        {0x0370, 0x0482, 1}, /* Greek and Cyrillic */
        {0x2010, 0x2027, 1}, /* dashes and quotes */
        {0x3001, 0x3029, 2}, /* East Asian punctuation */
        {0x3041, 0x3096, 2}, /* hiragana */
        {0x30a0, 0x30ff, 2}, /* katakana */
        {0x4e00, 0x9fff, 2}, /* Han */
        {0xac00, 0xd7a3, 2}, /* Hangul */
        {0xff01, 0xff60, 2}, /* full-width forms */
    };

    for (size_t i = 0; i < ARRAYSIZE(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return -1;
}

bool
system_local_time(time_t seconds, struct tm *out)
{
    return localtime_s(out, &seconds) == 0;
}

void
system_keep_freed_memory(void)
{
    /* The heap has no such setting. */
}

/* Sockets have no limit here, but each connection that is answered may hold a sink. */
size_t
system_allow_many_files(void)
{
    return MOST_FILES;
}

void
system_ignore_broken_pipes(void)
{
    /* There is no SIGPIPE. */
}
