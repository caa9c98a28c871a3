/* A turn's events as JSON, for programs. docs/command.md describes each type. */
#ifndef REPORT_EVENTS_H
#define REPORT_EVENTS_H

#include "shell/text.h"

/* Writes one line to standard output, and flushes it. */
void events_print(const settle_event *event);

#endif
