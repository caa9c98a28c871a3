/* The addon's entry, and the functions that JavaScript gets. src/addon.ts has their types. */
#include "store.h"
#include "turn.h"

#include <stdlib.h>

static napi_value
judge(struct call *call)
{
    struct binding_request request = call_request(call, 0);

    return call->has_failed ? NULL : call_reply(call, binding_judge(request));
}

static napi_value
version(struct call *call)
{
    return call_give_string(call, settle_version());
}

static const struct {
    const char *name;
    addon_fn *fn;
} functions[] = {
    {"version", version},
    {"judge", judge},
    {"keepAlive", addon_keep_alive},
    {"newConfig", config_new},
    {"releaseConfig", config_release},
    {"openHistory", history_open},
    {"closeHistory", history_close},
    {"queue", history_queue},
    {"hasEnded", job_has_ended},
    {"collect", job_collect},
    {"newTurn", turn_new},
    {"releaseTurn", turn_release},
    {"step", turn_step},
    {"deadline", turn_deadline},
    {"cancel", turn_cancel},
    {"interrupt", turn_interrupt},
    {"request", turn_request},
    {"body", turn_body},
    {"setStatus", turn_set_status},
    {"addHeader", turn_add_header},
    {"feed", turn_feed},
    {"finish", turn_finish},
    {"abort", turn_abort},
    {"takeEvents", turn_take_events},
    {"preview", turn_preview},
    {"outcome", turn_outcome},
    {"fullOutcome", turn_full_outcome},
    {"errorClass", turn_error_class},
    {"question", turn_question},
    {"answer", turn_answer},
};

enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

struct bound_function {
    struct addon *addon;
    addon_fn *fn;
};

static napi_value
dispatch(napi_env env, napi_callback_info info)
{
    struct call call = {.env = env};
    size_t count = MOST_ARGUMENTS;
    const struct bound_function *bound;
    void *data;
    napi_value result;

    if (napi_get_cb_info(env, info, &count, call.arguments, NULL, &data) != napi_ok)
        return NULL;
    bound = data;
    call.addon = bound->addon;
    call.make_error = addon_make_error(env, call.addon);
    result = bound->fn(&call);
    call_fini(&call);
    return call.has_failed ? NULL : result;
}

static napi_value
bind_functions(struct call *call)
{
    struct bound_function *bound = calloc(FUNCTION_COUNT, sizeof *bound);
    napi_property_descriptor properties[FUNCTION_COUNT];
    napi_value object = NULL;

    if (!call_allocated(call, bound) ||
        !call_check(call, napi_add_env_cleanup_hook(call->env, free, bound))) {
        free(bound);
        return NULL;
    }
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        bound[i] = (struct bound_function){call->addon, functions[i].fn};
        properties[i] = (napi_property_descriptor){
            .utf8name = functions[i].name, .method = dispatch, .data = &bound[i]};
    }
    if (call_check(call, napi_create_object(call->env, &object)))
        call_check(call, napi_define_properties(call->env, object, FUNCTION_COUNT, properties));
    return object;
}

/*
 * (make_error, on_ring) => the functions, with a table of handles of their own. A test runner may
 * load the package many times into one environment, and each copy then has its own.
 */
static napi_value
start(napi_env env, napi_callback_info info)
{
    struct call call = {.env = env};
    size_t count = MOST_ARGUMENTS;

    if (napi_get_cb_info(env, info, &count, call.arguments, NULL, NULL) != napi_ok)
        return NULL;
    call.make_error = call.arguments[0];
    call.addon = addon_new(&call, call.arguments[1]);
    return call.addon ? bind_functions(&call) : NULL;
}

NAPI_MODULE_INIT()
{
    const napi_property_descriptor property = {.utf8name = "start", .method = start};

    return napi_define_properties(env, exports, 1, &property) == napi_ok ? exports : NULL;
}
