#include "message/aliases.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdlib.h>

/* With _ and eight digits after it, a stem is within the 64 bytes that every server takes. */
enum { MOST_STEM_BYTES = 55 };

struct alias {
    settle_str name, wire_name;
};

struct aliases {
    struct buf all; /* Of struct alias. */
    struct map by_name, by_wire_name;
    struct arena arena;
};

static bool
has_odd_start(settle_str name)
{
    return name.size == 0 || is_digit(*name.data) ||
           !(is_alphanumeric(*name.data) || *name.data == '_');
}

bool
name_rule_takes(const struct name_rule *rule, settle_str name)
{
    return rule->most_bytes == 0 ||
           (name.size <= rule->most_bytes && str_is_made_of(name, rule->marks) &&
            !(rule->bans_odd_starts && has_odd_start(name)));
}

/* As much of the name as a model can be shown, and a hash that tells it from its likes. */
static settle_str
salted_alias(struct arena *arena, settle_str name, uint64_t salt)
{
    char stem[MOST_STEM_BYTES];
    size_t size = 0;

    if (has_odd_start(name))
        stem[size++] = '_';
    for (size_t i = 0; i < name.size && size < sizeof stem; i++) {
        if (is_alphanumeric(name.data[i]) || name.data[i] == '-')
            stem[size++] = name.data[i];
        else if (size == 0 || stem[size - 1] != '_' || name.data[i] == '_')
            stem[size++] = '_';
    }
    return arena_printf(arena, "%.*s_%08" PRIx32, (int)size, stem, (uint32_t)str_hash(name, salt));
}

settle_str
alias_of(struct arena *arena, settle_str name)
{
    return salted_alias(arena, name, 0);
}

static void
add_alias(struct aliases *aliases, settle_str name, const struct map *declared)
{
    struct alias alias = {.name = arena_copy(&aliases->arena, name)};
    size_t index = BUF_COUNT(&aliases->all, struct alias);
    uint64_t salt = 0;

    do
        alias.wire_name = salted_alias(&aliases->arena, name, salt++);
    while (!aliases->arena.failed &&
           (map_get(declared, alias.wire_name) != MAP_NONE ||
            map_get(&aliases->by_wire_name, alias.wire_name) != MAP_NONE));
    BUF_APPEND(&aliases->all, struct alias, alias);
    map_set(&aliases->by_name, alias.name, index);
    map_set(&aliases->by_wire_name, alias.wire_name, index);
}

/* Returns false if memory runs out. */
static bool
add_aliases(struct aliases *aliases, const struct setup *setup, const struct name_rule *rule)
{
    struct map declared = {0};
    bool has_failed;

    for (size_t i = 0; i < setup->tool_count; i++)
        map_set(&declared, setup->tools[i].name, i);
    for (size_t i = 0; i < setup->tool_count; i++)
        if (!name_rule_takes(rule, setup->tools[i].name))
            add_alias(aliases, setup->tools[i].name, &declared);
    has_failed = declared.failed || aliases->all.failed || aliases->by_name.failed ||
                 aliases->by_wire_name.failed || aliases->arena.failed;
    map_fini(&declared);
    return !has_failed;
}

static bool
takes_all(const struct name_rule *rule, const struct setup *setup)
{
    for (size_t i = 0; i < setup->tool_count; i++)
        if (!name_rule_takes(rule, setup->tools[i].name))
            return false;
    return true;
}

settle_status
aliases_new(struct aliases **out, const struct setup *setup, const struct name_rule *rule)
{
    struct aliases *aliases;

    *out = NULL;
    if (takes_all(rule, setup))
        return SETTLE_OK;
    aliases = calloc(1, sizeof *aliases);
    if (!aliases || !add_aliases(aliases, setup, rule)) {
        aliases_free(aliases);
        return SETTLE_ERR_NOMEM;
    }
    *out = aliases;
    return SETTLE_OK;
}

void
aliases_free(struct aliases *aliases)
{
    if (!aliases)
        return;
    buf_fini(&aliases->all);
    map_fini(&aliases->by_name);
    map_fini(&aliases->by_wire_name);
    arena_fini(&aliases->arena);
    free(aliases);
}

settle_str
aliases_wire_name(const struct aliases *aliases, settle_str name)
{
    size_t index = aliases ? map_get(&aliases->by_name, name) : MAP_NONE;

    return index == MAP_NONE ? name : BUF_ITEMS(&aliases->all, struct alias)[index].wire_name;
}

settle_str
aliases_own_name(const struct aliases *aliases, settle_str wire_name)
{
    size_t index = aliases ? map_get(&aliases->by_wire_name, wire_name) : MAP_NONE;

    return index == MAP_NONE ? wire_name : BUF_ITEMS(&aliases->all, struct alias)[index].name;
}
