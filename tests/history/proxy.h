/* A process between libpq and the test's server, on a private socket, that cuts one round trip. */
#ifndef HISTORY_PROXY_H
#define HISTORY_PROXY_H

#include <stdbool.h>

enum cut {
    CUT_REQUEST,   /* the server never gets it */
    CUT_REPLY,     /* the server does it, and the client never hears */
    CUT_AND_DELAY, /* the client is cut off at once, and the server gets it a while later */
    CUT_SILENTLY   /* from then on nothing is read or passed on, on any connection, until a new plan
                    */
};

/* Gives a URL that leads through the proxy to `url`, whose socket's folder is its ?host=. */
const char *proxy_start(const char *url);

/* Has it cut the `trip`th request from now, counting from 1. */
void proxy_plan(enum cut cut, int trip);
bool proxy_has_cut(void);

#endif
