/* Which file a name leads to, who may use it, and its locks. A call that fails sets `errno`. */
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

struct file_facts {
    int64_t size;
    bool is_regular;
};

bool file_describe(const char *path, struct file_facts *out);

/* The absolute path of a file, with no links in it, for the caller to free; or NULL. */
char *file_resolve(const char *path);

/* Whether files can be made in the folder of one whose path is from file_resolve(). */
bool file_may_create_beside(const char *resolved);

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
 * A range must be unlocked before it gets another lock.
 */
bool file_set_lock(int descriptor, struct file_range range, enum file_lock lock);

/* Closes a descriptor, if it is open. That drops all of the process's POSIX locks on the file. */
void file_close(int *descriptor);

/* Makes an empty file that only its owner can use. */
bool file_create_private(const char *path);
bool file_make_private(const char *path);

/* Lets only those use a file that SQLite has made who may use `model`, if that is ours to say. */
void file_match_access(const char *path, const char *model);

/* The `errno` for one of the system's own codes, such as sqlite3_system_errno() gives. */
int file_errno_of(int system_error);

#endif
