/* Linux, with any C library, and macOS. */
#include "os/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OWNER_ONLY = S_IRUSR | S_IWUSR };

bool
file_identify(const char *path, struct file_identity *out)
{
#ifdef STATX_INO
    struct statx file;

    /* Once a file's times have been asked for, Linux updates them at the next write, at a cost. */
    if (statx(AT_FDCWD, path, 0, STATX_INO, &file) != 0)
        return false;
    *out = (struct file_identity){(uint64_t)file.stx_dev_major << 32 | file.stx_dev_minor,
                                  file.stx_ino};
#else
    struct stat file;

    if (stat(path, &file) != 0)
        return false;
    *out = (struct file_identity){(uint64_t)file.st_dev, file.st_ino};
#endif
    return true;
}

bool
file_describe(const char *path, struct file_facts *out)
{
    struct stat file;

    if (stat(path, &file) != 0)
        return false;
    *out = (struct file_facts){file.st_size, S_ISREG(file.st_mode)};
    return true;
}

char *
file_resolve(const char *path)
{
    return realpath(path, NULL);
}

bool
file_may_create_beside(const char *resolved)
{
    char folder[PATH_MAX];

    (void)snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(resolved, '/') + 1 - resolved),
                   resolved);
    return faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0;
}

int
file_open_for_locks(const char *path, enum file_lock strongest)
{
    int descriptor = open(path, (strongest == FILE_EXCLUSIVE ? O_RDWR : O_RDONLY) | O_CLOEXEC);
    int moved;

    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    /* The process has closed a standard stream, and what it prints must not land in the file. */
    moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

bool
file_set_lock(int descriptor, struct file_range range, enum file_lock lock)
{
    static const short types[] = {
        [FILE_UNLOCKED] = F_UNLCK, [FILE_SHARED] = F_RDLCK, [FILE_EXCLUSIVE] = F_WRLCK};
    struct flock request = {
        .l_type = types[lock], .l_whence = SEEK_SET, .l_start = range.start, .l_len = range.size};

    return fcntl(descriptor, F_OFD_SETLK, &request) == 0;
}

void
file_close(int *descriptor)
{
    if (*descriptor != FILE_NOT_OPEN)
        close(*descriptor);
    *descriptor = FILE_NOT_OPEN;
}

/* Closing the file would drop the locks of a thread that has just found it. Linux need not. */
bool
file_create_private(const char *path)
{
#ifdef __linux__
    return mknod(path, S_IFREG | OWNER_ONLY, 0) == 0;
#else
    int descriptor = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY);

    return descriptor >= 0 && close(descriptor) == 0;
#endif
}

bool
file_make_private(const char *path)
{
    return chmod(path, OWNER_ONLY) == 0;
}

void
file_match_access(const char *path, const char *model)
{
    /* Here SQLite gives such files the database's mode and owner by itself. */
    (void)path;
    (void)model;
}

int
file_errno_of(int system_error)
{
    return system_error;
}
