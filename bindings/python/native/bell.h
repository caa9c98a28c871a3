/*
 * How the library's threads reach Python. They must never wait for the interpreter's lock, since
 * they hold locks that its holder may want. So they only put a bell on a list and write to a
 * socket, and a thread of Python's own answers the bells.
 */
#ifndef NATIVE_BELL_H
#define NATIVE_BELL_H

#include "convert.h"

/* Zeroed but for its first two members, it is ready. */
struct bell {
    /* It runs with the interpreter's lock, and gives a new reference or raises. */
    PyObject *(*answer)(void *owner);
    void *owner;
    bool is_ringing;
    struct bell *next;
};

/* Rings the bell that `user` points to. It is safe in any thread, and never blocks. */
void bell_ring(void *user);

/* Takes a bell off the list, once nothing can ring it any more. */
void bell_fini(struct bell *bell);

/* It changes in a forked child, which has none of the threads that its parent's turns wait for. */
unsigned bells_generation(void);

/* The module's functions. _native.pyi describes them. */
PyObject *bells_connect(PyObject *module, PyObject *descriptor);
PyObject *bells_forget(PyObject *module, PyObject *nothing);
PyObject *bells_answer_next(PyObject *module, PyObject *nothing);

#endif
