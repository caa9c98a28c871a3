#include "oracle/dice.h"

#include "oracle/require.h"

#include <stdlib.h>

size_t
roll(struct dice *dice, size_t sides)
{
    size_t value = 0;

    if (!dice->script.data)
        return (size_t)(mix_bits(dice->state++) % sides);
    for (size_t range = sides - 1; range > 0 && dice->script.size > 0; range >>= 8) {
        value = value << 8 | (unsigned char)dice->script.data[0];
        dice->script = str_after(dice->script, 1);
    }
    return value % sides;
}

void
in_pieces(settle_str input, size_t most, struct dice *dice, piece_fn *fn, void *user)
{
    for (bool goes_on = true; goes_on && input.size > 0;) {
        size_t size = str_prefix(input, most == SIZE_MAX ? most : 1 + roll(dice, most)).size;
        char *copy = malloc(size);

        REQUIRE(copy, "out of memory");
        goes_on = fn((settle_str){memcpy(copy, input.data, size), size}, user);
        free(copy);
        input = str_after(input, size);
    }
}
