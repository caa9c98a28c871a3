/* What `curl -v` prints, with the bodies in between. */
#ifndef RECORDED_CURL_LOG_H
#define RECORDED_CURL_LOG_H

#include "recorded/exchange.h"

/* Takes a request and its response off the log, into an empty exchange. False if none is left. */
bool curl_log_next(settle_str *log, struct exchange *exchange);

#endif
