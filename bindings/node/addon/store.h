/* Configs, histories, and the jobs that keep a history's work off Node's loop and off its pool. */
#ifndef ADDON_STORE_H
#define ADDON_STORE_H

#include "handle.h"

struct config {
    struct handle handle;
    struct binding_config *core;
};

struct history {
    struct handle handle;
    settle_history *core;
};

/* (json) => config, and (config) => nothing. */
addon_fn config_new, config_release;

/*
 * Each starts a job, which rings when it has ended.
 *   history_open(location or null, must_exist, timeout_ms)
 *   history_close(history), after which the history's number means nothing
 *   history_queue(history, config, request)
 */
addon_fn history_open, history_close, history_queue;

/* (job) => whether it has ended. A ring alone does not say so, since numbers are used again. */
addon_fn job_has_ended;

/* (job) => the history that it opened, or its JSON. It throws the job's failure, and frees it. */
addon_fn job_collect;

#endif
