/*
 * All that the addon holds for JavaScript, which knows each handle only by a number.
 *
 * Invariants:
 * 1. A number is looked up on every use, so a stale one is an error and never a stale pointer.
 * 2. Nothing is freed by the garbage collector, and a handle that is borrowed is never freed.
 * 3. Other threads only ring. When the environment ends, they are waited for before the bell goes.
 */
#ifndef ADDON_HANDLE_H
#define ADDON_HANDLE_H

#include "call.h"

/* When the environment ends, handles are freed in this order. */
enum handle_kind { HANDLE_TURN, HANDLE_HISTORY, HANDLE_JOB, HANDLE_CONFIG, HANDLE_KINDS };

/* The first member of each struct that JavaScript knows by a number. */
struct handle {
    enum handle_kind kind;
    void (*destroy)(struct handle *handle);
    struct addon *addon;
    uint32_t number;
    size_t borrowers;
    struct handle *borrowed[2];
};

/* Makes the table for one environment, which owns it. `on_ring` is called with a number. */
struct addon *addon_new(struct call *call, napi_value on_ring);
napi_value addon_make_error(napi_env env, const struct addon *addon);

/* A zeroed struct of `size` bytes that starts with a handle; or NULL, if the call has failed. */
void *handle_new(struct call *call, enum handle_kind kind, size_t size,
                 void (*destroy)(struct handle *handle));

/* The struct whose number is that argument; or NULL, if the call has failed. */
void *handle_find(struct call *call, size_t index, enum handle_kind kind);

/* Keeps `other` from being freed before `handle` is. */
void handle_borrow(struct handle *handle, struct handle *other);

/* Gives the number of a new handle; or if the call has failed meanwhile, frees it. */
napi_value handle_give(struct call *call, struct handle *handle);

void handle_free(struct handle *handle);

/* Has `on_ring` called soon with the handle's number. It is safe in any thread. */
void handle_ring(void *handle);

/* (is_waiting): whether a ring that is yet to come keeps the process alive. */
addon_fn addon_keep_alive;

#endif
