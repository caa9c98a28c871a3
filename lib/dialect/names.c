#include "dialect/names.h"

/* Nine letters and digits suit every server. */
enum { SHORT_ID_SIZE = 9, MAX_OWN_ID_SIZE = 64, MAX_NAME_SIZE = 64 };

bool
is_plain_id(settle_str id)
{
    return str_is_made_of(id, "_-");
}

static bool
takes_id(const struct target *target, settle_str id)
{
    if (target->traits & SERVER_NINE_CHARACTER_IDS)
        return id.size == SHORT_ID_SIZE && str_is_made_of(id, "");
    return id.size <= target->dialect->writer->max_id_size && is_plain_id(id);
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

static bool
takes_name(const struct plan *plan, settle_str name)
{
    if (name.size <= MAX_NAME_SIZE && is_plain_id(name))
        return true;
    for (size_t i = 0; i < plan->setup.tool_count; i++)
        if (str_equal(plan->setup.tools[i].name, name))
            return true;
    return false;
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

/* A server takes back the ids that it gives, but a gateway may give one that its upstream refuses.
 */
static bool
takes_own_id(const struct target *target, settle_str id)
{
    if (target->traits & SERVER_NINE_CHARACTER_IDS)
        return false;
    if (str_has(id, "__thought__")) /* LiteLLM hides a signature there */
        return true;
    return id.size <= MAX_OWN_ID_SIZE &&
           (is_plain_id(id) || !target->dialect->writer->checks_id_alphabet);
}

void
fit_names(struct plan *plan, settle_block *call, bool is_native)
{
    const struct target *target = plan->target;
    bool needs_ids = target->dialect->writer->max_id_size > 0;

    if (!is_native)
        call->flags |= BLOCK_LOCAL_ID;
    if (needs_ids && !takes_id(target, call->id) && !(is_native && takes_own_id(target, call->id)))
        call->id = short_id(&plan->arena, call->id);
    if (!takes_name(plan, call->name))
        call->name = plain_name(&plan->arena, call->name);
}
