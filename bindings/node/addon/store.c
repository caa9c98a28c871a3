#include "store.h"

#include <writer.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct job {
    struct handle handle;
    /* Opening and closing block, so each gets a thread. Other jobs run on the history's. */
    pthread_t thread;
    bool has_thread;
    char *location;
    settle_history_mode mode;
    int64_t timeout_ms;
    settle_history *history; /* The one that is opened or closed, while the job owns it. */

    pthread_mutex_t lock; /* It guards the rest, and keeps the job alive while it rings. */
    bool has_ended;
    struct binding_reply reply;
};

static void
destroy_config(struct handle *handle)
{
    binding_config_free(((struct config *)handle)->core);
}

napi_value
config_new(struct call *call)
{
    settle_str json = call_bytes(call, 0);
    struct config *config = handle_new(call, HANDLE_CONFIG, sizeof *config, destroy_config);

    if (!config)
        return NULL;
    call_reply(call, binding_config_new(&config->core, json));
    return handle_give(call, &config->handle);
}

napi_value
config_release(struct call *call)
{
    struct handle *config = handle_find(call, 0, HANDLE_CONFIG);

    if (config && call_require(call, config->borrowers == 0, "the config is in use"))
        handle_free(config);
    return NULL;
}

static void
destroy_history(struct handle *handle)
{
    settle_history_close(((struct history *)handle)->core);
}

/* A job on a history's thread has ended by now: it is collected, or its history is closed. */
static void
destroy_job(struct handle *handle)
{
    struct job *job = (struct job *)handle;

    if (job->has_thread)
        pthread_join(job->thread, NULL);
    settle_history_close(job->history);
    pthread_mutex_destroy(&job->lock);
    free(job->location);
    free(job->reply.text);
}

static struct job *
job_new(struct call *call)
{
    struct job *job = handle_new(call, HANDLE_JOB, sizeof *job, destroy_job);

    if (job)
        job->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return job;
}

static void
end_job(struct binding_reply reply, void *user)
{
    struct job *job = user;

    pthread_mutex_lock(&job->lock);
    job->reply = reply;
    job->has_ended = true;
    handle_ring(job);
    pthread_mutex_unlock(&job->lock);
}

static bool
has_ended(struct job *job)
{
    bool result;

    pthread_mutex_lock(&job->lock);
    result = job->has_ended;
    pthread_mutex_unlock(&job->lock);
    return result;
}

static void
start_thread(struct call *call, struct job *job, void *(*run)(void *job))
{
    job->has_thread = pthread_create(&job->thread, NULL, run, job) == 0;
    if (!job->has_thread)
        call_reply(call, reply_of_status(SETTLE_ERR_SYSTEM, "no thread could be started"));
}

static void *
run_opening(void *user)
{
    struct job *job = user;
    settle_status status =
        settle_history_open_within(&job->history, job->location, job->mode, job->timeout_ms);
    struct binding_reply reply = reply_of_status(status, settle_history_error(job->history));

    if (status != SETTLE_OK) {
        settle_history_close(job->history);
        job->history = NULL;
    }
    end_job(reply, job);
    return NULL;
}

napi_value
history_open(struct call *call)
{
    napi_valuetype type = napi_null;
    struct job *job = job_new(call);

    if (!job)
        return NULL;
    if (call_check(call, napi_typeof(call->env, call->arguments[0], &type)) && type != napi_null) {
        job->location = strdup(call_string(call, 0));
        call_allocated(call, job->location);
    }
    job->mode = call_bool(call, 1) ? SETTLE_HISTORY_EXISTING : SETTLE_HISTORY_CREATE;
    job->timeout_ms = call_integer(call, 2);
    if (!call->has_failed)
        start_thread(call, job, run_opening);
    return handle_give(call, &job->handle);
}

static void *
run_closing(void *user)
{
    struct job *job = user;

    settle_history_close(job->history);
    job->history = NULL;
    end_job(reply_of_status(SETTLE_OK, NULL), job);
    return NULL;
}

napi_value
history_close(struct call *call)
{
    struct history *history = handle_find(call, 0, HANDLE_HISTORY);
    struct job *job;

    if (!history || !call_require(call, history->handle.borrowers == 0, "a turn is under way"))
        return NULL;
    job = job_new(call);
    if (!job)
        return NULL;
    job->history = history->core;
    history->core = NULL;
    handle_free(&history->handle);
    start_thread(call, job, run_closing);
    return handle_give(call, &job->handle);
}

napi_value
history_queue(struct call *call)
{
    struct history *history = handle_find(call, 0, HANDLE_HISTORY);
    struct config *config = handle_find(call, 1, HANDLE_CONFIG);
    struct binding_request request = call_request(call, 2);
    struct job *job = job_new(call);

    if (!job)
        return NULL;
    handle_borrow(&job->handle, &config->handle);
    call_reply(call, binding_store_queue(history->core, config->core, request, end_job, job));
    return handle_give(call, &job->handle);
}

napi_value
job_has_ended(struct call *call)
{
    struct job *job = handle_find(call, 0, HANDLE_JOB);

    return job ? call_give_bool(call, has_ended(job)) : NULL;
}

static napi_value
take_history(struct call *call, struct job *job)
{
    struct history *history = handle_new(call, HANDLE_HISTORY, sizeof *history, destroy_history);

    if (!history)
        return NULL;
    history->core = job->history;
    job->history = NULL;
    return handle_give(call, &history->handle);
}

napi_value
job_collect(struct call *call)
{
    struct job *job = handle_find(call, 0, HANDLE_JOB);
    napi_value result;

    if (!job || !call_require(call, has_ended(job), "the job has not ended"))
        return NULL;
    result = call_reply(call, job->reply);
    job->reply.text = NULL;
    if (job->history)
        result = take_history(call, job);
    handle_free(&job->handle);
    return result;
}
