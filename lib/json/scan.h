/* The scans that JSON spends its time in, in a version for each kind of vector. */
#ifndef JSON_SCAN_H
#define JSON_SCAN_H

#include "base/buf.h"
#include "base/scan.h"

/* The scans write whole vectors, so their output needs this much more room than its contents. */
enum { JSON_SLACK = 64 };

struct json_tape;
struct shapes;

struct json_scans {
    /*
     * Appends a string's body, decoded, up to anything that is not plainly right; gives its size.
     */
    size_t (*decode)(settle_str body, struct buf *out);
    void (*escape)(settle_str text, struct buf *out);
    /* Appends to the tape's values and to its outline, and gives the size of what passed. */
    size_t (*lay_out)(settle_str text, struct json_tape *tape);
    size_t (*match_shapes)(struct shapes *shapes, settle_str input);
};

void json_escape_portable(settle_str text, struct buf *to);
void json_escape_avx2(settle_str text, struct buf *to);
void json_escape_neon(settle_str text, struct buf *to);

size_t json_lay_out_portable(settle_str text, struct json_tape *tape);
size_t json_lay_out_avx2(settle_str text, struct json_tape *tape);
size_t json_lay_out_neon(settle_str text, struct json_tape *tape);

/*
 * Whether a byte outside strings belongs to a number, a literal, or a wrong token in their place.
 */
static inline bool
json_is_bare(char c)
{
    return (unsigned char)c > ' ' && c != ',' && c != '}' && c != ']' && c != '"' && c != ':' &&
           c != '{' && c != '[';
}

extern const struct json_scans json_scans_portable, json_scans_avx2, json_scans_neon;

static inline const struct json_scans *
json_scans_best(void)
{
    return BEST_VERSION(&json_scans);
}

#endif
