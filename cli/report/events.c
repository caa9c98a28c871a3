#include "report/events.h"

#include "report/encode.h"

void
events_print(const settle_event *event)
{
    struct json json = json_writer(stdout);

    encode_event(&json, event);
    putchar('\n');
    fflush(stdout);
}
