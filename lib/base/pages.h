#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include "os/libc.h"

#include <stdint.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

/*
 * For a fresh allocation that is about to be filled. Faulting in megabytes of small pages takes
 * longer than all that settle then does with them.
 */
static inline void
prefer_huge_pages(char *memory, size_t size)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;

    if (size >= skipped + HUGE_PAGE_BYTES)
        advise_huge_pages(memory + skipped, (size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES);
}

/* Narrows a room to its whole huge pages, if those hold `needed` bytes. */
static inline void
trim_to_huge_pages(char **memory, size_t *size, size_t needed)
{
    size_t skipped = -(uintptr_t)*memory % HUGE_PAGE_BYTES;
    size_t whole = *size > skipped ? (*size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES : 0;

    if (whole >= needed) {
        *memory += skipped;
        *size = whole;
    }
}

#endif
