/* JSON Lines of the events that an SDK gave its program. */
#ifndef RECORDED_EVENT_LINES_H
#define RECORDED_EVENT_LINES_H

#include "recorded/bytes.h"

/* Appends each event as the frame that it came in. Other lines, such as whole answers, stay. */
void event_lines_to_frames(settle_str lines, struct bytes *out);

#endif
