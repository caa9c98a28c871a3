#include "plan/names.h"

/* Nine letters and digits suit every server. */
enum { SHORT_ID_SIZE = 9, MAX_OWN_ID_SIZE = 64, MAX_NAME_SIZE = 64 };

static bool
is_plain_id(settle_str id)
{
    return str_is_made_of(id, "_-");
}

static settle_str
short_id(struct arena *arena, settle_str id)
{
    static const char alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    uint64_t hash = str_hash(id, 0);
    char made[SHORT_ID_SIZE];

    for (size_t i = 0; i < sizeof made; i++, hash /= strlen(alphabet))
        made[i] = alphabet[hash % strlen(alphabet)];
    return arena_copy(arena, (settle_str){made, sizeof made});
}

/* A server that took a name in a declaration takes it in a call. */
static bool
takes_name(struct plan *plan, settle_str name)
{
    if (name.size <= MAX_NAME_SIZE && is_plain_id(name))
        return true;
    if (plan->tool_names.count == 0)
        for (size_t i = 0; i < plan->setup.tool_count; i++)
            map_set(&plan->tool_names, plan->setup.tools[i].name, i);
    plan->arena.failed |= plan->tool_names.failed;
    return map_get(&plan->tool_names, name) != MAP_NONE;
}

static settle_str
plain_name(struct arena *arena, settle_str name)
{
    char made[MAX_NAME_SIZE];
    size_t size = MIN(name.size, sizeof made);

    for (size_t i = 0; i < size; i++)
        made[i] = (char)(is_plain_id((settle_str){name.data + i, 1}) ? name.data[i] : '_');
    return arena_copy(arena, (settle_str){made, size});
}

bool
takes_own_id(const struct dialect_writer *writer, const struct origin *origin, settle_str id)
{
    /* Only the very server that gave a long id is known to take it. */
    size_t most = origin->server.size > 0 ? MAX_OWN_ID_SIZE : writer->max_id_size;

    if (writer->max_id_size == 0 || str_has(id, "__thought__")) /* LiteLLM signs there */
        return true;
    return id.size > 0 && id.size <= most && (is_plain_id(id) || !writer->checks_id_alphabet);
}

static bool
takes_id(const struct target *target, const struct origin *origin, settle_str id)
{
    const struct dialect_writer *writer = target->writer;

    if (target->traits & SERVER_NINE_CHARACTER_IDS)
        return id.size == SHORT_ID_SIZE && str_is_made_of(id, "");
    if (target_is_origin(target, origin))
        return takes_own_id(writer, origin, id);
    return writer->max_id_size == 0 || (id.size <= writer->max_id_size && is_plain_id(id));
}

struct call
fit_names(struct plan *plan, struct call call, const struct origin *origin)
{
    call.has_local_id |= !target_is_origin(plan->target, origin);
    if (!takes_id(plan->target, origin, call.id))
        call.id = short_id(&plan->arena, call.id);
    if (!takes_name(plan, call.name))
        call.name = plain_name(&plan->arena, call.name);
    return call;
}
