#include "os/entropy.h"

#ifdef _WIN32
#include <windows.h>

#include <bcrypt.h>
#else
#include <sys/random.h>
#include <unistd.h>
#endif

bool
entropy_draw(uint64_t *bits)
{
#ifdef _WIN32
    return BCRYPT_SUCCESS(
        BCryptGenRandom(NULL, (UCHAR *)bits, sizeof *bits, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
#else
    return getentropy(bits, sizeof *bits) == 0;
#endif
}
