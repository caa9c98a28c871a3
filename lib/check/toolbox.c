#include "check/toolbox.h"

#include "base/map.h"

#include <stdlib.h>

enum { MOST_LISTED_BYTES = 2000 };

struct entry {
    settle_str name;
    settle_str schema_text; /* It is emptied once it has been compiled. */
    settle_schema *schema;
};

struct toolbox {
    struct buf entries;
    struct map names;
    struct aliases *aliases;
    bool has_toolset;
    struct arena arena;
};

static void
add(struct toolbox *toolbox, settle_str name, settle_str schema)
{
    const struct entry entry = {name, schema, NULL};

    map_set(&toolbox->names, name, BUF_COUNT(&toolbox->entries, struct entry));
    BUF_APPEND(&toolbox->entries, struct entry, entry);
}

static bool
names_toolset(settle_str word)
{
    return str_has_nocase(word, "toolset") || str_has_nocase(word, "computer");
}

static settle_str
schema_in(struct json *tool)
{
    JSON_EACH_MEMBER (key, tool)
        if (json_is_any(key, NAMES("input_schema", "parameters", "parametersJsonSchema",
                                   "parameters_json_schema")))
            return json_raw(key + 1);
    return STR("");
}

/* Each dialect nests its declarations in its own way, so this looks wherever one of them does. */
static void
add_from_params(struct toolbox *toolbox, struct json *tool)
{
    struct json *name = json_get(tool, "name"), *type = json_get(tool, "type");
    size_t count_before = toolbox->entries.size;

    JSON_EACH (item, tool)
        add_from_params(toolbox, item);
    JSON_EACH_MEMBER (key, tool) {
        if (json_is_any(key, NAMES("function", "custom", "tools", "functionDeclarations",
                                   "function_declarations")))
            add_from_params(toolbox, key + 1);
        toolbox->has_toolset |= names_toolset(json_body(key));
    }
    if (toolbox->entries.size > count_before)
        return;
    toolbox->has_toolset |= !name && names_toolset(json_body(type));
    /* A provider's own tool may go by its type alone, as apply_patch does. */
    if (json_has_text(name ? name : type))
        add(toolbox, json_copy_decoded(&toolbox->arena, name ? name : type), schema_in(tool));
}

struct toolbox *
toolbox_new(const struct setup *setup, const struct target *target)
{
    struct toolbox *toolbox = calloc(1, sizeof *toolbox);
    struct json_tape tape = {0};
    struct json *object = NULL;
    settle_status status;

    if (!toolbox)
        return NULL;
    for (size_t i = 0; i < setup->tool_count; i++)
        add(toolbox, setup->tools[i].name, setup->tools[i].schema);
    status = target_aliases(&toolbox->aliases, target, setup);
    if (status == SETTLE_OK && target->params.size > 0)
        status = json_parse(&tape, target->params, &object);
    if (status == SETTLE_OK)
        add_from_params(toolbox, json_get(object, "tools"));
    json_tape_fini(&tape);
    if (status == SETTLE_OK && !toolbox->entries.failed && !toolbox->names.failed &&
        !toolbox->arena.failed)
        return toolbox;
    toolbox_free(toolbox);
    return NULL;
}

void
toolbox_free(struct toolbox *toolbox)
{
    if (!toolbox)
        return;
    for (size_t i = 0; i < BUF_COUNT(&toolbox->entries, struct entry); i++)
        settle_schema_free(BUF_ITEMS(&toolbox->entries, struct entry)[i].schema);
    buf_fini(&toolbox->entries);
    aliases_free(toolbox->aliases);
    map_fini(&toolbox->names);
    arena_fini(&toolbox->arena);
    free(toolbox);
}

const struct aliases *
toolbox_aliases(const struct toolbox *toolbox)
{
    return toolbox ? toolbox->aliases : NULL;
}

bool
toolbox_has(const struct toolbox *toolbox, settle_str name)
{
    return map_get(&toolbox->names, name) != MAP_NONE;
}

bool
toolbox_has_toolset(const struct toolbox *toolbox)
{
    return toolbox->has_toolset;
}

settle_status
toolbox_schema(struct toolbox *toolbox, settle_str name, const settle_schema **out)
{
    struct entry *entry =
        BUF_ITEMS(&toolbox->entries, struct entry) + map_get(&toolbox->names, name);
    struct buf cause = {0};
    settle_status status = entry->schema_text.size > 0
                               ? schema_compile(entry->schema_text, &entry->schema, &cause)
                               : SETTLE_OK;

    buf_fini(&cause);
    entry->schema_text = STR("");
    *out = entry->schema;
    return status == SETTLE_ERR_NOMEM ? status : SETTLE_OK;
}

void
toolbox_list(const struct toolbox *toolbox, struct buf *out)
{
    size_t start = out->size;

    for (size_t i = 0; i < BUF_COUNT(&toolbox->entries, struct entry); i++) {
        buf_add_text(out, i > 0 ? ", " : "");
        if (out->size - start > MOST_LISTED_BYTES) {
            buf_add_text(out, "and others");
            break;
        }
        buf_add(out, aliases_wire_name(toolbox->aliases,
                                       BUF_ITEMS(&toolbox->entries, struct entry)[i].name));
    }
}
