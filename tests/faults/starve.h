/*
 * Makes each of settle's allocations fail in turn. The suite is linked with --wrap for each
 * function that settle allocates with, which leaves SQLite's and the C library's own alone.
 */
#ifndef FAULTS_STARVE_H
#define FAULTS_STARVE_H

#include "base/buf.h"
#include "oracle/exposure.h"

/* Makes calls through EXPOSED(), frees all that it made, and describes what came of them. */
typedef void scene_fn(const void *context, struct buf *outcome);

/*
 * Plays a scene with enough memory. Then, for each exposed allocation, plays it with that one
 * failing, and with it and all later ones failing. Each time the outcome must be the same, unless a
 * call gave SETTLE_ERR_NOMEM, and no allocation may be left.
 */
void starve(const char *name, scene_fn *scene, const void *context);

/* An exposed call that must succeed unless memory runs out. True if it did. */
#define SURVIVES(call) survived(EXPOSED(call), #call)

bool survived(settle_status status, const char *call);

#endif
