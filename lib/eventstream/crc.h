/* The CRC-32 of gzip (RFC 1952). The libraries that the core links have none. */
#ifndef EVENTSTREAM_CRC_H
#define EVENTSTREAM_CRC_H

#include "base/str.h"

/* The CRC of earlier bytes, which is 0 if there are none, and of `bytes` after them. */
uint32_t crc_extend(uint32_t crc, settle_str bytes);

#endif
