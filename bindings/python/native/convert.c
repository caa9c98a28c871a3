#include "convert.h"

#include <writer.h>

#include <stdlib.h>

static bool
borrow_bytes(PyObject *bytes, settle_str *out)
{
    char *data;
    Py_ssize_t size;

    if (!bytes || PyBytes_AsStringAndSize(bytes, &data, &size) < 0)
        return false;
    *out = (settle_str){data, (size_t)size};
    return true;
}

int
convert_request(PyObject *tuple, void *out)
{
    struct request *request = out;
    struct binding_request *view = &request->view;

    if (!borrow_bytes(PyTuple_GetItem(tuple, 0), &view->json))
        return false;
    view->blob_count = (size_t)PyTuple_Size(tuple) - 1;
    view->blobs = request->blobs = PyMem_Calloc(view->blob_count, sizeof *view->blobs);
    if (!view->blobs) {
        PyErr_NoMemory();
        return false;
    }
    for (size_t i = 0; i < view->blob_count; i++)
        if (!borrow_bytes(PyTuple_GetItem(tuple, (Py_ssize_t)i + 1), &request->blobs[i]))
            return false;
    return true;
}

void
request_fini(struct request *request)
{
    PyMem_Free(request->blobs);
}

static void
raise_failure(struct binding_reply reply)
{
    const char *cause = reply.text ? reply.text : settle_status_text(reply.status);
    PyObject *errors = PyImport_ImportModule("settle._errors");
    PyObject *class =
        errors ? PyObject_GetAttrString(errors, binding_error_class(reply.status, NULL)) : NULL;

    if (class)
        PyErr_Format(reply.status == SETTLE_ERR_NOMEM ? PyExc_MemoryError : class, "%s", cause);
    Py_XDECREF(class);
    Py_XDECREF(errors);
}

PyObject *
reply_value(struct binding_reply reply)
{
    PyObject *value = NULL;

    if (reply.status != SETTLE_OK)
        raise_failure(reply);
    else if (reply.text)
        value = PyBytes_FromStringAndSize(reply.text, (Py_ssize_t)reply.size);
    else
        value = Py_NewRef(Py_None);
    free(reply.text);
    return value;
}

bool
reply_check(struct binding_reply reply)
{
    if (reply.status != SETTLE_OK)
        raise_failure(reply);
    free(reply.text);
    return reply.status == SETTLE_OK;
}

PyObject *
raise_usage(const char *cause)
{
    return reply_value(reply_of_status(SETTLE_ERR_USAGE, cause));
}

void
instance_free(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);

    PyObject_Free(self);
    Py_DECREF(type);
}
