/* Scans over bytes, in versions for words, AVX2 and NEON that give the same results. */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include "base/str.h"

struct scans {
    /* The size of the longest start that has no CR or LF. */
    size_t (*line)(settle_str text);
    /* The size of the longest start that is whole, valid characters. */
    size_t (*valid_utf8)(settle_str text);
};

extern const struct scans scans_portable, scans_avx2, scans_neon;

/* The fastest version of something that is built and that the processor can run. */
#if defined(SETTLE_HAVE_AVX2)
#define BEST_VERSION(name)                                                          \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? name##_avx2 \
                                                                      : name##_portable)
#elif defined(SETTLE_HAVE_NEON)
#define BEST_VERSION(name) name##_neon
#else
#define BEST_VERSION(name) name##_portable
#endif

static inline const struct scans *
scans_best(void)
{
    return BEST_VERSION(&scans);
}

#endif
