/*
 * Arguments that a gateway has sent more than once, or has wrapped. Joined, they are not one JSON
 * object, yet they may have one reading that loses nothing and makes nothing up.
 */
#ifndef MESSAGE_ECHO_H
#define MESSAGE_ECHO_H

#include "json/json.h"

/* Whether arguments are nothing but one or more "{}", which may only stand in for the real ones. */
bool echo_is_placeholder(settle_str arguments);

/* Whether two JSON texts differ in nothing but their white space. */
bool echo_is_same(settle_str first, settle_str second);

/*
 * Puts the one reading of arguments in `out`, which is empty: without the placeholders before them,
 * without their copies after them, and out of one layer of string. It leaves it empty if that would
 * be no object. The caller still has to parse what it gets. A failure is `out`'s.
 */
void echo_add_reading(struct buf *out, struct json_tape *tape, settle_str arguments);

#endif
