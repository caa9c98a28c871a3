/*
 * The method of Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte": each
 * way in which a pair of bytes can be wrong has a bit, and holds if three of their nibbles allow
 * it. This is for the parts of vector.h alone.
 */
#ifndef BASE_UTF8_PAIRS_H
#define BASE_UTF8_PAIRS_H

enum {
    CUT = 0x01,       /* a lead, then no continuation */
    LOOSE = 0x02,     /* ASCII, then a continuation */
    C0 = 0x04,        /* C0 or C1, then a continuation */
    E0 = 0x08,        /* E0, then 80..9F */
    ED = 0x10,        /* ED, then A0..BF */
    F_8 = 0x20,       /* F0 or F5..FF, then 80..8F */
    F_9 = 0x40,       /* F4..FF, then 90..BF */
    CONTINUED = 0x80, /* two continuations: right only as a third or fourth byte */
    ANY = CUT | LOOSE | CONTINUED,
    PAST = ANY | F_8 | F_9,
    TAIL = LOOSE | C0 | CONTINUED
};

/* clang-format off */
static const unsigned char pairs_first_high[16] = {
    LOOSE, LOOSE, LOOSE, LOOSE, LOOSE, LOOSE, LOOSE, LOOSE,
    CONTINUED, CONTINUED, CONTINUED, CONTINUED, CUT | C0, CUT, CUT | E0 | ED, CUT | F_8 | F_9};
static const unsigned char pairs_first_low[16] = {
    ANY | C0 | E0 | F_8, ANY | C0, ANY, ANY, ANY | F_9, PAST, PAST, PAST,
    PAST, PAST, PAST, PAST, PAST, PAST | ED, PAST, PAST};
static const unsigned char pairs_second_high[16] = {
    CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT,
    TAIL | E0 | F_8, TAIL | E0 | F_9, TAIL | ED | F_9, TAIL | ED | F_9, CUT, CUT, CUT, CUT};
/* clang-format on */

#endif
