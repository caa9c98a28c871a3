#ifndef OS_ENTROPY_H
#define OS_ENTROPY_H

#include <stdbool.h>
#include <stdint.h>

/* Draws bits that no other process draws, not even a forked one. False if the system has none. */
bool entropy_draw(uint64_t *bits);

#endif
