/* Dates in UTC. The C library's calls for them differ by system, and follow the host's locale. */
#ifndef BASE_DATE_H
#define BASE_DATE_H

#include "base/str.h"

/* As it is written: January is month 1, and the year has its century. */
struct date {
    int year, month, day, hour, minute, second;
};

/* Seconds since 1970. No member may be negative; one that is too large carries over. */
int64_t date_to_seconds(struct date date);

/* A time before 1970 or after 9999 gives the nearest date within those years. */
struct date date_from_seconds(int64_t unix_seconds);

/* Reads the likes of "Sun, 06 Nov 1994 08:49:37 GMT", from RFC 9110, section 5.6.7. */
bool date_read_http(settle_str text, struct date *out);

#endif
