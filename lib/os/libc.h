/*
 * What one C library has and another lacks, short of I/O and clocks. Any layer may include this
 * header, which includes no other of settle's.
 */
#ifndef OS_LIBC_H
#define OS_LIBC_H

#include <stdio.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

/* MinGW has its own printf(), and to its compiler `printf` means Microsoft's. */
#ifdef __MINGW32__
#define PRINTF_FORMAT __MINGW_PRINTF_FORMAT
#else
#define PRINTF_FORMAT printf
#endif

/* This is memmem(), which Windows lacks. */
static inline const char *
find_bytes(const char *bytes, size_t size, const char *needle, size_t needle_size)
{
#ifdef _WIN32
    if (needle_size == 0)
        return bytes;
    for (const char *end = bytes + size; (size_t)(end - bytes) >= needle_size; bytes++) {
        bytes = memchr(bytes, needle[0], (size_t)(end - bytes) - needle_size + 1);
        if (!bytes || memcmp(bytes, needle, needle_size) == 0)
            return bytes;
    }
    return NULL;
#else
    return memmem(bytes, size, needle, needle_size);
#endif
}

/* Only Linux takes this advice for memory that came from malloc(). */
static inline void
advise_huge_pages(void *memory, size_t size)
{
#ifdef __linux__
    madvise(memory, size, MADV_HUGEPAGE);
#else
    (void)memory;
    (void)size;
#endif
}

#endif
