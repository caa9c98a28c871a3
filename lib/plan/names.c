#include "plan/names.h"

/* Nine letters and digits suit every server. */
enum { SHORT_ID_SIZE = 9, MAX_OWN_ID_SIZE = 64 };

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

static struct name_rule
name_rule_of(const struct target *target)
{
    struct name_rule rule = target->writer->tool_names;

    /* Google holds names to its own rule in every dialect. */
    rule.bans_odd_starts |= (target->traits & SERVER_SIGNS_CALLS) != 0;
    return rule;
}

settle_status
target_aliases(struct aliases **out, const struct target *target, const struct setup *setup)
{
    struct name_rule rule = name_rule_of(target);

    return aliases_new(out, setup, &rule);
}

settle_str
tool_wire_name(const struct plan *plan, settle_str name)
{
    return aliases_wire_name(plan->aliases, name);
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
    if (target_takes_back(target, origin))
        return takes_own_id(writer, origin, id);
    return writer->max_id_size == 0 || (id.size <= writer->max_id_size && is_plain_id(id));
}

struct call
fit_names(struct plan *plan, struct call call, const struct origin *origin)
{
    struct name_rule rule = name_rule_of(plan->target);

    call.has_local_id |= !target_takes_back(plan->target, origin);
    if (!takes_id(plan->target, origin, call.id))
        call.id = short_id(&plan->arena, call.id);
    call.name = tool_wire_name(plan, call.name);
    if (!name_rule_takes(&rule, call.name))
        call.name = alias_of(&plan->arena, call.name);
    return call;
}
