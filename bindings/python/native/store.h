/* Configs, histories, and the jobs on a history's thread. */
#ifndef NATIVE_STORE_H
#define NATIVE_STORE_H

#include "convert.h"

/* The module's function, which gives a capsule. */
PyObject *config_new(PyObject *module, PyObject *arguments);

/* It raises, and gives NULL, for any other object. */
const struct binding_config *config_of(PyObject *capsule);

extern PyType_Spec history_spec;

/*
 * Keeps a History alive and open until history_give_back(), even if it is closed meanwhile. It
 * raises, and gives NULL, for any other object and for one that is closed.
 */
settle_history *history_borrow(PyObject *self);
void history_give_back(PyObject *self);

#endif
