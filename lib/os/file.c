#include "os/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool
file_identify(const char *path, struct file_identity *out)
{
    struct statx file;

    /* Once a file's times have been asked for, Linux updates them at the next write, at a cost. */
    if (statx(AT_FDCWD, path, 0, STATX_INO, &file) != 0)
        return false;
    *out = (struct file_identity){makedev(file.stx_dev_major, file.stx_dev_minor), file.stx_ino};
    return true;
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

bool
file_create_private(const char *path)
{
    return mknod(path, S_IFREG | S_IRUSR | S_IWUSR, 0) == 0;
}

const char *
file_error_text(int error, char *room, size_t size)
{
    return strerror_r(error, room, size);
}
