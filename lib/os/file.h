/* Which file a name leads to, and locks on its bytes. A call that fails sets `errno`. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FILE_NOT_OPEN = -1 };

/* No two files that exist at the same time have the same. */
struct file_identity {
    uint64_t device;
    uint64_t inode;
};

bool file_identify(const char *path, struct file_identity *out);

static inline bool
file_is_same(struct file_identity a, struct file_identity b)
{
    return a.device == b.device && a.inode == b.inode;
}

enum file_lock { FILE_UNLOCKED, FILE_SHARED, FILE_EXCLUSIVE };

struct file_range {
    int64_t start;
    int64_t size;
};

/* Opens a file for locks up to the `strongest`. It gives a descriptor, or FILE_NOT_OPEN. */
int file_open_for_locks(const char *path, enum file_lock strongest);

/*
 * Sets a lock without waiting; `errno` is EAGAIN if another stands in its way. Unlike a POSIX lock,
 * it belongs to this opening of the file, so it conflicts with the process's other locks, outlasts
 * the closing of other descriptors, and is shared with forked children until all have closed it.
 */
bool file_set_lock(int descriptor, struct file_range range, enum file_lock lock);

/* Closes a descriptor, if it is open. That drops all of the process's POSIX locks on the file. */
void file_close(int *descriptor);

/* Makes an empty file that only its owner can use, without opening it. */
bool file_create_private(const char *path);

/* The system's words for an `errno`, which may be put in `room`. */
const char *file_error_text(int error, char *room, size_t size);

#endif
