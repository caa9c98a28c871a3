#include "plan/forms.h"

#include "message/patch.h"

static enum input_form
nearest_form(const struct target *target, enum input_form form)
{
    if (form == INPUT_JSON || (target->traits & SERVER_ONLY_FUNCTIONS))
        return INPUT_JSON;
    if (target->writer->takes_every_form)
        return form;
    return target->traits & SERVER_TAKES_FREE_FORM ? INPUT_FREE_FORM : INPUT_JSON;
}

enum input_form
tool_wire_form(const struct target *target, const struct tool *tool)
{
    return nearest_form(target, tool->form);
}

void
plan_note_forms(struct plan *plan)
{
    for (size_t i = 0; i < plan->setup.tool_count; i++) {
        enum input_form form = tool_wire_form(plan->target, &plan->setup.tools[i]);

        if (form != INPUT_JSON)
            map_set(&plan->free_forms, plan->setup.tools[i].name, form);
    }
    plan->arena.failed |= plan->free_forms.failed;
}

struct call
call_as_function(struct arena *arena, struct call call)
{
    call.input = call_arguments(arena, &call);
    call.form = INPUT_JSON;
    return call;
}

/* The text of a free-form call, or of arguments that are {"input": TEXT}; else it has no data. */
static settle_str
free_text_of(struct arena *arena, const struct call *call)
{
    struct json_tape tape = {0};
    struct json *root;
    settle_str text = {0};
    settle_status status;

    if (call->form != INPUT_JSON)
        return call->input;
    status = json_parse(&tape, call->input, &root);
    arena->failed |= status == SETTLE_ERR_NOMEM;
    if (status == SETTLE_OK && json_has_type(json_get(root, "input"), JSON_STRING) &&
        !json_next(root, json_first(root, JSON_OBJECT) + 1))
        text = json_copy_decoded(arena, json_get(root, "input"));
    json_tape_fini(&tape);
    return text;
}

struct call
fit_form(struct plan *plan, struct call call, const struct origin *origin)
{
    size_t declared;
    settle_str text;

    if (nearest_form(plan->target, call.form) == call.form &&
        target_takes_back(plan->target, origin))
        return call;
    declared = map_get(&plan->free_forms, call.name);
    text = declared == MAP_NONE ? (settle_str){0} : free_text_of(&plan->arena, &call);
    if (!text.data || (declared == INPUT_PATCH && !patch_is_single(text)))
        return call_as_function(&plan->arena, call);
    call.input = text;
    call.form = (enum input_form)declared;
    return call;
}
