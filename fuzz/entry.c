/* The entry that libFuzzer and AFL++ call. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_input(size > 0 ? (settle_str){(const char *)data, size} : STR(""));
    return 0;
}
