#include "turn.h"

#include "bell.h"
#include "store.h"

#include <settle/json.h>
#include <writer.h>

#include <string.h>

struct turn {
    PyObject base;
    struct binding_turn *shared; /* NULL once it is released. */
    PyObject *history, *config, *on_wake;
    struct bell bell;
    unsigned generation;
};

static PyObject *
turn_release(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct turn *turn = (struct turn *)self;
    PyObject *history = turn->history;

    /* A forked child leaves the turn alone, or it would wait for a thread that it does not have. */
    if (turn->shared && turn->generation == bells_generation()) {
        settle_turn_cancel(binding_turn_core(turn->shared));
        binding_turn_free(turn->shared);
    } else if (turn->shared) {
        history = NULL;
    }
    turn->shared = NULL;
    turn->history = NULL;
    bell_fini(&turn->bell);
    Py_CLEAR(turn->on_wake);
    Py_CLEAR(turn->config);
    if (history)
        history_give_back(history);
    return Py_NewRef(Py_None);
}

static void
turn_dealloc(PyObject *self)
{
    Py_DECREF(turn_release(self, NULL));
    instance_free(self);
}

static PyObject *
call_on_wake(void *owner)
{
    /* The call may release the turn, and with it the callable. */
    PyObject *on_wake = Py_NewRef(((struct turn *)owner)->on_wake);
    PyObject *result = PyObject_CallNoArgs(on_wake);

    Py_DECREF(on_wake);
    return result;
}

static bool
turn_open(struct turn *turn, PyObject *arguments, struct request *request)
{
    struct binding_place place = {.wake = bell_ring, .user = &turn->bell};
    PyObject *history, *config, *on_wake;

    if (!PyArg_ParseTuple(arguments, "OOyO&O", &history, &config, &place.conversation,
                          convert_request, request, &on_wake))
        return false;
    place.config = config_of(config);
    place.history = place.config ? history_borrow(history) : NULL;
    if (!place.history)
        return false;
    turn->history = history;
    turn->config = Py_NewRef(config);
    turn->on_wake = Py_NewRef(on_wake);
    turn->bell = (struct bell){.answer = call_on_wake, .owner = turn};
    turn->generation = bells_generation();
    return reply_check(binding_turn_new(&turn->shared, place, request->view));
}

static PyObject *
turn_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
    struct request request = {0};
    PyObject *self = PyType_GenericAlloc(type, 0);

    if (self && !turn_open((struct turn *)self, arguments, &request))
        Py_CLEAR(self);
    request_fini(&request);
    return self;
}

/* These three raise if they give NULL. What they give lasts only until Python code next runs. */
static struct binding_turn *
shared_of(PyObject *self)
{
    const struct turn *turn = (struct turn *)self;

    if (turn->shared && turn->generation == bells_generation())
        return turn->shared;
    raise_usage(turn->shared ? "the turn belongs to the parent process" : "the turn has ended");
    return NULL;
}

static settle_turn *
core_of(PyObject *self)
{
    struct binding_turn *shared = shared_of(self);

    return shared ? binding_turn_core(shared) : NULL;
}

static settle_stream *
stream_of(PyObject *self)
{
    settle_turn *core = core_of(self);
    settle_stream *stream = core ? settle_turn_stream(core) : NULL;

    if (core && !stream)
        raise_usage("no request is under way");
    return stream;
}

static PyObject *
turn_on_wake(PyObject *self, PyObject *on_wake)
{
    struct turn *turn = (struct turn *)self;
    PyObject *former = turn->on_wake;

    if (!shared_of(self))
        return NULL;
    turn->on_wake = Py_NewRef(on_wake);
    bell_ring(&turn->bell);
    Py_DECREF(former);
    return Py_NewRef(Py_None);
}

static PyObject *
turn_step(PyObject *self, PyObject *now)
{
    long long now_ms = PyLong_AsLongLong(now);
    settle_turn *core = PyErr_Occurred() ? NULL : core_of(self);

    return core ? PyLong_FromLong(settle_turn_step(core, now_ms)) : NULL;
}

static PyObject *
turn_deadline(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    settle_turn *core = core_of(self);

    return core ? PyLong_FromLongLong(settle_turn_deadline(core)) : NULL;
}

static PyObject *
stop_with(PyObject *self, void (*stop)(settle_turn *core))
{
    struct binding_turn *shared = ((struct turn *)self)->shared;

    if (shared)
        stop(binding_turn_core(shared));
    return Py_NewRef(Py_None);
}

static PyObject *
turn_cancel(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return stop_with(self, settle_turn_cancel);
}

static PyObject *
turn_interrupt(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    return stop_with(self, settle_turn_interrupt);
}

static PyObject *
turn_request(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    settle_turn *core = core_of(self);
    const settle_request *request = core ? settle_turn_request(core) : NULL;
    struct writer head = {0};
    long long connect_timeout_ms;
    PyObject *body;

    if (!request)
        return core ? raise_usage("no request is under way") : NULL;
    body = PyBytes_FromStringAndSize(request->body.data, (Py_ssize_t)request->body.size);
    if (!body)
        return NULL;
    connect_timeout_ms = request->connect_timeout_ms;
    write_raw(&head, request->url);
    for (const char *const *line = request->headers; *line; line++) {
        write_raw(&head, "\n");
        write_raw(&head, *line);
    }
    return Py_BuildValue("NNL", reply_value(writer_finish(&head)), body, connect_timeout_ms);
}

static PyObject *
turn_set_status(PyObject *self, PyObject *number)
{
    int status;
    settle_stream *stream = PyArg_Parse(number, "i", &status) ? stream_of(self) : NULL;

    if (!stream)
        return NULL;
    settle_stream_set_status(stream, status);
    return Py_NewRef(Py_None);
}

static PyObject *
turn_add_header(PyObject *self, PyObject *arguments)
{
    const char *name, *value;
    Py_ssize_t name_size, value_size;
    bool is_read = PyArg_ParseTuple(arguments, "y#y#", &name, &name_size, &value, &value_size);
    settle_stream *stream = is_read ? stream_of(self) : NULL;

    if (!stream)
        return NULL;
    settle_stream_add_header(stream, name, (size_t)name_size, value, (size_t)value_size);
    return Py_NewRef(Py_None);
}

static PyObject *
turn_feed(PyObject *self, PyObject *piece)
{
    char *bytes;
    Py_ssize_t size;
    settle_stream *stream =
        PyBytes_AsStringAndSize(piece, &bytes, &size) == 0 ? stream_of(self) : NULL;

    if (!stream)
        return NULL;
    return PyBool_FromLong(settle_stream_feed(stream, bytes, (size_t)size) == SETTLE_OK);
}

static PyObject *
turn_finish(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    settle_stream *stream = stream_of(self);

    return stream ? PyBool_FromLong(settle_stream_finish(stream) == SETTLE_OK) : NULL;
}

static PyObject *
turn_abort(PyObject *self, PyObject *arguments)
{
    const char *wanted, *message, *name;
    settle_stream *stream =
        PyArg_ParseTuple(arguments, "sy", &wanted, &message) ? stream_of(self) : NULL;

    if (!stream)
        return NULL;
    for (settle_fault_kind kind = 0; (name = settle_fault_kind_name(kind)); kind++)
        if (strcmp(name, wanted) == 0)
            return PyBool_FromLong(settle_stream_abort(stream, kind, message) == SETTLE_OK);
    return raise_usage("there is no such kind of fault");
}

/* What makes the objects of events, in the order of the tuple that take_events() is given. */
enum maker { MAKE_TEXT, MAKE_THINKING, MAKE_INPUT, MAKE_FROM_JSON };

static enum maker
maker_for(const settle_event *event)
{
    if (event->kind != SETTLE_EVENT_DELTA || event->is_commentary)
        return MAKE_FROM_JSON;
    if (event->block_kind == SETTLE_BLOCK_TEXT)
        return MAKE_TEXT;
    return event->block_kind == SETTLE_BLOCK_THINKING ? MAKE_THINKING : MAKE_INPUT;
}

/* Nearly all events are deltas, so those do not pass through JSON. */
static PyObject *
make_event(const settle_event *event, PyObject *makers)
{
    enum maker choice = maker_for(event);
    PyObject *maker = PyTuple_GetItem(makers, choice), *text;
    unsigned long long block = event->block;
    struct binding_reply json;

    if (!maker)
        return NULL;
    if (choice == MAKE_FROM_JSON) {
        json.status = settle_json_event(event, SETTLE_JSON_FULL, &json.text, &json.size);
        return PyObject_CallFunction(maker, "(N)", reply_value(json));
    }
    text = PyUnicode_FromStringAndSize(event->text.data, (Py_ssize_t)event->text.size);
    return PyObject_CallFunction(maker, "KN", block, text);
}

static PyObject *
turn_take_events(PyObject *self, PyObject *makers)
{
    PyObject *events = PyList_New(0);

    while (events) {
        struct binding_turn *shared = shared_of(self);
        const settle_event *event = NULL;
        PyObject *object = NULL;

        if (shared && reply_check(reply_of_status(
                          settle_event_queue_take(binding_turn_events(shared), &event), NULL))) {
            if (!event)
                break;
            object = make_event(event, makers);
        }
        if (!object || PyList_Append(events, object) < 0)
            Py_CLEAR(events);
        Py_XDECREF(object);
    }
    return events;
}

static PyObject *
turn_preview(PyObject *self, PyObject *number)
{
    unsigned long long block;
    struct binding_turn *shared = PyArg_Parse(number, "K", &block) ? shared_of(self) : NULL;

    return shared ? reply_value(binding_turn_preview(shared, block)) : NULL;
}

static PyObject *
turn_question(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    struct binding_turn *shared = shared_of(self);

    return shared ? reply_value(binding_turn_question(shared)) : NULL;
}

static PyObject *
turn_answer(PyObject *self, PyObject *bytes)
{
    char *json;
    Py_ssize_t size;
    struct binding_turn *shared =
        PyBytes_AsStringAndSize(bytes, &json, &size) == 0 ? shared_of(self) : NULL;

    if (!shared)
        return NULL;
    return reply_value(binding_turn_answer(shared, (settle_str){json, (size_t)size}));
}

static PyObject *
turn_outcome(PyObject *self, PyObject *Py_UNUSED(nothing))
{
    settle_turn *core = core_of(self);
    struct binding_reply json;
    const char *error_class;

    if (!core)
        return NULL;
    error_class = binding_error_class(settle_turn_status(core), settle_turn_fault(core));
    json.status = settle_json_turn_outcome(core, SETTLE_JSON_FULL, &json.text, &json.size);
    return Py_BuildValue("Ns", reply_value(json), error_class);
}

static PyMethodDef turn_methods[] = {
    {"step", turn_step, METH_O, NULL},
    {"deadline", turn_deadline, METH_NOARGS, NULL},
    {"on_wake", turn_on_wake, METH_O, NULL},
    {"cancel", turn_cancel, METH_NOARGS, NULL},
    {"interrupt", turn_interrupt, METH_NOARGS, NULL},
    {"request", turn_request, METH_NOARGS, NULL},
    {"set_status", turn_set_status, METH_O, NULL},
    {"add_header", turn_add_header, METH_VARARGS, NULL},
    {"feed", turn_feed, METH_O, NULL},
    {"finish", turn_finish, METH_NOARGS, NULL},
    {"abort", turn_abort, METH_VARARGS, NULL},
    {"take_events", turn_take_events, METH_O, NULL},
    {"preview", turn_preview, METH_O, NULL},
    {"question", turn_question, METH_NOARGS, NULL},
    {"answer", turn_answer, METH_O, NULL},
    {"outcome", turn_outcome, METH_NOARGS, NULL},
    {"release", turn_release, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot turn_slots[] = {
    {Py_tp_new, (void *)turn_new},
    {Py_tp_dealloc, (void *)turn_dealloc},
    {Py_tp_methods, turn_methods},
    {0},
};

PyType_Spec turn_spec = {.name = "settle._native.Turn",
                         .basicsize = sizeof(struct turn),
                         .flags = Py_TPFLAGS_DEFAULT,
                         .slots = turn_slots};
