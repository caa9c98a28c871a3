/* Python's values as bindings/common takes them, and its replies as Python's. */
#ifndef NATIVE_CONVERT_H
#define NATIVE_CONVERT_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <binding.h>

/* Zeroed, it is ready. Its bytes are borrowed from the tuple that it was converted from. */
struct request {
    struct binding_request view;
    settle_str *blobs;
};

/* An "O&" converter to a struct request, from a tuple of bytes: the JSON, and then its blobs. */
int convert_request(PyObject *tuple, void *out);
void request_fini(struct request *request);

/* Frees a reply, and gives its bytes or None; or raises its error, and gives NULL. */
PyObject *reply_value(struct binding_reply reply);

/* The same, for a reply that has nothing to say. It tells whether that succeeded. */
bool reply_check(struct binding_reply reply);

/* Raises a UsageError, and gives NULL. */
PyObject *raise_usage(const char *cause);

/* Frees an instance of a type that was made from a spec. */
void instance_free(PyObject *self);

#endif
