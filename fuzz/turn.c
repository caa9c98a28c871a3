/* Whole turns, with the input as the dice of a story: the six promises hold after each. */
#include "target.h"

#include "oracle/story.h"

enum { MOST_TURNS = 8 };

void
check_input(settle_str input)
{
    tell_story(&(struct dice){.script = input}, MOST_TURNS, &(struct tally){0});
}
