/* A hash table from strings, which it copies, to indexes. Zeroed, it is ready. Failure sticks. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

#define MAP_NONE SIZE_MAX

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
    struct arena keys;
    bool failed;
};

/* The value for `key`, or MAP_NONE. */
size_t map_get(const struct map *map, settle_str key);
void map_set(struct map *map, settle_str key, size_t value);
void map_fini(struct map *map);

#endif
