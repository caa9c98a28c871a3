/*
 * Cuts a byte stream into units, each contiguous: a frame with its blank line, or a single line
 * that begins no frame (a comment, a blank or a stray line). A unit that lies within one input is
 * not copied.
 */
#ifndef SSE_SPLIT_H
#define SSE_SPLIT_H

#include "sse/fields.h"

#define SSE_DEFAULT_MAX_BYTES ((size_t)64 << 20)

struct sse_splitter {
    const struct scans *scans;
    size_t max_bytes;   /* of a unit, without its last line end */
    uint64_t offset;    /* of the unit in progress */
    size_t head_size;   /* of its first line, once that has ended */
    size_t last_line;   /* where its last line that is not blank starts */
    struct buf pending; /* what earlier inputs had of it */
    bool in_frame;
    bool in_line;
    bool after_cr; /* the last input ended in a CR, so an LF may still belong to it */
};

/*
 * Takes bytes off `input` up to the end of a unit, which lasts until the next call, and has no data
 * if the input ran out first. Errors: SETTLE_ERR_LIMIT, SETTLE_ERR_NOMEM.
 */
settle_status sse_split(struct sse_splitter *splitter, settle_str *input, struct sse_unit *unit);

/* Takes off the LF of a CRLF that was split between inputs. sse_split() does this by itself. */
void sse_pass_late_lf(struct sse_splitter *splitter, settle_str *input);

/* At the end of input: the unit that was in progress, which may be empty. */
struct sse_unit sse_split_rest(struct sse_splitter *splitter);

/* Whether the next byte begins a unit, so that the caller may take whole frames by itself. */
static inline bool
sse_is_between_units(const struct sse_splitter *splitter)
{
    return splitter->pending.size == 0 && !splitter->after_cr;
}

#endif
