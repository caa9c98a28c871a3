#include "store.h"

#include "bell.h"

#include <writer.h>

static const char config_name[] = "settle.Config";

struct history {
    PyObject base;
    settle_history *core;
    size_t borrowers;
    bool is_closed; /* The last borrower then closes `core`. */
};

/* It is no Python object, so it lasts until it has ended, even if nobody waits for it. */
struct job {
    struct bell bell;
    PyObject *config, *future;
    struct binding_reply reply;
};

static void
config_destroy(PyObject *capsule)
{
    binding_config_free(PyCapsule_GetPointer(capsule, config_name));
}

PyObject *
config_new(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    struct binding_config *config;
    const char *json;
    Py_ssize_t size;
    PyObject *capsule;

    if (!PyArg_ParseTuple(arguments, "y#", &json, &size) ||
        !reply_check(binding_config_new(&config, (settle_str){json, (size_t)size})))
        return NULL;
    capsule = PyCapsule_New(config, config_name, config_destroy);
    if (!capsule)
        binding_config_free(config);
    return capsule;
}

const struct binding_config *
config_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, config_name);
}

static void
close_if_due(struct history *history)
{
    settle_history *core = history->core;
    PyThreadState *thread;

    if (!core || !history->is_closed || history->borrowers > 0)
        return;
    history->core = NULL;
    thread = PyEval_SaveThread();
    settle_history_close(core);
    PyEval_RestoreThread(thread);
}

static PyObject *
history_close(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct history *history = (struct history *)self;

    history->is_closed = true;
    close_if_due(history);
    return Py_NewRef(Py_None);
}

static void
history_dealloc(PyObject *self)
{
    Py_DECREF(history_close(self, NULL));
    instance_free(self);
}

static PyObject *
history_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    PyObject *path, *self;
    const char *location = NULL;
    int creates;
    long long timeout_ms;
    struct history *history;
    PyThreadState *thread;
    settle_status status;

    if (!PyArg_ParseTuple(arguments, "OpL", &path, &creates, &timeout_ms) ||
        (path != Py_None && !PyArg_Parse(path, "y", &location)))
        return NULL;
    self = PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    history = (struct history *)self;
    thread = PyEval_SaveThread();
    status = settle_history_open_within(&history->core, location,
                                        creates ? SETTLE_HISTORY_CREATE : SETTLE_HISTORY_EXISTING,
                                        timeout_ms);
    PyEval_RestoreThread(thread);
    if (!reply_check(reply_of_status(status, settle_history_error(history->core))))
        Py_CLEAR(self);
    return self;
}

settle_history *
history_borrow(PyObject *self)
{
    struct history *history = (struct history *)self;

    if ((destructor)PyType_GetSlot(Py_TYPE(self), Py_tp_dealloc) != history_dealloc ||
        history->is_closed) {
        raise_usage("the history is closed");
        return NULL;
    }
    Py_INCREF(self);
    history->borrowers++;
    return history->core;
}

void
history_give_back(PyObject *self)
{
    struct history *history = (struct history *)self;

    history->borrowers--;
    close_if_due(history);
    Py_DECREF(self);
}

static void
job_free(struct job *job)
{
    Py_DECREF(job->config);
    Py_DECREF(job->future);
    PyMem_Free(job);
}

static void
job_end(struct binding_reply reply, void *user)
{
    struct job *job = user;

    job->reply = reply;
    bell_ring(&job->bell);
}

static PyObject *
pass_exception(PyObject *future)
{
    PyObject *type, *error, *traceback;

    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return PyObject_CallMethod(future, "set_exception", "(N)", error);
}

static PyObject *
job_report(void *owner)
{
    struct job *job = owner;
    PyObject *value = reply_value(job->reply);
    PyObject *result = value ? PyObject_CallMethod(job->future, "set_result", "(N)", value)
                             : pass_exception(job->future);

    job_free(job);
    return result;
}

static bool
job_start(settle_history *history, PyObject *config, struct binding_request request,
          PyObject *future)
{
    struct job *job = PyMem_Malloc(sizeof *job);

    if (!job)
        return reply_check(reply_of_status(SETTLE_ERR_NOMEM, NULL));
    *job = (struct job){.bell = {.answer = job_report, .owner = job},
                        .config = Py_NewRef(config),
                        .future = Py_NewRef(future)};
    if (reply_check(binding_store_queue(history, config_of(config), request, job_end, job)))
        return true;
    job_free(job);
    return false;
}

static PyObject *
history_queue(PyObject *self, PyObject *arguments)
{
    struct request request = {0};
    settle_history *core = history_borrow(self);
    PyObject *config, *future;
    bool has_started;

    if (!core)
        return NULL;
    has_started =
        PyArg_ParseTuple(arguments, "OO&O", &config, convert_request, &request, &future) &&
        config_of(config) && job_start(core, config, request.view, future);
    request_fini(&request);
    history_give_back(self);
    return has_started ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef history_methods[] = {
    {"queue", history_queue, METH_VARARGS, NULL},
    {"close", history_close, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot history_slots[] = {
    {Py_tp_new, (void *)history_new},
    {Py_tp_dealloc, (void *)history_dealloc},
    {Py_tp_methods, history_methods},
    {0},
};

PyType_Spec history_spec = {.name = "settle._native.History",
                            .basicsize = sizeof(struct history),
                            .flags = Py_TPFLAGS_DEFAULT,
                            .slots = history_slots};
