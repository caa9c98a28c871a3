/* Whole turns, with the input as the dice of a story and of a standoff: the six promises hold. */
#include "target.h"

#include "oracle/standoff.h"
#include "oracle/story.h"

enum { MOST_TURNS = 8 };

void
check_input(settle_str input)
{
    tell_story(&(struct dice){.script = input}, MOST_TURNS, &(struct tally){0});
    tell_standoff(&(struct dice){.script = input}, MOST_TURNS, &(struct standoff_tally){0});
}
