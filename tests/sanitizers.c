/* What Criterion needs to work with the sanitizers. It is part of every sanitized suite. */
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>

/*
 * Leaks are found as a test's process exits, after it has reported that it passed. Criterion
 * ignores its exit code then, but not a signal.
 */
const char *
__asan_default_options(void)
{
    return "abort_on_error=1";
}

#ifdef UNDER_THREAD_SANITIZER
/*
 * Criterion maps its shared memory at BASE + STEP * rand_r(), and ThreadSanitizer refuses nearly
 * all such addresses. These are ones that it allows on x86-64.
 */
int
rand_r(unsigned *seed)
{
    const uint64_t base = 0x200000000000, step = 0x1000000, allowed = 0x550000000000;

    return (int)((allowed - base) / step + (*seed)++ % 0x1000);
}
#endif
