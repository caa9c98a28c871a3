/*
 * The oracle allocates with the library's own buffers. A test that makes allocations fail must
 * spare those, so the oracle marks the calls that are under test, and unmarks their callbacks.
 */
#ifndef ORACLE_EXPOSURE_H
#define ORACLE_EXPOSURE_H

#include <settle/base.h>

extern bool is_exposed;

/* Whether an allocation has been made to fail; and whether a call has reported that. */
extern bool has_been_starved, has_run_out;

/* Makes a call that returns a status, under test. */
#define EXPOSED(call) (is_exposed = true, end_exposure(call))

settle_status end_exposure(settle_status status);

/* Runs a statement of the oracle's own, from a callback. */
#define SPARED(statement)              \
    do {                               \
        bool was_exposed = is_exposed; \
        is_exposed = false;            \
        statement;                     \
        is_exposed = was_exposed;      \
    } while (0)

#endif
