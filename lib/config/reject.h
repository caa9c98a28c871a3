#ifndef CONFIG_REJECT_H
#define CONFIG_REJECT_H

#include "base/buf.h"

/* Writes into `error` what is wrong with a caller's argument, and gives the status for that. */
#define REJECT(error, ...) (buf_printf(error, __VA_ARGS__), SETTLE_ERR_USAGE)

#endif
