#include "handle.h"

#include <assert.h>
#include <stdlib.h>

/* A place in the table. Those that are vacant form a list. */
struct slot {
    struct handle *handle;
    uint32_t next_vacant;
};

struct addon {
    napi_env env;
    napi_ref make_error;
    napi_threadsafe_function bell;
    struct slot *slots;
    uint32_t slot_count, first_vacant; /* With none vacant, the two are equal. */
};

static void
end_environment(void *user)
{
    struct addon *addon = user;

    for (enum handle_kind kind = 0; kind < HANDLE_KINDS; kind++)
        for (uint32_t i = 0; i < addon->slot_count; i++)
            if (addon->slots[i].handle && addon->slots[i].handle->kind == kind) {
                handle_free(addon->slots[i].handle);
                assert(!addon->slots[i].handle);
            }
    napi_delete_reference(addon->env, addon->make_error);
    free(addon->slots);
    free(addon);
}

static void
deliver_ring(napi_env env, napi_value on_ring, void *context, void *data)
{
    napi_value number;

    (void)context;
    if (env && napi_create_uint32(env, (uint32_t)(uintptr_t)data, &number) == napi_ok)
        napi_call_function(env, on_ring, on_ring, 1, &number, NULL);
}

struct addon *
addon_new(struct call *call, napi_value on_ring)
{
    struct addon *addon = calloc(1, sizeof *addon);
    napi_env env = call->env;

    /* Cleanup hooks run last first, so ours must come after the bell's own (invariant 3). */
    if (call_allocated(call, addon) &&
        call_check(call, napi_create_threadsafe_function(
                             env, on_ring, NULL, call_give_string(call, "settle"), 0, 1, NULL, NULL,
                             NULL, deliver_ring, &addon->bell)) &&
        call_check(call, napi_unref_threadsafe_function(env, addon->bell)) &&
        call_check(call, napi_create_reference(env, call->make_error, 1, &addon->make_error)) &&
        call_check(call, napi_add_env_cleanup_hook(env, end_environment, addon))) {
        addon->env = env;
        return addon;
    }
    free(addon);
    return NULL;
}

napi_value
addon_make_error(napi_env env, const struct addon *addon)
{
    napi_value function = NULL;

    napi_get_reference_value(env, addon->make_error, &function);
    return function;
}

static bool
make_vacancy(struct call *call)
{
    struct addon *addon = call->addon;
    uint32_t count = 2 * addon->slot_count + 16;
    struct slot *slots;

    if (addon->first_vacant < addon->slot_count)
        return true;
    slots = realloc(addon->slots, count * sizeof *slots);
    if (!slots)
        return call_allocated(call, NULL);
    for (uint32_t i = addon->slot_count; i < count; i++)
        slots[i] = (struct slot){.next_vacant = i + 1};
    addon->slots = slots;
    addon->slot_count = count;
    return true;
}

void *
handle_new(struct call *call, enum handle_kind kind, size_t size,
           void (*destroy)(struct handle *handle))
{
    struct addon *addon = call->addon;
    struct handle *handle;

    if (call->has_failed || !make_vacancy(call))
        return NULL;
    handle = calloc(1, size);
    if (!handle) {
        call_allocated(call, NULL);
        return NULL;
    }
    *handle = (struct handle){
        .kind = kind, .destroy = destroy, .addon = addon, .number = addon->first_vacant};
    addon->slots[handle->number].handle = handle;
    addon->first_vacant = addon->slots[handle->number].next_vacant;
    return handle;
}

void *
handle_find(struct call *call, size_t index, enum handle_kind kind)
{
    const struct addon *addon = call->addon;
    int64_t number = call_integer(call, index);
    struct handle *handle =
        number >= 0 && number < addon->slot_count ? addon->slots[number].handle : NULL;

    return call_require(call, handle && handle->kind == kind, "it has been closed") ? handle : NULL;
}

void
handle_borrow(struct handle *handle, struct handle *other)
{
    assert(!handle->borrowed[1]);
    handle->borrowed[handle->borrowed[0] ? 1 : 0] = other;
    other->borrowers++;
}

napi_value
handle_give(struct call *call, struct handle *handle)
{
    if (!call->has_failed)
        return call_give_number(call, handle->number);
    handle_free(handle);
    return NULL;
}

void
handle_free(struct handle *handle)
{
    struct addon *addon = handle->addon;

    assert(handle->borrowers == 0);
    handle->destroy(handle);
    for (size_t i = 0; i < 2 && handle->borrowed[i]; i++)
        handle->borrowed[i]->borrowers--;
    addon->slots[handle->number] = (struct slot){.next_vacant = addon->first_vacant};
    addon->first_vacant = handle->number;
    free(handle);
}

void
handle_ring(void *handle)
{
    const struct handle *ringer = handle;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a ring may arrive after its handle has gone. */
    void *number = (void *)(uintptr_t)ringer->number;

    napi_call_threadsafe_function(ringer->addon->bell, number, napi_tsfn_nonblocking);
}

napi_value
addon_keep_alive(struct call *call)
{
    napi_threadsafe_function bell = call->addon->bell;

    call_check(call, call_bool(call, 0) ? napi_ref_threadsafe_function(call->env, bell)
                                        : napi_unref_threadsafe_function(call->env, bell));
    return NULL;
}
