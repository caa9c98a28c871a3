/* JSON numbers, exactly as they are written. In binary, 19.99 is no multiple of 0.01. */
#ifndef SCHEMA_DECIMAL_H
#define SCHEMA_DECIMAL_H

#include "base/buf.h"
#include "schema/verdict.h"

/* The sign, times 0.DIGITS, times ten to the `magnitude`. It points into its text. */
struct decimal {
    const char *first; /* the first digit that is not 0 */
    size_t count;      /* the digits up to the last that is not 0 */
    size_t point;      /* how many of them come before a decimal point that lies among them */
    int64_t magnitude;
    int sign;
};

/* Reads a valid JSON number. False if its exponent is too large to count with. */
bool decimal_read(settle_str text, struct decimal *out);

/* Negative, zero or positive, as `a` is less than, equal to or greater than `b`. */
int decimal_compare(const struct decimal *a, const struct decimal *b);
bool decimal_is_integer(const struct decimal *number);

/* False unless it is an integer and not negative. Large ones give UINT32_MAX. */
bool decimal_to_count(const struct decimal *number, uint32_t *out);

/* Unknown if the divisor is not positive, or has more than 18 significant digits. */
enum verdict decimal_is_multiple(const struct decimal *number, const struct decimal *divisor);

/* Appends bytes that are the same for equal numbers only, and that show where they end. */
void decimal_add_canonical(struct buf *out, const struct decimal *number);

#endif
