/*
 * A turn as a Python object. Its calls keep the interpreter's lock, which is what lets the turns of
 * many threads share one history.
 */
#ifndef NATIVE_TURN_H
#define NATIVE_TURN_H

#include "convert.h"

extern PyType_Spec turn_spec;

#endif
