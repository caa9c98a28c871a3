#include "base/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

struct map_slot {
    settle_str key; /* without data, the slot is free */
    size_t value;
};

/* The table's address seeds the hash, so that a peer cannot choose keys that collide. */
static struct map_slot *
find(struct map_slot *slots, size_t capacity, settle_str key)
{
    size_t at = (size_t)str_hash(key, (uintptr_t)slots) & (capacity - 1);

    while (slots[at].key.data && !str_equal(slots[at].key, key))
        at = (at + 1) & (capacity - 1);
    return &slots[at];
}

static bool
grow(struct map *map)
{
    size_t capacity = MAX(map->capacity * 2, (size_t)FIRST_CAPACITY);
    struct map_slot *slots = calloc(capacity, sizeof *slots);

    if (!slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key.data)
            *find(slots, capacity, map->slots[i].key) = map->slots[i];
    free(map->slots);
    map->slots = slots;
    map->capacity = capacity;
    return true;
}

size_t
map_get(const struct map *map, settle_str key)
{
    const struct map_slot *slot = map->slots ? find(map->slots, map->capacity, key) : NULL;

    return slot && slot->key.data ? slot->value : MAP_NONE;
}

void
map_set(struct map *map, settle_str key, size_t value)
{
    struct map_slot *slot;

    if (map->count >= map->capacity / 2 && !grow(map)) {
        map->failed = true;
        return;
    }
    slot = find(map->slots, map->capacity, key);
    if (!slot->key.data) {
        slot->key = arena_copy(&map->keys, key);
        map->failed |= map->keys.failed;
        map->count++;
    }
    slot->value = value;
}

void
map_fini(struct map *map)
{
    free(map->slots);
    arena_fini(&map->keys);
    *map = (struct map){0};
}
