/* Undoes gzip and base64. */
#ifndef RECORDED_UNPACK_H
#define RECORDED_UNPACK_H

#include "recorded/bytes.h"
#include "recorded/problem.h"

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_START "\x1f\x8b"
#define GZIP_IS_CUT "its gzip data is cut short"
#define GZIP_TOO_LARGE \
    "its gzip data unpacks past the limit: 128 MiB, or 50 times the file's size up to 1 GiB"

/* How much a file of this size may unpack into memory, in all. */
uint64_t unpack_allowance(uint64_t file_size);

/* It reads gzip, of any number of members, or zlib's own format. It must not move. */
struct inflater {
    z_stream stream;
    bool is_at_end; /* of a member */
};

void inflater_start(struct inflater *inflater);
void inflater_release(struct inflater *inflater);

/*
 * Takes from `packed` and adds at most `most` bytes to `out`. It adds fewer only for want of input.
 */
bool inflater_run(struct inflater *inflater, settle_str *packed, struct bytes *out, size_t most,
                  struct problem *problem);

/* These replace the bytes by what they stand for. The first takes their size off the allowance. */
bool unpack_gzip(struct bytes *bytes, uint64_t *allowance, struct problem *problem);
bool unpack_base64(struct bytes *bytes, struct problem *problem);

#endif
